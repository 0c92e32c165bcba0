// The call paths of the trace. A parent comes before its children, and -1 stands for none.

/** @import { NumberReader } from "partitur/timeline/numbers.js" */

/** @typedef {{name: string, file: string, line: number}} Region */

/** Neighbouring functions get different shades of their colour, from -1 to 1. */
const SHADES = [0, 0.9, -0.7, 0.45, -1, -0.35];

/** Of an open call stack. */
export const MOST_LEVELS = 24;

export class Paths {
    /**
     * @param {NumberReader} reader
     * @param {Region[]} regions
     */
    constructor(reader, regions) {
        const count = reader.number();
        this.regions = regions;
        this.count = count;
        this.parent = new Int32Array(count);
        this.region = new Int32Array(count);
        this.activity = new Uint8Array(count);
        this.inCube = new Int32Array(count);
        this.isInFocus = new Uint8Array(count);
        this.depth = new Int32Array(count);
        /** The path itself, or its caller on the last level that a stack shows. */
        this.shown = new Int32Array(count);
        this.shade = new Float32Array(count);
        for (let path = 0; path < count; path++) {
            const parent = (this.parent[path] = reader.optional());
            this.region[path] = reader.number();
            this.activity[path] = reader.number();
            this.inCube[path] = reader.optional();
            this.isInFocus[path] = reader.number();
            this.depth[path] = parent < 0 ? 0 : this.depth[parent] + 1;
            this.shown[path] = this.depth[path] < MOST_LEVELS ? path : this.shown[parent];
            this.shade[path] = SHADES[this.region[path] % SHADES.length];
        }
        this.size = new Int32Array(count).fill(1);
        this.order = new Int32Array(count);
        this.numberDepthFirst();
    }

    numberDepthFirst() {
        const { parent, size, order, count } = this;
        for (let path = count - 1; path >= 0; path--) if (parent[path] >= 0) size[parent[path]] += size[path];
        const nextBelow = new Int32Array(count + 1);
        for (let path = 0; path < count; path++) {
            order[path] = nextBelow[parent[path] + 1];
            nextBelow[parent[path] + 1] += size[path];
            nextBelow[path + 1] = order[path] + 1;
        }
    }

    /**
     * @param {number} path
     * @param {number} ancestor A path is within itself too.
     */
    isWithin(path, ancestor) {
        const distance = this.order[path] - this.order[ancestor];
        return distance >= 0 && distance < this.size[ancestor];
    }

    /** @param {number} path */
    name(path) {
        return path < 0 ? "" : this.regions[this.region[path]].name;
    }

    /**
     * The path and its callers, the outermost first.
     * @param {number} path
     */
    stack(path) {
        const stack = [];
        for (let at = path; at >= 0; at = this.parent[at]) stack.push(at);
        return stack.reverse();
    }

    /**
     * For each path, 1 if it stands out: it is at or below a region whose name has the text, or else in focus.
     * @param {string} text
     */
    highlighted(text) {
        if (!text) return this.isInFocus;
        const matches = this.regions.map(({ name }) => name.toLowerCase().includes(text.toLowerCase()));
        const result = new Uint8Array(this.count);
        for (let path = 0; path < this.count; path++)
            result[path] = matches[this.region[path]] || result[this.parent[path]] ? 1 : 0;
        return result;
    }
}
