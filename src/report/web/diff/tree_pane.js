// Both call trees in one, for any metric.

import { colourOfChange, pairCells } from "partitur/diff/difference.js";
import { COMBINE, Forest, NONE } from "partitur/profile/forest.js";
import { readBytes } from "partitur/shell/blocks.js";
import { dropDown, element, searchField } from "partitur/shell/dom.js";
import { getNumber, getText, setState } from "partitur/shell/state.js";
import { formatExpansion, parseExpansion } from "partitur/trees/expansion.js";
import { TreeList } from "partitur/trees/tree_list.js";

/**
 * @typedef {object} JointTree See add_tree in src/report/comparison/page.c.
 * @property {[parent: number, name: string][]} rows
 * @property {{name: string, label: string, unit: string, depth: number}[]} metrics
 * @property {number[]} changedRows By change.
 */

export class TreePane {
    /**
     * @param {import("partitur/diff/difference.js").Difference} difference
     * @param {JointTree} tree
     */
    constructor(difference, tree) {
        this.difference = difference;
        this.tree = tree;
        this.forest = new Forest(Int32Array.from(tree.rows, ([parent]) => parent));
        this.list = new TreeList("calls", (row, open) =>
            setState({ row: row === NONE ? null : row, open: formatExpansion(this.forest, open) }),
        );
        this.metricList = dropDown(
            "Metric",
            tree.metrics.map(({ name, label, depth }) => [name, "\u2003".repeat(depth) + label]),
            (metric) => setState({ metric }),
        );
        this.search = searchField("Search", (search) => setState({ search: search || null }));
        this.element = element(
            "section",
            { class: "pane card" },
            element("header", {}, element("h2", {}, "Call tree"), this.metricList, this.search),
            element(
                "p",
                { class: "caption" },
                element("span", {}, "As measured, without MPI's start and end. Collapsed rows include callees."),
                element(
                    "span",
                    { class: "pair" },
                    ...["before", "after", "change"].map((word) => element("span", {}, word)),
                ),
            ),
            this.list.element,
        );
    }

    /** At first, the way to each change is open. The selection is always in sight. */
    expansion(/** @type {number} */ selected) {
        const { forest, tree } = this;
        const text = getText("open");
        const open = parseExpansion(forest, text ?? "0");
        const shown = text === undefined ? [...tree.changedRows, selected] : [selected];
        for (const row of shown) if (row > 0) open[forest.parents[row]] = 1;
        if (text === undefined) for (const row of forest.childrenOf(0)) open[row] = 1;
        return forest.markAncestors(open);
    }

    markMatches() {
        const text = getText("search") ?? "";
        this.search.value = text;
        const matches = Uint8Array.from(this.tree.rows, ([, name]) =>
            Number(text !== "" && name.toLowerCase().includes(text.toLowerCase())),
        );
        const holders = this.forest.markAncestors(matches.slice());
        this.list.matches = matches.map((match, row) => match || 2 * holders[row]);
    }

    async show() {
        const { forest, tree, difference } = this;
        const indexOf = (/** @type {string | undefined} */ name) => tree.metrics.findIndex((one) => one.name === name);
        const index = indexOf(getText("metric")) < 0 ? indexOf(difference.metric) : indexOf(getText("metric"));
        const { name, unit } = tree.metrics[index];
        this.metricList.value = name;
        const values = new Float32Array(await readBytes(`diff/${index}`));
        const own = [0, 1].map((side) =>
            Float64Array.from(values.subarray(side * forest.size, (side + 1) * forest.size)),
        );
        const whole = own.map((side) => forest.accumulate(side, COMBINE.sum));
        const order = whole[1].map((after, row) => Math.abs(after - whole[0][row]));
        const least = difference.min_share * whole[0][0];
        const scale = order.reduce((most, size) => Math.max(most, size), difference.threshold * whole[0][0]) || 1;
        const row = getNumber("row") ?? NONE;
        const selected = tree.rows[row] ? row : NONE;
        const open = this.expansion(selected);
        const describe = (/** @type {number} */ item) => {
            const [before, after] = (open[item] ? own : whole).map((side) => side[item]);
            const size = Math.abs(after - before);
            const standsOut = size > Math.max(least, difference.threshold * before);
            return {
                name: tree.rows[item][1],
                text: pairCells({ before, after }, unit, standsOut),
                share: size / scale,
                wholeShare: whole[0][item] || whole[1][item] ? size / scale || Number.MIN_VALUE : 0,
                barColour: colourOfChange({ before, after }),
            };
        };
        this.markMatches();
        this.list.show({ forest, open, selected, order, describe }, false);
    }
}
