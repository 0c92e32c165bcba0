// A value for each location: as bars, or as colours on a grid.

import { element, fill, prepareCanvas } from "partitur/shell/dom.js";
import { formatValue } from "partitur/shell/format.js";
import { colour, heatColour } from "partitur/shell/theme.js";
import { hideTooltip, showTooltip } from "partitur/shell/tooltip.js";
import { processGrid, topologyGrid } from "partitur/trees/grids.js";
import { Choice } from "partitur/trees/pane.js";

/**
 * @import { System } from "partitur/profile/system.js"
 * @import { Grid } from "partitur/trees/grids.js"
 *
 * @typedef {object} Series
 * @property {Float64Array} values By location.
 * @property {string} unit
 * @property {string} mark Goes before a value.
 * @property {Uint8Array} chosen By location.
 * @property {boolean} isKnown
 * @property {number | undefined} exactMean Known even where the values are not.
 *
 * @typedef {{least: number, mean: number, most: number}} Range
 * @typedef {(x: number, y: number) => {location: number, coordinates?: string} | undefined} Locate
 */

const LARGEST_CELL = 48;
const MARKER_HEIGHT = 5;

export class DistributionChart {
    /**
     * @param {System} system
     * @param {(location: number) => void} select
     */
    constructor(system, select) {
        this.system = system;
        /** @type {Map<string, Grid>} */
        this.grids = new Map();
        /** @type {Series | undefined} */
        this.series = undefined;
        /** @type {Locate} */
        this.locate = () => undefined;
        this.shape = new Choice("chart", "Chart", [
            ["bars", "By location"],
            ["sorted", "Sorted"],
            ["processes", "Processes × threads"],
            ...system.topologies.map(
                ({ name }, i) => /** @type {[string, string]} */ ([String(i), name || `Topology ${i + 1}`]),
            ),
        ]);
        this.canvas = element("canvas", { role: "img", "aria-label": "The values of the system tree, by location" });
        this.canvas.addEventListener("pointermove", (event) => this.explain(event));
        this.canvas.addEventListener("pointerleave", hideTooltip);
        this.canvas.addEventListener("click", ({ offsetX, offsetY }) => {
            const found = this.locate(offsetX, offsetY);
            if (found) select(found.location);
        });
        this.legend = element("div", { class: "legend" });
        this.statistics = element("dl", { class: "statistics" });
        const header = element("header", {}, element("h3", {}, "Distribution"), this.shape.element);
        this.element = element("div", { class: "distribution" }, header, this.canvas, this.legend, this.statistics);
    }

    /** @param {number} value */
    format(value) {
        return this.series?.isKnown
            ? this.series.mark + formatValue(value, this.series.unit, this.series.mark ? 3 : 4)
            : "?";
    }

    /** @param {Series} series */
    show(series) {
        this.series = series;
        const { values } = series;
        const range = {
            least: values.reduce((least, value) => Math.min(least, value), Infinity),
            mean: values.reduce((sum, value) => sum + value, 0) / values.length,
            most: values.reduce((most, value) => Math.max(most, value), -Infinity),
        };
        const facts = Object.entries({
            Minimum: this.format(range.least),
            Mean:
                series.exactMean === undefined
                    ? this.format(range.mean)
                    : formatValue(series.exactMean, series.unit, 4),
            Maximum: this.format(range.most),
        });
        fill(
            this.statistics,
            ...facts.map(([label, text]) => element("div", {}, element("dt", {}, label), element("dd", {}, text))),
        );
        const shape = this.shape.read();
        this.locate =
            shape === "bars" || shape === "sorted"
                ? this.drawBars(series, range, shape === "sorted")
                : this.drawGrid(series, range, this.gridOf(shape));
    }

    /** @param {string} shape */
    gridOf(shape) {
        const grid =
            this.grids.get(shape) ??
            (shape === "processes" ? processGrid(this.system) : topologyGrid(this.system.topologies[Number(shape)]));
        this.grids.set(shape, grid);
        return grid;
    }

    /**
     * Where several locations share a pixel, the pale bar is their maximum and the full one their minimum.
     * @param {Series} series
     * @param {Range} range
     * @param {boolean} isSorted
     * @returns {Locate}
     */
    drawBars({ values, chosen }, { least, mean, most }, isSorted) {
        const { context, width, height } = prepareCanvas(this.canvas);
        const { forest, firstLocation } = this.system;
        const processOf = (/** @type {number} */ location) => forest.parents[firstLocation + location];
        const order = [...values.keys()].sort(
            isSorted ? (a, b) => values[b] - values[a] : (a, b) => processOf(a) - processOf(b),
        );
        const count = Math.min(order.length, Math.floor(width));
        const step = width / count;
        const gap = step >= 5 ? Math.max(step * 0.15, step - 2 * LARGEST_CELL, 1) : 0;
        const [bottom, top] = [Math.min(least, 0), Math.max(most, 0) * 1.04];
        const y = (/** @type {number} */ value) =>
            (height - MARKER_HEIGHT - 1) * (1 - (value - bottom) / (top - bottom || 1));
        const tallest = Array.from({ length: count }, (_, bar) => {
            const members = order.slice(
                Math.floor((bar * order.length) / count),
                Math.floor(((bar + 1) * order.length) / count),
            );
            members.sort((a, b) => Math.abs(values[b]) - Math.abs(values[a]));
            const [left, right] = [Math.round(bar * step + gap / 2), Math.round((bar + 1) * step - gap / 2)];
            const isChosen = members.some((location) => chosen[location]);
            context.fillStyle = colour(isChosen ? "mpi" : "bar");
            if (isChosen)
                context.fillRect(
                    Math.min(left, right - 2),
                    height - MARKER_HEIGHT + 1,
                    Math.max(right - left, 4),
                    MARKER_HEIGHT,
                );
            for (const [location, alpha] of [
                [members[0], 0.4],
                [members[members.length - 1], 1],
            ]) {
                context.globalAlpha = alpha;
                context.fillRect(left, y(0), right - left, y(values[location]) - y(0));
            }
            return members[0];
        });
        context.fillStyle = colour("muted");
        context.fillRect(0, Math.round(y(0)), width, 1);
        context.fillStyle = colour("text");
        for (let x = 0; x < width && mean !== 0; x += 8) context.fillRect(x, Math.round(y(mean)), 4, 1);
        const words = [
            isSorted ? "→ largest first" : "→ location",
            "- - mean",
            count < order.length && "pale: the range within a pixel",
        ];
        fill(this.legend, ...words.map((word) => word && element("span", {}, word)));
        return (x) => ({ location: tallest[Math.max(Math.min(Math.floor(x / step), count - 1), 0)] });
    }

    /**
     * @param {Series} series
     * @param {Range} range
     * @param {Grid} grid
     * @returns {Locate}
     */
    drawGrid({ values, chosen }, { least, most }, { columns, rows, cells, axes }) {
        const { context, width, height } = prepareCanvas(this.canvas);
        const [cellWidth, cellHeight] = [
            Math.min(width / columns, LARGEST_CELL),
            Math.min(height / rows, LARGEST_CELL),
        ];
        const [left, top] = [(width - cellWidth * columns) / 2, (height - cellHeight * rows) / 2];
        const gap = Math.min(cellWidth, cellHeight) >= 6 ? 1 : 0;
        /** @type {(cell: Grid["cells"][0]) => [number, number, number, number]} */
        const boxOf = ({ column, row }) => {
            const [x, y] = [Math.round(left + column * cellWidth), Math.round(top + row * cellHeight)];
            const [right, bottom] = [
                Math.round(left + (column + 1) * cellWidth),
                Math.round(top + (row + 1) * cellHeight),
            ];
            return [x, y, Math.max(right - x - gap, 1), Math.max(bottom - y - gap, 1)];
        };
        const shades = Array.from({ length: 65 }, (_, i) => heatColour(i / 64));
        // The largest come last, so that they show where cells share a pixel.
        const order = cells.slice().sort((a, b) => values[a.location] - values[b.location]);
        for (const cell of order) {
            context.fillStyle =
                shades[
                    most > least ? Math.round((64 * (values[cell.location] - least)) / (most - least)) : most ? 32 : 0
                ];
            context.fillRect(...boxOf(cell));
        }
        context.strokeStyle = colour("wait");
        context.lineWidth = 2;
        if (chosen.includes(0)) for (const cell of cells) if (chosen[cell.location]) context.strokeRect(...boxOf(cell));
        const scale = element(
            "span",
            {},
            `${this.format(least)} `,
            element("span", { class: "heat-scale" }),
            ` ${this.format(most)}`,
        );
        fill(this.legend, element("span", {}, axes), scale);
        return (x, y) => {
            const [column, row] = [Math.floor((x - left) / cellWidth), Math.floor((y - top) / cellHeight)];
            return order.findLast((cell) => cell.column === column && cell.row === row);
        };
    }

    /** @param {PointerEvent} event */
    explain(event) {
        const found = this.locate(event.offsetX, event.offsetY);
        if (!found || !this.series) return hideTooltip();
        /** @type {[string, string][]} */
        const facts = [["Value", this.format(this.series.values[found.location])]];
        if (found.coordinates) facts.push(["Coordinates", found.coordinates]);
        return showTooltip(event, this.system.locationName(found.location), facts);
    }
}
