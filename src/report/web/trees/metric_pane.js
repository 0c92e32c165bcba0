// The left pane. As in all three, a collapsed item shows its whole value, and an expanded one what its children leave.

import { NONE } from "partitur/profile/forest.js";
import { element, fill } from "partitur/shell/dom.js";
import { formatValue } from "partitur/shell/format.js";
import { getText } from "partitur/shell/state.js";
import { Pane, factList, formatCell, shareOf } from "partitur/trees/pane.js";

/**
 * @import { Profile } from "partitur/profile/profile.js"
 *
 * @typedef {object} MetricSelection
 * @property {number} metric
 * @property {number[]} parts
 * @property {string} label
 * @property {string} unit
 * @property {number} total
 * @property {number} rootTotal Of the metric at the top of its tree.
 */

export class MetricPane {
    /**
     * @param {Profile} profile
     * @param {HTMLElement[]} controls
     */
    constructor(profile, controls) {
        this.profile = profile;
        this.pane = new Pane("metrics", "Metrics", [["root", "% of root"]], ...controls);
    }

    /** @returns {MetricSelection} */
    show() {
        const { profile, pane } = this;
        const { metrics, metricForest: forest, ownTotals, wholeTotals } = profile;
        const selected = profile.findMetric(getText("metric"));
        const open = pane.expansion(forest, selected);
        const isPercent = pane.mode.read() === "root";
        const valueOf = (/** @type {number} */ metric) => (open[metric] ? ownTotals : wholeTotals)[metric];
        const describe = (/** @type {number} */ metric) => {
            const [value, root] = [valueOf(metric), wholeTotals[forest.rootOf(metric)]];
            const text = formatCell(value, metrics[metric].unit, isPercent ? root : undefined);
            return {
                name: metrics[metric].label,
                text,
                share: shareOf(value, root),
                wholeShare: shareOf(wholeTotals[metric], root),
            };
        };
        this.showHelp(selected);
        pane.show({
            tree: { forest, open, selected, describe },
            caption: "Over all call paths and locations",
            search: (text) =>
                Uint8Array.from(metrics, ({ name, label }) =>
                    Number(`${name} ${label}`.toLowerCase().includes(text.toLowerCase())),
                ),
            keysOf: (metric) => ({ metric: metrics[metric === NONE ? selected : metric].name }),
        });
        const isExclusive = open[selected] === 1 && forest.childCount(selected) > 0;
        return {
            metric: selected,
            parts: profile.partsOf(selected, !isExclusive),
            label: metrics[selected].label + (isExclusive ? " without its sub-metrics" : ""),
            unit: metrics[selected].unit,
            total: valueOf(selected),
            rootTotal: wholeTotals[forest.rootOf(selected)],
        };
    }

    /** @param {number} metric */
    showHelp(metric) {
        const { metrics, metricForest: forest, ownTotals, wholeTotals } = this.profile;
        const { name, label, description, unit, parent } = metrics[metric];
        fill(
            this.pane.details,
            element("h3", {}, label),
            element("p", {}, description),
            factList([
                ["Total", formatValue(wholeTotals[metric], unit, 7)],
                ["Without sub-metrics", forest.childCount(metric) > 0 ? formatValue(ownTotals[metric], unit, 7) : ""],
                ["Part of", parent === NONE ? "" : metrics[parent].label],
                ["Unique name", name],
            ]),
        );
    }
}
