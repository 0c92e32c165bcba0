// The table below the flame graph: the regions with the largest own values, which the graph scatters over many frames.

import { formatPlace } from "partitur/profile/calls.js";
import { NONE } from "partitur/profile/forest.js";
import { element } from "partitur/shell/dom.js";
import { countOf, formatPercent, formatValue } from "partitur/shell/format.js";
import { linkTo } from "partitur/shell/state.js";

const LENGTH = 15;

/**
 * @param {import("partitur/flame/values.js").FlameValues} values
 * @param {number} zoomed Only what lies below this node counts, unless it is NONE.
 */
export function ranking({ profile, metric, own, whole, total, unit }, zoomed) {
    const { calls } = profile;
    const { forest, regions, regionIds } = calls;
    const isBelow = zoomed === NONE ? undefined : forest.markDescendants(forest.marks(zoomed));
    const [sums, counts] = [new Float64Array(regions.length), new Uint32Array(regions.length)];
    for (let node = 0; node < forest.size; node++) {
        if (!own[node] || !(isBelow ? isBelow[node] : calls.countsInFlatView(node, false))) continue;
        sums[regionIds[node]] += own[node];
        counts[regionIds[node]] += calls.pathCounts[node];
    }
    const largest = [...sums.keys()]
        .filter((id) => sums[id] > 0)
        .sort((a, b) => sums[b] - sums[a])
        .slice(0, LENGTH);
    const rows = largest.map((id) => {
        const { name, fullName, kind } = regions[id];
        const href = linkTo("trees", { metric: profile.metrics[metric].name, calls: "flat", region: id });
        const bar = element("span", {
            class: "bar",
            style: `width: ${(100 * sums[id]) / sums[largest[0]]}%; background: var(--${kind})`,
        });
        return element(
            "tr",
            {},
            element("td", { class: "name" }, element("a", { href, title: fullName }, name)),
            element("td", { class: "muted" }, formatPlace(regions[id])),
            element("td", { class: "number muted" }, countOf(counts[id], "call path")),
            element("td", { class: "number" }, formatValue(sums[id], unit, 4)),
            element("td", { class: "number" }, formatPercent(sums[id] / (isBelow ? whole[zoomed] : total))),
            element("td", { class: "bar-cell" }, bar),
        );
    });
    const title = `Largest regions${isBelow ? ` within ${calls.nameOf(zoomed)}` : ""}, without their callees`;
    return [element("h2", {}, title), element("table", {}, ...rows)];
}
