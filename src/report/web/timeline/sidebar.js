// The panel beside the lanes: what the time in view is spent on, and the selected item.

import { element, fill } from "partitur/shell/dom.js";
import { formatPercent } from "partitur/shell/format.js";
import { linkTo, setState } from "partitur/shell/state.js";
import { ACTIVITIES } from "partitur/timeline/activities.js";
import { formatTicks } from "partitur/timeline/items.js";
import { shadedColour } from "partitur/timeline/raster.js";
import { surroundings } from "partitur/timeline/viewport.js";

/** @import { Columns } from "partitur/timeline/columns.js" */
/** @import { Item } from "partitur/timeline/items.js" */
/** @import { Viewport } from "partitur/timeline/viewport.js" */

const FUNCTIONS_SHOWN = 10;

/**
 * @param {Viewport} viewport
 * @param {{title: string, colour: string, ticks: number}} part
 */
function shareRow({ trace, rows, length }, { title, colour, ticks }) {
    const swatch = element("span", { class: "swatch" });
    swatch.style.background = colour;
    return element(
        "tr",
        {},
        element("th", { scope: "row", title }, swatch, title),
        element("td", {}, formatTicks(trace, ticks)),
        element("td", {}, formatPercent(ticks / (rows.length * length))),
    );
}

/**
 * @param {Viewport} viewport
 * @param {Columns} columns
 */
function activityTable(viewport, { byActivity, isExact }) {
    const whole = viewport.rows.length * viewport.length;
    const idle = byActivity.reduce((rest, ticks) => rest - ticks, whole);
    const parts = ACTIVITIES.map((activity, index) => ({
        ...activity,
        colour: shadedColour(index),
        ticks: byActivity[index],
    }));
    if (idle > whole / 1000) parts.push({ title: "Idle", colour: "var(--hover)", ticks: idle });
    return element(
        "section",
        { id: "timeline-activities" },
        element("h3", {}, "Time in view", !isExact && element("small", {}, "from the summary")),
        element("table", {}, ...parts.filter(({ ticks }) => ticks > 0).map((part) => shareRow(viewport, part))),
    );
}

/**
 * @param {Viewport} viewport
 * @param {Columns} columns
 */
function functionTable(viewport, { byPath, paths, isExact }) {
    if (!isExact)
        return element(
            "p",
            { class: "muted" },
            "Functions are listed where all in view has full detail. The strip above marks those places.",
        );
    const parts = paths.regions.map(({ name }) => ({ title: name, colour: "", ticks: 0 }));
    byPath.forEach((ticks, path) => {
        parts[paths.region[path]].ticks += ticks;
        parts[paths.region[path]].colour = shadedColour(paths.activity[path]);
    });
    const largest = parts.filter(({ ticks }) => ticks > 0).sort((a, b) => b.ticks - a.ticks);
    return element(
        "section",
        { id: "timeline-functions" },
        element("h3", {}, "Functions", element("small", {}, "without callees")),
        element("table", {}, ...largest.slice(0, FUNCTIONS_SHOWN).map((part) => shareRow(viewport, part))),
    );
}

/**
 * @param {Viewport} viewport
 * @param {Item} item
 */
function selectionPanel(viewport, { title, facts, span, lane, path = -1, metric = "time", causer }) {
    const inCube = path < 0 ? -1 : viewport.trace.paths.inCube[path];
    const zoom = () => setState(viewport.changesFor({ span: surroundings(span) }), { isStep: true });
    const follow = () =>
        causer &&
        setState(
            {
                ...viewport.changesFor(
                    viewport.rowOf(causer.index) ? {} : { top: causer.index - viewport.rowCount / 2 },
                ),
                location: causer.location,
                at: viewport.trace.seconds(span.to - Math.min(span.to - span.from, viewport.length) / 100),
            },
            { isStep: true },
        );
    return element(
        "section",
        { id: "timeline-selection" },
        element("h3", {}, title),
        element("dl", {}, ...facts.flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)])),
        element(
            "p",
            { class: "actions" },
            element("button", { click: zoom }, "Zoom to it"),
            causer && element("button", { click: follow, title: "Selects what the other lane was doing" }, "Why?"),
            inCube >= 0 &&
                element(
                    "a",
                    { class: "button", href: linkTo("trees", { metric, path: inCube, location: lane.location }) },
                    "Call tree",
                ),
        ),
    );
}

/**
 * @param {HTMLElement} sidebar
 * @param {Viewport} viewport
 * @param {Columns} columns With the sums of all lanes in view.
 * @param {Item | undefined} item
 */
export function fillSidebar(sidebar, viewport, columns, item) {
    fill(
        sidebar,
        item && selectionPanel(viewport, item),
        activityTable(viewport, columns),
        functionTable(viewport, columns),
    );
}
