// The view of partitur model: a plot for each call path, those that will not scale first.

import { placeLabel } from "partitur/diff/difference.js";
import { drawPlot } from "partitur/scaling/plot.js";
import { hasBlock, readJson } from "partitur/shell/blocks.js";
import { dropDown, element, searchField } from "partitur/shell/dom.js";
import { countOf, formatCount, formatPercent, formatValue } from "partitur/shell/format.js";
import { getText, setState } from "partitur/shell/state.js";

/**
 * As docs/model.md describes them.
 *
 * @typedef {object} Fit
 * @property {"does_not_scale" | "no_fit" | "scales"} verdict
 * @property {string} law
 * @property {number} constant
 * @property {number} factor
 * @property {number} power
 * @property {number} logs
 * @property {number} error
 * @property {number[]} values
 * @property {number[]} standard_errors
 * @property {number | null} predicted
 *
 * @typedef {Fit & import("partitur/diff/difference.js").Place} Model
 *
 * @typedef {object} Models
 * @property {string} unit
 * @property {string} parameter
 * @property {string} symbol
 * @property {string} basis
 * @property {{size: number, runs: string[]}[]} sizes
 * @property {number} target
 * @property {Model[]} models
 */

const TITLES = {
    does_not_scale: "Will not scale",
    no_fit: "No law fits: too noisy, or the behaviour changes between the sizes",
    scales: "Scales",
};

/** Of each verdict; a search finds the others. */
const MOST_PLOTS = 48;

/**
 * @param {Models} models
 * @param {Model} model
 */
function modelCard({ sizes, target, unit, symbol }, model) {
    const at = (/** @type {number} */ size, /** @type {number} */ value) =>
        `${formatValue(value, unit)} at ${symbol} = ${formatCount(size)}`;
    const facts = [
        at(sizes[sizes.length - 1].size, model.values[sizes.length - 1]),
        model.predicted !== null && at(target, model.predicted),
        `error ${formatPercent(model.error)}`,
    ];
    const values = sizes.map(({ size }, i) => at(size, model.values[i])).join("\n");
    return element(
        "article",
        { class: `card ${model.verdict}` },
        placeLabel(model),
        element("code", {}, model.predicted === null ? "no law" : model.law),
        element("canvas", { role: "img", "aria-label": values, title: values }),
        element("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    );
}

/** @param {Models} models */
function headline({ models, sizes, symbol, parameter, basis }) {
    const count = models.filter(({ verdict }) => verdict === "does_not_scale").length;
    const runs = countOf(sizes.flatMap((size) => size.runs).length, "run");
    const measured = `${runs} at ${symbol} = ${sizes.map(({ size }) => size).join(", ")} (${parameter}).`;
    const isUndecided = models.some(({ verdict }) => verdict === "no_fit");
    const otherwise = isUndecided ? "Undecided: some call paths follow no law." : "All call paths scale.";
    return element(
        "div",
        {},
        element("h1", {}, count ? `${countOf(count, "call path")} will not scale.` : otherwise),
        element("p", { class: "muted" }, `${measured} ${basis}`),
    );
}

/**
 * @param {HTMLElement} list
 * @param {Models} result
 */
function showPlots(list, result) {
    const text = (getText("search") ?? "").toLowerCase();
    const { scrollTop } = list;
    /** @type {[HTMLElement, Model][]} */
    const cards = [];
    list.replaceChildren();
    for (const [verdict, title] of Object.entries(TITLES)) {
        const models = result.models.filter(
            (model) => model.verdict === verdict && model.call_path.some((name) => name.toLowerCase().includes(text)),
        );
        const part = models.length > MOST_PLOTS ? ` (the largest ${MOST_PLOTS} of ${formatCount(models.length)})` : "";
        if (models.length > 0) list.append(element("h2", {}, title + part));
        for (const model of models.slice(0, MOST_PLOTS))
            cards.push([list.appendChild(modelCard(result, model)), model]);
    }
    list.scrollTop = scrollTop;
    for (const [card, model] of cards)
        drawPlot(card.getElementsByTagName("canvas")[0], result, model, getText("range") === "target");
}

/** @type {import("partitur/shell/view.js").View} */
export const scalingView = {
    id: "scaling",
    title: "Scaling",
    isAvailable: () => hasBlock("scaling"),
    async create(root) {
        const result = /** @type {Models} */ (await readJson("scaling"));
        const range = dropDown(
            "Range",
            [
                ["measured", "Measured sizes"],
                ["target", `Up to ${result.symbol} = ${formatCount(result.target)}`],
            ],
            (value) => setState({ range: value }),
        );
        const search = searchField("Search", (text) => setState({ search: text || null }));
        const list = element("div", { class: "plots", tabindex: 0 });
        const hasProblem = result.models.some(({ verdict }) => verdict === "does_not_scale");
        const controls = element("div", { class: "toolbar" }, range, search);
        root.append(
            element("section", { class: `summary card${hasProblem ? " regression" : ""}` }, headline(result), controls),
            list,
        );
        return () => {
            range.value = getText("range") === "target" ? "target" : "measured";
            search.value = getText("search") ?? "";
            showPlots(list, result);
        };
    },
    keys: [],
};
