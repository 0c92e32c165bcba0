// The overview's cards of figures.

import { siteName } from "partitur/overview/diagnosis.js";
import { element } from "partitur/shell/dom.js";
import { countOf, formatPercent, formatSeconds } from "partitur/shell/format.js";
import { linkTo } from "partitur/shell/state.js";

/**
 * @import { Diagnosis, Efficiency } from "partitur/overview/diagnosis.js"
 * @import { Child } from "partitur/shell/dom.js"
 */

const ACCEPTABLE_EFFICIENCY = 0.8;

/** @type {[metrics: RegExp, colour: string][]} */
const PART_COLOURS = [
    [/^comp$/, "computation"],
    [/^(mpi|shmem)/, "mpi"],
    [/idle/, "idle"],
    [/^(omp|pthread)/, "threads"],
    [/^(cuda|hip|opencl|openacc)/, "device"],
    [/^io/, "io"],
];

/**
 * @param {string} id
 * @param {string} title
 * @param {Child[]} children
 */
export function card(id, title, ...children) {
    return element("section", { class: "card figures", id }, element("h2", {}, title), ...children);
}

/**
 * @param {number} share
 * @param {string} colour
 */
export function meter(share, colour) {
    return element(
        "td",
        {},
        element(
            "span",
            { class: "meter" },
            element("span", { style: `width: ${100 * share}%; background: var(--${colour})` }),
        ),
    );
}

/** @param {Diagnosis} diagnosis */
export function keyFigures({ run, time, efficiencies, findings, focus }) {
    const { init_seconds: init, finalize_seconds: finalize } = run;
    const apart =
        !focus && (init || finalize)
            ? `Besides ${formatSeconds(init ?? 0)} in MPI_Init\nand ${formatSeconds(finalize ?? 0)} in MPI_Finalize`
            : "";
    const [efficiency] = efficiencies;
    const best = findings.reduce((most, { saving }) => Math.max(most, saving ?? 0), 0);
    /** @type {(label: string, value: string, remark: string) => HTMLElement} */
    const figure = (label, value, remark) =>
        element(
            "div",
            { class: "card" },
            element("dt", {}, label),
            element("dd", {}, value),
            element("dd", { class: "muted" }, remark),
        );
    return element(
        "dl",
        { class: "key-figures" },
        figure(focus ? `Time in ${focus}` : "Run time", run.seconds === null ? "–" : formatSeconds(run.seconds), apart),
        figure(
            "Size",
            run.ranks === 1 ? "1 process" : countOf(run.ranks, "rank"),
            `${countOf(run.locations, "location")}, ${run.is_traced ? "traced" : "profiled"}`,
        ),
        typeof efficiency?.value === "number" &&
            figure(efficiency.label, formatPercent(efficiency.value, 0), efficiency.meaning),
        time.waiting !== null &&
            figure(
                "Waiting",
                formatPercent(time.waiting / time.seconds),
                `${formatSeconds(time.waiting)} over all threads`,
            ),
        best > 0 &&
            figure(
                "Largest saving",
                formatSeconds(best),
                `${formatPercent(best / (run.seconds ?? NaN))} of the run time, estimated`,
            ),
    );
}

/** @param {Diagnosis} diagnosis */
export function timeCard({ time, run, focus }) {
    const remark = `Summed over all threads${run.init_seconds && !focus ? ". The trees also count MPI_Init and MPI_Finalize" : ""}.`;
    const parts = time.parts.map((part) => ({
        ...part,
        colour: PART_COLOURS.find(([metrics]) => metrics.test(part.metric))?.[1] ?? "other",
    }));
    const segments = parts.map(({ label, share, colour }) =>
        element("span", { title: label, style: `flex: ${1000 * share}; background: var(--${colour})` }),
    );
    const rows = parts.map(({ metric, label, seconds, share, colour }) =>
        element(
            "tr",
            {},
            element(
                "td",
                { class: "wide" },
                element("span", { class: "swatch", style: `background: var(--${colour})` }),
                element("a", { href: linkTo("trees", { metric }) }, label),
            ),
            element("td", { class: "number muted" }, formatSeconds(seconds)),
            element("td", { class: "number" }, formatPercent(share)),
        ),
    );
    return (
        parts.length > 0 &&
        card(
            "time",
            "Where the time went",
            element("div", { class: "stack" }, ...segments),
            element("table", {}, ...rows),
            element("p", { class: "muted" }, remark),
        )
    );
}

/** @param {Efficiency} efficiency */
function efficiencyRow({ label, meaning, value, depth }) {
    return element(
        "tr",
        { title: meaning },
        element("td", { class: "wide", style: `padding-left: ${14 * depth}px` }, label),
        value === null
            ? element("td", { class: "muted" }, "needs a trace")
            : meter(value, Number(value.toFixed(2)) < ACCEPTABLE_EFFICIENCY ? "wait" : "computation"),
        element("td", { class: "number" }, formatPercent(value ?? NaN, 0)),
    );
}

/** @param {Diagnosis} diagnosis */
export function efficiencyCard({ efficiencies }) {
    const remark = element(
        "p",
        { class: "muted" },
        `Each is the product of those indented below it. Under ${formatPercent(ACCEPTABLE_EFFICIENCY, 0)} is worth a look.`,
    );
    return (
        efficiencies.length > 0 &&
        card("efficiencies", "POP efficiencies", element("table", {}, ...efficiencies.map(efficiencyRow)), remark)
    );
}

/** @param {Diagnosis} diagnosis */
export function hotSpotCard({ hot_spots: spots }) {
    const rows = spots.map((spot) =>
        element(
            "tr",
            {},
            element("td", { class: "wide" }, siteName(spot)),
            element("td", { class: "number muted" }, formatSeconds(spot.seconds)),
            element("td", { class: "number" }, formatPercent(spot.share)),
        ),
    );
    return spots.length > 0 && card("hot-spots", "Hot spots", element("table", {}, ...rows));
}

/** @param {Diagnosis} diagnosis */
export function runCard({ run }) {
    const rows = run.facts.flatMap(({ label, value }) => [element("dt", {}, label), element("dd", {}, value)]);
    return rows.length > 0 && card("run", "The run", element("dl", {}, ...rows));
}
