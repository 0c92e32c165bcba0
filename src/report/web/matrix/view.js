// The communication matrix: messages, bytes and waiting by sender and receiver.

import { loadCells } from "partitur/matrix/cells.js";
import { LEAST_HEAT, drawMatrix } from "partitur/matrix/drawing.js";
import { Grid } from "partitur/matrix/grid.js";
import { hasBlock } from "partitur/shell/blocks.js";
import { dropDown, element, fill, prepareCanvas } from "partitur/shell/dom.js";
import { countOf, formatPercent } from "partitur/shell/format.js";
import { setState } from "partitur/shell/state.js";
import { heatColour } from "partitur/shell/theme.js";
import { hideTooltip, showTooltip } from "partitur/shell/tooltip.js";
import { listenToKeys, listenToPointer, showRubberBand } from "partitur/timeline/gestures.js";
import { clamp } from "partitur/timeline/numbers.js";

/** @import { Cells } from "partitur/matrix/cells.js" */

/** @typedef {{row: number, column: number}} Pair */

const PAIRS_SHOWN = 12;

/**
 * @param {Cells} cells
 * @param {Pair} pair
 */
function describePair(cells, { row, column }) {
    const cell = cells.find(row, column);
    const word = cells.group > 1 ? "Ranks" : "Rank";
    return {
        title: `${word} ${cells.ranksOf(row)} → ${word.toLowerCase()} ${cells.ranksOf(column)}`,
        facts: cells.measures.map(
            ({ title, values, format }) => /** @type {[string, string]} */ ([title, format(values[cell] ?? 0)]),
        ),
    };
}

/**
 * The largest, in order, without sorting all.
 * @param {Grid} grid
 */
function largestCells({ inView, measure: { values } }) {
    /** @type {number[]} */
    const largest = [];
    for (const cell of inView) {
        if (largest.length === PAIRS_SHOWN && values[cell] <= values[largest[PAIRS_SHOWN - 1]]) continue;
        largest.push(cell);
        largest.sort((a, b) => values[b] - values[a]).splice(PAIRS_SHOWN);
    }
    return largest;
}

/** @param {Grid} grid */
function scaleLegend({ measure, least, most, isLogarithmic }) {
    const bar = element("span", { class: "heat-scale" });
    const stops = [0, 0.25, 0.5, 0.75, 1].map((heat) => heatColour(LEAST_HEAT + (1 - LEAST_HEAT) * heat));
    bar.style.background = `linear-gradient(90deg, ${stops})`;
    return element(
        "p",
        { class: "matrix-scale" },
        measure.format(isLogarithmic ? Math.min(least, most) : 0),
        bar,
        measure.format(most),
    );
}

class Matrix {
    /**
     * @param {Cells} cells
     * @param {HTMLElement} root
     */
    constructor(cells, root) {
        this.cells = cells;
        this.canvas = element("canvas", {
            id: "pairs",
            role: "img",
            "aria-label": "Senders and receivers",
        });
        this.band = element("div", { class: "rubber-band", hidden: true });
        this.sidebar = element("aside", { class: "card", "aria-live": "polite" });
        this.status = element("span", { id: "matrix-status", class: "muted" });
        this.measures = dropDown(
            "Measure",
            cells.measures.map(({ id, title }) => [id, title]),
            (measure) => setState({ measure }),
        );
        this.scale = element("button", { title: "L", click: () => this.switchScale() }, "Logarithmic");
        root.append(
            element(
                "div",
                { class: "toolbar" },
                this.measures,
                this.scale,
                element("button", { title: "0", click: () => this.showAll() }, "All ranks"),
                element("button", { title: "Zoom out (−)", "aria-label": "Zoom out", click: () => this.zoom(2) }, "−"),
                element(
                    "button",
                    { title: "Zoom in (+)", "aria-label": "Zoom in", click: () => this.zoom(1 / 2) },
                    "+",
                ),
                this.status,
            ),
            element("div", { class: "chart" }, element("div", { class: "card" }, this.canvas, this.band), this.sidebar),
        );
        this.grid = new Grid(cells, this.canvas.clientWidth, this.canvas.clientHeight);
        this.listen(root);
    }

    switchScale() {
        setState({ scale: this.grid.isLogarithmic ? null : "log" });
    }

    showAll() {
        setState({ row: null, column: null, side: null }, { isStep: true });
    }

    /**
     * @param {number} factor
     * @param {Pair} [fixed] Stays in its place; else the selection or the middle.
     */
    zoom(factor, fixed = this.grid.selected) {
        const { row, column, side } = this.grid;
        const centre = fixed ?? { row: row + side / 2, column: column + side / 2 };
        const wanted = clamp((factor > 1 ? Math.ceil : Math.floor)(side * factor), Math.min(side, 2), this.cells.side);
        setState({
            row: Math.round(centre.row - ((centre.row - row) * wanted) / side),
            column: Math.round(centre.column - ((centre.column - column) * wanted) / side),
            side: wanted,
        });
    }

    /**
     * Pans as far as needed to show it.
     * @param {Pair | undefined} pair
     */
    select(pair) {
        if (!pair) return setState({ sender: null, receiver: null });
        const { grid, cells } = this;
        const [row, column] = [pair.row, pair.column].map((index) => clamp(index, 0, cells.side - 1));
        setState({
            sender: row * cells.group,
            receiver: column * cells.group,
            row: clamp(grid.row, row - grid.side + 1, row) || null,
            column: clamp(grid.column, column - grid.side + 1, column) || null,
        });
    }

    /** @param {HTMLElement} root */
    listen(root) {
        listenToPointer(this.canvas, {
            hover: (point, event) => {
                const pair = this.grid.pairAt(point);
                if (!pair) return hideTooltip();
                const { title, facts } = describePair(this.cells, pair);
                showTooltip(event, title, facts);
            },
            click: (point) => this.select(this.grid.pairAt(point)),
            wheel: (point, factor) => this.zoom(factor, this.grid.placeOf(point)),
            drag: (start, { shiftKey }) => this.drag(start, shiftKey || this.grid.side === this.cells.side),
        });
        /** @type {(rows: number, columns: number) => () => void} */
        const move = (rows, columns) => () => {
            const { selected } = this.grid;
            this.select(selected ? { row: selected.row + rows, column: selected.column + columns } : this.grid);
        };
        const { measures } = this.cells;
        listenToKeys(root, {
            ...{ arrowup: move(-1, 0), arrowdown: move(1, 0), arrowleft: move(0, -1), arrowright: move(0, 1) },
            ...{ "+": () => this.zoom(1 / 2), "=": () => this.zoom(1 / 2), "-": () => this.zoom(2) },
            0: () => this.showAll(),
            l: () => this.switchScale(),
            m: () => setState({ measure: measures[(measures.indexOf(this.grid.measure) + 1) % measures.length].id }),
            escape: () => this.select(undefined),
        });
    }

    /**
     * @param {import("partitur/timeline/gestures.js").Point} start
     * @param {boolean} zooms Or else it pans.
     */
    drag(start, zooms) {
        const { grid } = this;
        /** @type {(end: import("partitur/timeline/gestures.js").Point, isOver: boolean) => void} */
        return (end, isOver) => {
            const [a, b] = [grid.placeOf(start), grid.placeOf(end)];
            if (!zooms)
                return setState({
                    row: Math.round(grid.row + a.row - b.row),
                    column: Math.round(grid.column + a.column - b.column),
                });
            showRubberBand(this.band, start, end, isOver);
            const [row, column] = [Math.min(a.row, b.row), Math.min(a.column, b.column)].map(Math.floor);
            const side = Math.ceil(Math.max(a.row - row, b.row - row, a.column - column, b.column - column));
            if (isOver) setState({ row, column, side }, { isStep: true });
        };
    }

    selectionPanel() {
        if (!this.grid.selected) return undefined;
        const { title, facts } = describePair(this.cells, this.grid.selected);
        const rows = facts.flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]);
        return element("section", { id: "matrix-selection" }, element("h3", {}, title), element("dl", {}, ...rows));
    }

    largestPairs() {
        const { cells, grid } = this;
        const { values, format, isSum } = grid.measure;
        const rows = largestCells(grid).map((cell) => {
            const pair = { row: cells.rows[cell], column: cells.columns[cell] };
            return element(
                "tr",
                { click: () => this.select(pair) },
                element("th", { scope: "row" }, describePair(cells, pair).title),
                element("td", {}, format(values[cell])),
                isSum && element("td", {}, formatPercent(values[cell] / grid.total, grid.inView.length > 200 ? 2 : 1)),
            );
        });
        return element(
            "section",
            { id: "matrix-largest" },
            element("h3", {}, "Largest in view"),
            element("table", {}, ...rows),
        );
    }

    show() {
        const { context, width, height } = prepareCanvas(this.canvas);
        const grid = (this.grid = new Grid(this.cells, width, height));
        const { measure, perTile } = grid;
        drawMatrix(context, grid);
        const scale = element("section", {}, element("h3", {}, measure.title), scaleLegend(grid));
        fill(this.sidebar, this.selectionPanel(), scale, this.largestPairs());
        const parts = [
            `${measure.isSum ? `${measure.format(grid.total)} in ` : ""}${countOf(grid.inView.length, "pair")}`,
        ];
        if (perTile > 1) parts.push(`each dot is the largest of ${perTile} × ${perTile}`);
        this.status.textContent = parts.join(" · ");
        this.measures.value = measure.id;
        this.scale.setAttribute("aria-pressed", String(grid.isLogarithmic));
    }
}

/** @type {import("partitur/shell/view.js").View} */
export const matrixView = {
    id: "matrix",
    title: "Communication",
    isAvailable: () => hasBlock("matrix"),
    prefetch: loadCells,
    async create(root) {
        const matrix = new Matrix(await loadCells(), root);
        return () => matrix.show();
    },
    keys: [
        ["Wheel, + −", "Zoom"],
        ["Drag", "Zoom to a square; once zoomed, pan, or zoom with Shift"],
        ["← → ↑ ↓", "Select a pair"],
        ["M", "Next measure"],
        ["L", "Logarithmic scale"],
        ["0", "All ranks"],
    ],
};
