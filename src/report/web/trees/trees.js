// Cube's three linked trees. Each pane breaks down what is selected to its left.

import { loadMainProfile, loadSummaryProfile } from "partitur/profile/profile.js";
import { hasBlock, once } from "partitur/shell/blocks.js";
import { dropDown, element, fill } from "partitur/shell/dom.js";
import { getText, setState } from "partitur/shell/state.js";
import { CallPane } from "partitur/trees/call_pane.js";
import { MetricPane } from "partitur/trees/metric_pane.js";
import { SystemPane } from "partitur/trees/system_pane.js";

/** The keys that hold numbers of one profile's items. */
const ITEM_KEYS = ["path", "region", "location", "part", "zoom", "metrics-open", "calls-open", "system-open"];

/** @param {string} data */
function chooseData(data) {
    setState(
        { data: data === "main" ? null : data, ...Object.fromEntries(ITEM_KEYS.map((key) => [key, null])) },
        { isStep: true },
    );
}

/** @param {import("partitur/profile/profile.js").Profile} profile */
function createPanes(profile) {
    const data = dropDown(
        "Data",
        [
            ["main", "Trace analysis"],
            ["summary", "Run-time profile"],
        ],
        chooseData,
    );
    data.name = "data";
    const metrics = new MetricPane(profile, hasBlock("summary") ? [data] : []);
    const calls = new CallPane(profile);
    const system = new SystemPane(profile);
    return {
        element: element("div", { class: "panes" }, metrics.pane.element, calls.pane.element, system.pane.element),
        show() {
            data.value = profile.prefix;
            const metric = metrics.show();
            return system.show(metric, calls.show(metric));
        },
    };
}

/** @type {import("partitur/shell/view.js").View} */
export const treesView = {
    id: "trees",
    title: "Trees",
    isAvailable: () => hasBlock("main"),
    prefetch: async () => (await loadMainProfile()).prefetchRows(),
    async create(root) {
        const main = once(async () => createPanes(await loadMainProfile()));
        const summary = once(async () => createPanes(await loadSummaryProfile()));
        return async () => {
            const panes = await (getText("data") === "summary" && hasBlock("summary") ? summary() : main());
            if (panes.element.parentNode !== root) fill(root, panes.element);
            await panes.show();
        };
    },
    keys: [
        ["Tab", "Next pane or control"],
        ["↑ ↓", "Select"],
        ["← →", "Collapse, expand"],
        ["*", "Expand all below (or Shift-click)"],
        ["Esc", "Select the whole program"],
        ["Enter", "In a search: the next match"],
    ],
};
