// The call tree, as src/report/page/outline.c cut it. Its items are called nodes, to tell them from the ids of call
// paths in the .cubex file.

import { Forest, NONE } from "partitur/profile/forest.js";
import { countOf } from "partitur/shell/format.js";

/**
 * @typedef {object} Region
 * @property {string} name
 * @property {string} fullName With a C++ function's parameters.
 * @property {string | null} file
 * @property {number} line
 * @property {string} kind The name of its colour.
 *
 * @typedef {{regions: Region[], taskRoots: number[], parameters: [node: number, text: string][]}} Program
 */

/** @type {Region} */
const MERGED = { name: "(smaller call paths)", fullName: "(smaller call paths)", file: null, line: 0, kind: "other" };

export class Calls {
    /**
     * @param {Program} program
     * @param {ArrayBuffer} outline See encode_outline in src/report/page/trees.c.
     */
    constructor({ regions, taskRoots, parameters }, outline) {
        const size = outline.byteLength / 16;
        const [distances, steps, regionIds, counts] = [0, 1, 2, 3].map(
            (i) => new Int32Array(outline, 4 * i * size, size),
        );
        this.forest = new Forest(distances.map((distance, node) => (distance ? node - distance : NONE)));
        let path = -1;
        /** By node, its id in the URL: that of its call path, or less than -1 where several are merged. */
        this.paths = steps.map((step, node) => (step ? (path += step) : -2 - node));
        this.pathCounts = counts;
        this.regions = steps.includes(0) ? [...regions, MERGED] : regions;
        this.regionIds = regionIds.map((id) => (id < 0 ? regions.length : id));

        /** @type {Map<number, string[]>} */
        this.parameters = new Map();
        for (const [node, text] of parameters) this.parameters.set(node, [...(this.parameters.get(node) ?? []), text]);

        /** The trees of tasks show again, in detail, time that the main tree has in a stub where the task ran. */
        this.isRepeated = this.forest.markDescendants(this.forest.marks(...taskRoots));
        const tasks = new Set(
            taskRoots.flatMap((root) => Array.from(this.forest.childrenOf(root), (node) => this.regionIds[node])),
        );
        this.isStub = this.isRepeated.map((repeated, node) => Number(!repeated && tasks.has(this.regionIds[node])));
    }

    /** @param {number | undefined} path */
    nodeOf(path) {
        return path === undefined ? NONE : this.paths.indexOf(path);
    }

    /** @param {number} node */
    regionOf(node) {
        return this.regions[this.regionIds[node]];
    }

    /** @param {number} node */
    nameOf(node) {
        if (this.regionOf(node) === MERGED) return `(${countOf(this.pathCounts[node], "smaller call path")})`;
        const parameters = this.parameters.get(node);
        return this.regionOf(node).name + (parameters ? ` (${parameters.join(", ")})` : "");
    }

    /**
     * By region, whether its name contains the text, in any case.
     * @param {string} text
     */
    matchRegions(text) {
        const wanted = text.toLowerCase();
        return Uint8Array.from(this.regions, (region) => Number(region.fullName.toLowerCase().includes(wanted)));
    }

    /**
     * The same by node.
     * @param {string} text
     */
    matchNodes(text) {
        const matches = this.matchRegions(text);
        return this.forest.marks().map((_, node) => matches[this.regionIds[node]]);
    }

    /**
     * By node, whether the flat view counts it. Stubs give way to the trees of tasks.
     * @param {number} node
     * @param {boolean} withCallees
     */
    countsInFlatView(node, withCallees) {
        return !this.isStub[node] && (!withCallees || this.isOutermost()[node] === 1);
    }

    /** By node, whether no caller has the same region. Only these add to a recursive function's time with callees. */
    isOutermost() {
        if (this.outermost) return this.outermost;
        const { parents, size } = this.forest;
        const outermost = this.forest.marks();
        const openCounts = new Uint32Array(this.regions.length);
        /** @type {number[]} */
        const stack = [];
        // A tree of tasks may lie in the midst of the main tree's nodes, so each gets a walk of its own.
        for (const repeated of [0, 1])
            for (let node = 0; node < size; node++) {
                if (this.isRepeated[node] !== repeated) continue;
                while (stack.length > 0 && stack.at(-1) !== parents[node])
                    openCounts[this.regionIds[stack.pop() ?? 0]]--;
                outermost[node] = Number(openCounts[this.regionIds[node]]++ === 0);
                stack.push(node);
            }
        this.outermost = outermost;
        return outermost;
    }
}

/** @param {{file: string | null, line: number | null}} place */
export function formatPlace({ file, line }) {
    return file && line && line > 0 ? `${file.slice(file.lastIndexOf("/") + 1)}:${line}` : "";
}
