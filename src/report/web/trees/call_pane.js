// The middle pane: the selected metric by call path, or by region in the flat view.

import { Forest, NONE } from "partitur/profile/forest.js";
import { element, fill } from "partitur/shell/dom.js";
import { formatValue } from "partitur/shell/format.js";
import { getNumber, getText } from "partitur/shell/state.js";
import { Choice, Pane, factList, formatCell, shareOf } from "partitur/trees/pane.js";

/**
 * @import { Region } from "partitur/profile/calls.js"
 * @import { CallSelection, Profile } from "partitur/profile/profile.js"
 * @import { MetricSelection } from "partitur/trees/metric_pane.js"
 *
 * @typedef {CallSelection & {label: string, total: number}} LabelledCalls
 * @typedef {{own: Float64Array, whole: Float64Array}} Values
 */

/** At first, callers are expanded down to the call paths with this share of the metric, but no deeper than this. */
const HOT_SHARE = 0.05;
const HOT_DEPTH = 12;

export class CallPane {
    /** @param {Profile} profile */
    constructor(profile) {
        this.profile = profile;
        this.regionForest = new Forest(new Int32Array(profile.calls.regions.length).fill(NONE));
        this.shape = new Choice("calls", "Call tree or flat view", [
            ["tree", "Call tree"],
            ["flat", "Flat, without callees"],
            ["flat-inclusive", "Flat, with callees"],
        ]);
        this.order = new Choice("order", "Order", [
            ["value", "By value"],
            ["call", "By first call"],
        ]);
        /** @type {[string, string][]} */
        const percentages = [
            ["selection", "% of metric"],
            ["root", "% of root metric"],
        ];
        this.pane = new Pane("calls", "Call paths", percentages, this.shape.element, this.order.element);
    }

    /**
     * @param {MetricSelection} metric
     * @returns {LabelledCalls}
     */
    show(metric) {
        const values = this.profile.valuesByNode(metric.parts);
        const shape = this.shape.read();
        const selection =
            shape === "tree" ? this.showTree(metric, values) : this.showFlat(metric, values, shape !== "flat");
        const nodes = this.profile.wholeProgram;
        return selection ?? { nodes, withCallees: true, label: "the whole program", total: metric.total };
    }

    /**
     * @param {MetricSelection} metric
     * @param {(item: number) => [name: string, kind: string, value: number, whole: number]} lookUp
     */
    describer({ unit, total, rootTotal }, lookUp) {
        const reference = { selection: total, root: rootTotal }[this.pane.mode.read()];
        return (/** @type {number} */ item) => {
            const [name, kind, value, whole] = lookUp(item);
            return {
                name,
                kind,
                text: formatCell(value, unit, reference),
                share: shareOf(value, total),
                wholeShare: shareOf(whole, total),
            };
        };
    }

    /**
     * @param {MetricSelection} metric
     * @param {Values} values
     */
    showTree(metric, { own, whole }) {
        const { calls } = this.profile;
        const { forest } = calls;
        const selected = calls.nodeOf(getNumber("path"));
        const open = this.pane.expansion(forest, selected, () =>
            selected === NONE
                ? hotCallers(forest, whole, this.profile.isSum(metric.metric) ? metric.total : 0)
                : forest.marks(),
        );
        const valueOf = (/** @type {number} */ node) => (open[node] ? own : whole)[node];
        const describe = this.describer(metric, (node) => [
            calls.nameOf(node),
            calls.regionOf(node).kind,
            valueOf(node),
            whole[node],
        ]);
        this.showDetails(
            metric,
            selected === NONE ? undefined : calls.regionOf(selected),
            own[selected],
            whole[selected],
        );
        this.pane.show({
            tree: { forest, open, selected, describe, order: this.order.read() === "value" ? whole : undefined },
            caption: metric.label,
            search: (text) => calls.matchNodes(text),
            keysOf: (node) => ({ path: node === NONE ? null : calls.paths[node], region: null }),
        });
        if (selected === NONE) return undefined;
        const withCallees = !open[selected] || forest.childCount(selected) === 0;
        const nodes = withCallees ? forest.markDescendants(forest.marks(selected)) : forest.marks(selected);
        const label = calls.nameOf(selected) + (withCallees ? "" : " without its callees");
        return { nodes, withCallees, label, total: valueOf(selected) };
    }

    /**
     * @param {MetricSelection} metric
     * @param {Values} byNode
     * @param {boolean} withCallees
     */
    showFlat(metric, byNode, withCallees) {
        const { calls } = this.profile;
        const { regions, regionIds } = calls;
        const combine = this.profile.combineOf(metric.metric);
        const [own, whole] = [new Float64Array(regions.length), new Float64Array(regions.length)];
        regionIds.forEach((region, node) => {
            if (calls.countsInFlatView(node, false)) own[region] = combine(own[region], byNode.own[node]);
            if (calls.countsInFlatView(node, true)) whole[region] = combine(whole[region], byNode.whole[node]);
        });
        const values = withCallees ? whole : own;
        const wanted = getText("region") ? getNumber("region") : regionIds[calls.nodeOf(getNumber("path"))];
        const selected = wanted !== undefined && wanted in regions ? wanted : NONE;
        const describe = this.describer(metric, (region) => [
            regions[region].name,
            regions[region].kind,
            values[region],
            values[region],
        ]);
        const forest = this.regionForest;
        this.showDetails(metric, regions[selected], own[selected], whole[selected]);
        this.pane.show({
            tree: {
                forest,
                open: forest.marks(),
                selected,
                describe,
                order: this.order.read() === "value" ? values : undefined,
            },
            caption: metric.label,
            search: (text) => calls.matchRegions(text),
            keysOf: (region) => ({ region: region === NONE ? null : region, path: null }),
        });
        if (selected === NONE) return undefined;
        const nodes = calls.forest
            .marks()
            .map((_, node) => Number(regionIds[node] === selected && calls.countsInFlatView(node, withCallees)));
        if (withCallees) calls.forest.markDescendants(nodes);
        return { nodes, withCallees, label: `all calls of ${regions[selected].name}`, total: values[selected] };
    }

    /**
     * @param {MetricSelection} metric
     * @param {Region | undefined} region
     * @param {number} own
     * @param {number} whole
     */
    showDetails({ unit }, region, own, whole) {
        if (!region) {
            const hint =
                "A collapsed row includes all that is below it, and an expanded row shows only the rest. Select a row to see its share on each location.";
            fill(this.pane.details, element("p", { class: "muted" }, hint));
            return;
        }
        fill(
            this.pane.details,
            element("h3", {}, region.fullName),
            factList([
                ["With callees", formatValue(whole, unit, 7)],
                ["Without callees", formatValue(own, unit, 7)],
                ["Source", region.file && region.line > 0 ? `${region.file}:${region.line}` : ""],
            ]),
        );
    }
}

/**
 * @param {Forest} forest
 * @param {Float64Array} whole
 * @param {number} total
 */
function hotCallers(forest, whole, total) {
    const open = forest.marks();
    forest.parents.forEach((parent, node) => {
        const isHot = total > 0 && whole[node] >= HOT_SHARE * total && forest.depths[node] <= HOT_DEPTH;
        if (parent !== NONE && (isHot || forest.depths[node] === 1)) open[parent] = 1;
    });
    return open;
}
