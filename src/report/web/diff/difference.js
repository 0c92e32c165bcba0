// The result of partitur diff, as docs/diff.md describes it, and the words for its parts.

import { element } from "partitur/shell/dom.js";
import { formatCount, formatValue } from "partitur/shell/format.js";

/**
 * @typedef {{before: number, after: number}} Pair
 * @typedef {{call_path: string[], file: string | null, line: number | null}} Place
 * @typedef {Pair & Place & {kind: "regression" | "improvement" | "scale" | "unconfirmed", scope: string}} Change
 * @typedef {Pair & {name: string, label: string, unit: string, has_changed: boolean}} MetricTotal
 * @typedef {{runs: string[], ranks: number, threads: number, seconds: number}} Side
 *
 * @typedef {object} Difference
 * @property {Side} before
 * @property {Side} after
 * @property {string} metric
 * @property {string} unit
 * @property {string | null} focus
 * @property {string} basis
 * @property {string} verdict
 * @property {number} threshold
 * @property {number} min_share
 * @property {boolean} has_regression
 * @property {Change[]} changes
 * @property {MetricTotal[]} metrics
 */

/** @param {Pair} pair */
export function formatChange({ before, after }) {
    if (before === after) return before === 0 ? "" : "0%";
    if (before === 0) return "new";
    const change = (after - before) / Math.abs(before);
    return change >= 9
        ? `${formatCount(change + 1)}×`
        : `${change > 0 ? "+" : "−"}${Math.abs(100 * change).toFixed(1)}%`;
}

/**
 * The name of a colour.
 * @param {Pair} pair
 */
export function colourOfChange({ before, after }) {
    return after > before ? "wait" : "accent";
}

/**
 * The values before and after, and the change, in columns of one width everywhere.
 * @param {Pair} pair
 * @param {string} unit
 * @param {boolean} standsOut
 */
export function pairCells(pair, unit, standsOut) {
    const style = standsOut && `color: var(--${colourOfChange(pair)}); font-weight: 600`;
    return element(
        "span",
        { class: "pair" },
        element("span", {}, formatValue(pair.before, unit)),
        element("span", {}, formatValue(pair.after, unit)),
        element("span", { class: "muted", style }, formatChange(pair)),
    );
}

/**
 * The region, and below it its callers and its line.
 * @param {Place} place
 * @param {string} [remark]
 */
export function placeLabel({ call_path: names, file, line }, remark) {
    const details = [remark, file && `${file.split("/").pop()}:${line}`, names.slice(0, -1).join(" › ")];
    return element(
        "span",
        { class: "place", title: names.join(" › ") },
        element("b", {}, names.at(-1)),
        element("small", { class: "muted" }, details.filter(Boolean).join(" · ")),
    );
}
