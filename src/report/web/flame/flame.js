// The flame graph: each call path as wide as its share of a metric.

import { layOut } from "partitur/flame/layout.js";
import { ranking } from "partitur/flame/ranking.js";
import { FlameValues, markStartup } from "partitur/flame/values.js";
import { formatPlace } from "partitur/profile/calls.js";
import { NONE } from "partitur/profile/forest.js";
import { loadMainProfile } from "partitur/profile/profile.js";
import { hasBlock } from "partitur/shell/blocks.js";
import { dropDown, element, fill, prepareCanvas, searchField } from "partitur/shell/dom.js";
import { formatPercent, formatValue } from "partitur/shell/format.js";
import { getNumber, getText, linkTo, setState } from "partitur/shell/state.js";
import { colour } from "partitur/shell/theme.js";
import { hideTooltip, showTooltip } from "partitur/shell/tooltip.js";

/**
 * @import { Frame } from "partitur/flame/layout.js"
 * @import { Profile } from "partitur/profile/profile.js"
 */

const LEVEL_HEIGHT = 30;
const STRIPE_HEIGHT = 4;

/** @type {Record<string, string>} */
const KINDS = {
    computation: "Computation",
    mpi: "MPI",
    threads: "Threading",
    io: "File I/O",
    device: "Device calls",
    other: "Other",
};

class FlameGraph {
    /**
     * @param {Profile} profile
     * @param {HTMLElement} root
     */
    constructor(profile, root) {
        this.profile = profile;
        this.startup = markStartup(profile.calls);
        this.values = new FlameValues(profile, 0, this.startup);
        /** @type {Frame[][]} */
        this.levels = [];
        this.selected = NONE;
        this.zoomed = NONE;
        /** @type {Uint8Array | undefined} */
        this.matches = undefined;

        this.metricList = dropDown("Metric", this.metricOptions(), (metric) => setState({ metric }));
        this.field = searchField("Search", () => this.show());
        this.startupBox = element("input", {
            type: "checkbox",
            change: () => setState({ startup: Number(this.startupBox.checked) }),
        });
        const startupLabel = element(
            "label",
            { hidden: !this.startup.includes(1) },
            this.startupBox,
            "With MPI_Init and MPI_Finalize",
        );
        this.ranking = element("section", { class: "ranking card" });
        this.matchShare = element("output", { class: "muted" });
        this.reset = element("button", { click: () => this.zoom(NONE) }, "Reset zoom");
        this.legend = element("div", { class: "legend" });
        this.canvas = element("canvas");
        this.space = element("div", {}, this.canvas);
        this.scroller = element(
            "div",
            { class: "frames card", tabindex: 0, role: "application", "aria-label": "Flame graph" },
            this.space,
        );
        this.status = element("div", { class: "status toolbar", role: "status" });
        root.append(
            element(
                "div",
                { class: "toolbar" },
                this.metricList,
                this.field,
                this.matchShare,
                this.reset,
                startupLabel,
                this.legend,
            ),
            this.scroller,
            this.status,
            this.ranking,
        );

        this.scroller.addEventListener("scroll", () => this.draw());
        this.scroller.addEventListener("keydown", (event) => this.handleKey(event));
        this.canvas.addEventListener("pointerleave", hideTooltip);
        this.canvas.addEventListener("pointermove", (event) => {
            const node = this.nodeAt(event);
            if (node === NONE) hideTooltip();
            else showTooltip(event, profile.calls.regionOf(node).fullName, this.factsOf(node));
        });
        this.canvas.addEventListener("click", (event) => this.nodeAt(event) !== NONE && this.zoom(this.nodeAt(event)));
    }

    /**
     * Those that add up and have values, indented as in their tree.
     * @returns {[string, string][]}
     */
    metricOptions() {
        const { profile } = this;
        return [...profile.metrics.entries()]
            .filter(([metric]) => metric === 0 || (profile.isSum(metric) && profile.wholeTotals[metric] > 0))
            .map(([metric, { name, label }]) => [name, "\u2003".repeat(profile.metricForest.depths[metric]) + label]);
    }

    show() {
        const { profile } = this;
        const { calls } = profile;
        this.metricList.value = getText("metric") ?? "";
        this.metricList.selectedIndex = Math.max(this.metricList.selectedIndex, 0);
        const metric = profile.findMetric(this.metricList.value);

        const selected = getText("data") ? NONE : calls.nodeOf(getNumber("path"));
        const before = { values: this.values, zoomed: this.zoomed };
        const hasMoved = selected !== this.selected;
        this.selected = selected;
        this.zoomed = calls.nodeOf(getNumber("zoom"));
        this.chooseValues(metric);
        if (this.levels.length === 0 || this.values !== before.values || this.zoomed !== before.zoomed) this.arrange();
        this.showLegend();
        this.showStatus();
        this.search();
        if (hasMoved && selected !== NONE) this.scrollTo(calls.forest.depths[selected] * LEVEL_HEIGHT);
        this.draw();
    }

    arrange() {
        this.reset.disabled = this.zoomed === NONE;
        this.levels = layOut(this.profile.calls.forest, this.values.whole, this.zoomed);
        this.space.style.height = `${this.levels.length * LEVEL_HEIGHT}px`;
        fill(this.ranking, ...ranking(this.values, this.zoomed));
    }

    /**
     * Unless the reader says otherwise, MPI_Init and MPI_Finalize show only if they are what was asked for.
     * @param {number} metric
     */
    chooseValues(metric) {
        const choose = (/** @type {Uint8Array | undefined} */ ignored) => {
            if (metric !== this.values.metric || ignored !== this.values.ignored)
                this.values = new FlameValues(this.profile, metric, ignored);
        };
        const wanted = getNumber("startup") ?? (this.startup[this.selected] || this.startup[this.zoomed]);
        choose(wanted ? undefined : this.startup);
        if (this.values.total === 0) choose(undefined);
        this.startupBox.checked = !this.values.ignored;
    }

    /** @param {number} top */
    scrollTo(top) {
        const { scrollTop, clientHeight } = this.scroller;
        if (top < scrollTop || top + 2 * LEVEL_HEIGHT > scrollTop + clientHeight)
            this.scroller.scrollTop = top - clientHeight / 2;
    }

    search() {
        const { calls } = this.profile;
        this.matches = this.field.value ? calls.matchNodes(this.field.value) : undefined;
        const covered = this.matches && calls.forest.markDescendants(this.matches.slice());
        fill(
            this.matchShare,
            covered &&
                `${formatPercent(this.values.sumOf((node) => covered[node] === 1) / this.values.total)} in matches`,
        );
    }

    showLegend() {
        const present = new Set(this.profile.calls.regions.map(({ kind }) => kind));
        const item = (/** @type {string} */ kind, /** @type {string} */ label, /** @type {string} */ shape) =>
            element(
                "span",
                {},
                element("span", { class: `swatch ${shape}`, style: `background: var(--${kind})` }),
                label,
            );
        fill(
            this.legend,
            ...Object.entries(KINDS).map(([kind, label]) => present.has(kind) && item(kind, label, "frame")),
            ...this.values.stripes.map(({ kind, label }) => item(kind, label, "stripe")),
        );
    }

    showStatus() {
        const { selected, profile } = this;
        if (selected === NONE) {
            fill(
                this.status,
                element("span", { class: "muted" }, "Callees lie below their caller. Click a frame to zoom in on it."),
            );
            return;
        }
        const href = linkTo("trees", { metric: this.metricList.value, path: profile.calls.paths[selected] });
        fill(
            this.status,
            element("strong", {}, profile.calls.nameOf(selected)),
            ...this.factsOf(selected).map(([label, value]) =>
                element("span", {}, element("span", { class: "muted" }, `${label} `), value),
            ),
            element("a", { class: "button", href }, "Show in the trees"),
        );
    }

    /**
     * @param {number} node
     * @returns {[string, string][]}
     */
    factsOf(node) {
        const { own, whole, total, unit, stripes } = this.values;
        /** @type {(label: string, value: number) => [string, string]} */
        const fact = (label, value) => [label, `${formatValue(value, unit, 4)} (${formatPercent(value / total)})`];
        const facts = [fact("With callees", whole[node]), fact("Without callees", own[node])];
        for (const stripe of stripes) if (stripe.whole[node]) facts.push(fact(stripe.label, stripe.whole[node]));
        const place = formatPlace(this.profile.calls.regionOf(node));
        return place ? [...facts, ["Source", place]] : facts;
    }

    draw() {
        this.canvas.style.height = `${Math.min(this.scroller.clientHeight, this.levels.length * LEVEL_HEIGHT)}px`;
        const { context, width, height } = prepareCanvas(this.canvas);
        const { scrollTop } = this.scroller;
        const first = Math.floor(scrollTop / LEVEL_HEIGHT);
        this.levels.slice(first, first + Math.ceil(height / LEVEL_HEIGHT) + 1).forEach((frames, i) => {
            for (const frame of frames)
                this.drawFrame(
                    context,
                    { ...frame, left: frame.left * width, width: frame.width * width },
                    (first + i) * LEVEL_HEIGHT - scrollTop,
                );
        });
    }

    /**
     * @param {CanvasRenderingContext2D} context
     * @param {Frame} frame In pixels.
     * @param {number} top
     */
    drawFrame(context, { node, left, width: fullWidth }, top) {
        const { calls } = this.profile;
        const [width, height] = [fullWidth > 3 ? fullWidth - 1 : fullWidth, LEVEL_HEIGHT - 1];
        const isAboveZoom = this.zoomed !== NONE && calls.forest.depths[node] < calls.forest.depths[this.zoomed];
        const isFaint = this.matches ? !this.matches[node] : isAboveZoom;
        context.globalAlpha = isFaint ? 0.15 : 0.5;
        context.fillStyle = colour(calls.regionOf(node).kind);
        context.fillRect(left, top, width, height);
        context.globalAlpha = isFaint ? 0.4 : 1;
        let right = left + width;
        for (const { kind, whole } of this.values.stripes) {
            const length = width * Math.min(whole[node] / this.values.whole[node], 1);
            right -= length;
            context.fillStyle = colour(kind);
            context.fillRect(right, top + height - STRIPE_HEIGHT, length, STRIPE_HEIGHT);
        }
        context.globalAlpha = 1;
        context.fillStyle = context.strokeStyle = colour(isFaint ? "muted" : "text");
        context.lineWidth = 2;
        if (node === this.selected) context.strokeRect(left + 1, top + 1, width - 2, height - 2);
        if (width > 30) context.fillText(shorten(context, calls.nameOf(node), width - 12), left + 6, top + height / 2);
    }

    /** @param {MouseEvent} event */
    nodeAt({ offsetX, offsetY: y }) {
        const x = offsetX / this.canvas.clientWidth;
        const frames = this.levels[Math.floor((y + this.scroller.scrollTop) / LEVEL_HEIGHT)];
        return frames?.find(({ left, width }) => x >= left && x < left + width)?.node ?? NONE;
    }

    /** @param {number} node */
    zoom(node) {
        const path = this.profile.calls.paths[node];
        hideTooltip();
        setState(node === NONE ? { zoom: null } : { zoom: path, path, data: null }, { isStep: true });
    }

    /** @param {KeyboardEvent} event */
    handleKey(event) {
        const { selected, levels } = this;
        const { forest, paths } = this.profile.calls;
        const depth = forest.depths[selected];
        const position = levels[depth]?.findIndex(({ node }) => node === selected) ?? -1;
        /** @type {Record<string, number | undefined>} */
        const neighbours = {
            ArrowUp: forest.parents[selected],
            ArrowDown: levels[depth + 1]?.find(({ node }) => forest.parents[node] === selected)?.node,
            ArrowLeft: levels[depth]?.[position - 1]?.node,
            ArrowRight: levels[depth]?.[position + 1]?.node,
        };
        if (event.altKey) return;
        if (event.key in neighbours) {
            const node = position < 0 ? levels[0]?.[0].node : neighbours[event.key];
            if (node !== undefined && node !== NONE) setState({ path: paths[node], data: null });
        } else if (event.key === "Enter") this.zoom(selected);
        else if (event.key === "Escape") this.zoom(NONE);
        else return;
        event.preventDefault();
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} width
 */
function shorten(context, text, width) {
    if (context.measureText(text).width <= width) return text;
    let length = Math.min(text.length, Math.floor(width / 4));
    while (length > 0 && context.measureText(`${text.slice(0, length)}…`).width > width) length -= 1 + (length >> 5);
    return `${text.slice(0, length)}…`;
}

/** @type {import("partitur/shell/view.js").View} */
export const flameView = {
    id: "flame",
    title: "Flame graph",
    isAvailable: () => hasBlock("main"),
    async create(root) {
        const graph = new FlameGraph(await loadMainProfile(), root);

        return () => graph.show();
    },
    keys: [
        ["← ↑ ↓ →", "Select a frame"],
        ["Enter", "Zoom in on it"],
        ["Esc", "Reset the zoom"],
    ],
};
