// The right pane: the selected metric and call paths by location, as a tree and as a chart.

import { NONE } from "partitur/profile/forest.js";
import { element, fill } from "partitur/shell/dom.js";
import { formatPercent } from "partitur/shell/format.js";
import { getNumber, setState } from "partitur/shell/state.js";
import { DistributionChart } from "partitur/trees/distribution_chart.js";
import { Pane, formatCell, shareOf } from "partitur/trees/pane.js";

/**
 * @import { Profile } from "partitur/profile/profile.js"
 * @import { LabelledCalls } from "partitur/trees/call_pane.js"
 * @import { MetricSelection } from "partitur/trees/metric_pane.js"
 */

/** At first, levels are expanded as long as they add up to no more rows than this. */
const MOST_ROWS_AT_FIRST = 70;

const NEARLY_ALL = 0.999;

export class SystemPane {
    /** @param {Profile} profile */
    constructor(profile) {
        this.profile = profile;
        this.pane = new Pane("system", "System", [
            ["selection", "% of call path"],
            ["root", "% of root metric"],
            ["peer", "% of largest peer"],
        ]);
        this.chart = new DistributionChart(profile.system, (location) => setState({ location, part: null }));
        this.warning = element("p", { class: "warning", role: "status" });
        this.pane.details.append(this.chart.element, this.warning);
    }

    selectedItem() {
        const { firstLocation, names } = this.profile.system;
        const location = getNumber("location");
        const item = location === undefined ? getNumber("part") : firstLocation + location;
        return item !== undefined && item in names ? item : NONE;
    }

    /** Processes with one location stay collapsed. */
    firstExpansion() {
        const { forest, firstProcess } = this.profile.system;
        const counts = new Uint32Array(forest.size + 1);
        for (const depth of forest.depths) counts[depth]++;
        let [depthLimit, rows] = [0, counts[0]];
        while (counts[depthLimit + 1] && (rows += counts[depthLimit + 1]) <= MOST_ROWS_AT_FIRST) depthLimit++;
        return forest
            .marks()
            .map((_, item) =>
                Number(
                    forest.depths[item] < Math.max(depthLimit, 1) &&
                        (item < firstProcess || forest.childCount(item) > 1),
                ),
            );
    }

    /**
     * @param {MetricSelection} metric
     * @param {LabelledCalls} calls
     */
    async show(metric, calls) {
        const { profile, pane } = this;
        const { forest, names, firstLocation } = profile.system;
        const { values, isRounded, missing } = await profile.valuesByLocation(metric.parts, calls);
        const own = new Float64Array(forest.size);
        own.set(values, firstLocation);
        const whole = forest.accumulate(own, profile.combineOf(metric.metric));
        const peers = new Float64Array(forest.size);
        whole.forEach(
            (value, item) => (peers[forest.depths[item]] = Math.max(peers[forest.depths[item]], Math.abs(value))),
        );

        const selected = this.selectedItem();
        const open = pane.expansion(forest, selected, () => this.firstExpansion());
        const mode = pane.mode.read();
        const isKnown = missing < NEARLY_ALL;
        const mark = isRounded || missing ? "≈ " : "";
        const describe = (/** @type {number} */ item) => {
            const peer = peers[forest.depths[item]];
            const [name, share] = [names[item], shareOf(whole[item], peer)];
            // Only locations have values of their own.
            if (open[item] && forest.childCount(item) > 0) return { name, text: "", share: 0, wholeShare: share };
            const reference = { selection: calls.total, root: metric.rootTotal, peer }[mode];
            const text = !isKnown ? "?" : mark + formatCell(whole[item], metric.unit, reference, mark ? 3 : 4);
            return { name, text, share, wholeShare: share };
        };
        fill(this.warning, missing > 0 && missingText(missing, profile.isSum(metric.metric)));
        const exactMean = profile.isSum(metric.metric) ? calls.total / values.length : undefined;
        const chosen = forest.markDescendants(forest.marks(selected)).subarray(firstLocation);
        this.chart.show({ values, unit: metric.unit, mark, chosen, isKnown, exactMean });
        pane.show({
            tree: { forest, open, selected, describe },
            caption: `${metric.label} in ${calls.label}`,
            search: (text) => Uint8Array.from(names, (name) => Number(name.toLowerCase().includes(text.toLowerCase()))),
            keysOf: (item) => ({
                location: item >= firstLocation ? item - firstLocation : null,
                part: item !== NONE && item < firstLocation ? item : null,
            }),
        });
    }
}

/**
 * @param {number} missing
 * @param {boolean} isSum
 */
function missingText(missing, isSum) {
    const part =
        missing >= NEARLY_ALL
            ? ""
            : !isSum
              ? "a part of "
              : `${missing < 0.001 ? "under 0.1%" : formatPercent(missing)} of `;
    return `The values by location of ${part}this selection were left out to fit the page.`;
}
