// The view of partitur diff: the changes, beside the call tree in which they are.

import { formatChange, pairCells, placeLabel } from "partitur/diff/difference.js";
import { TreePane } from "partitur/diff/tree_pane.js";
import { hasBlock, readJson } from "partitur/shell/blocks.js";
import { element } from "partitur/shell/dom.js";
import { countOf, formatSeconds } from "partitur/shell/format.js";
import { setState } from "partitur/shell/state.js";

/**
 * @import { Difference, Side } from "partitur/diff/difference.js"
 * @import { JointTree } from "partitur/diff/tree_pane.js"
 */

/** @type {Record<string, string | undefined>} */
const SCOPES = {
    gone: "no longer called",
    slowest_thread: "on the slowest thread",
    region: "and from other callers",
    subtree: "spread over its callees",
};

/**
 * @param {string} label
 * @param {Side} side
 * @param {string} change
 */
function sideSummary(label, { runs, ranks, threads, seconds }, change = "") {
    const facts = [
        runs.length > 1 ? `${runs[0]} and ${runs.length - 1} more` : runs[0],
        ranks === 1 ? "1 process" : countOf(ranks, "rank"),
        threads > ranks && countOf(threads, "thread"),
    ];
    return element(
        "div",
        { class: "side", title: runs.join("\n") },
        element("span", { class: "muted" }, label),
        element("strong", {}, formatSeconds(seconds), element("small", {}, ` ${change}`)),
        element("span", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    );
}

/** @param {Difference} difference */
function summary({ before, after, verdict, basis, focus, has_regression: hasRegression }) {
    return element(
        "section",
        { class: `summary card${hasRegression ? " regression" : ""}` },
        element(
            "div",
            {},
            element("h1", {}, verdict),
            element("p", { class: "muted" }, `${basis}${focus ? `, in ${focus}` : ""}`),
        ),
        sideSummary("Before", before),
        sideSummary("After", after, formatChange({ before: before.seconds, after: after.seconds })),
    );
}

/**
 * @param {string} title
 * @param {HTMLElement[]} rows
 */
function group(title, rows) {
    return rows.length > 0 && element("div", {}, element("h2", {}, title), ...rows);
}

/**
 * @param {Difference} difference
 * @param {JointTree} tree
 */
function changeList({ changes, metrics, metric, unit }, { changedRows }) {
    const rowsOf = (/** @type {string} */ kind) =>
        changes.flatMap((change, index) => {
            if (change.kind !== kind) return [];
            const click = () => setState({ metric, row: changedRows[index] }, { isStep: true });
            const label = placeLabel(change, SCOPES[change.scope]);
            return element(
                "button",
                { class: kind, click },
                label,
                pairCells(change, unit, ["regression", "improvement"].includes(kind)),
            );
        });
    const totals = metrics.map((total) =>
        element(
            "button",
            { class: "total", title: total.name, click: () => setState({ metric: total.name }, { isStep: true }) },
            element("span", { class: "place" }, total.label),
            pairCells(total, total.unit, total.has_changed),
        ),
    );
    return element(
        "section",
        { class: "changes card" },
        group(metric === "time" ? "Slower" : "More", rowsOf("regression")),
        group(metric === "time" ? "Faster" : "Less", rowsOf("improvement")),
        group("With the scale: communication, and work that is not divided", rowsOf("scale")),
        group("Not counted: the busy machine may explain these", rowsOf("unconfirmed")),
        group("Whole run", totals),
    );
}

/** @type {import("partitur/shell/view.js").View} */
export const diffView = {
    id: "diff",
    title: "Difference",
    isAvailable: () => hasBlock("diff"),
    async create(root) {
        const difference = /** @type {Difference} */ (await readJson("diff"));
        const tree = /** @type {JointTree} */ (await readJson("diff/tree"));
        const pane = new TreePane(difference, tree);
        root.append(
            summary(difference),
            element("div", { class: "halves" }, changeList(difference, tree), pane.element),
        );
        return () => pane.show();
    },
    keys: [
        ["↑ ↓", "Select a call path"],
        ["← →", "Collapse, expand"],
        ["*", "Expand all below"],
    ],
};
