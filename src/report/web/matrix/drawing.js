// Draws the matrix, its axes, and the sums of its rows and columns.

import { MARGIN } from "partitur/matrix/grid.js";
import { colour, heatChannels } from "partitur/shell/theme.js";
import { roundStep } from "partitur/timeline/numbers.js";

/** @import { Grid } from "partitur/matrix/grid.js" */

/** The palest colour would look like a pair without a value. */
export const LEAST_HEAT = 0.15;
const HEAT_LEVELS = 256;
const PITCH_FOR_LINES = 7;
const PITCH_FOR_VALUES = 52;
const LABEL_DISTANCE = 34;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Grid} grid
 */
function drawTiles(context, grid) {
    const { tiles, tilesPerSide, pitch, measure } = grid;
    const palette = Array.from({ length: HEAT_LEVELS }, (_, level) => [
        ...heatChannels(LEAST_HEAT + ((1 - LEAST_HEAT) * level) / (HEAT_LEVELS - 1)),
        255,
    ]);
    /** @param {number} cell */
    const channelsOf = (cell) => palette[Math.round(grid.heat(measure.values[cell]) * (HEAT_LEVELS - 1))];
    const image = new ImageData(tilesPerSide, tilesPerSide);
    tiles.forEach((cell, tile) => cell >= 0 && image.data.set(channelsOf(cell), 4 * tile));
    const canvas = new OffscreenCanvas(tilesPerSide, tilesPerSide);
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    context.fillStyle = colour("background");
    context.fillRect(0, 0, grid.size, grid.size);
    context.imageSmoothingEnabled = false;
    const used = grid.side / grid.perTile;
    context.drawImage(canvas, 0, 0, used, used, 0, 0, grid.size, grid.size);

    context.fillStyle = colour("surface");
    for (let line = 1; pitch >= PITCH_FOR_LINES && line < grid.side; line++) {
        context.fillRect(Math.round(line * pitch) - 1, 0, 1, grid.size);
        context.fillRect(0, Math.round(line * pitch) - 1, grid.size, 1);
    }
    context.textAlign = "center";
    for (const cell of pitch >= PITCH_FOR_VALUES ? grid.inView : []) {
        const [red, green, blue] = channelsOf(cell);
        const [x, y] = [grid.cells.columns[cell] - grid.column + 0.5, grid.cells.rows[cell] - grid.row + 0.5];
        context.fillStyle = 0.3 * red + 0.59 * green + 0.11 * blue > 130 ? "#0e141d" : "#ffffff";
        context.fillText(measure.format(measure.values[cell]), x * pitch, y * pitch, pitch - 4);
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Grid} grid
 */
function drawAxes(context, { cells, row, column, side, pitch, size, measure }) {
    const step = Math.max(roundStep(LABEL_DISTANCE / pitch), 1);
    context.fillStyle = colour("muted");
    for (let offset = 0; offset < side; offset++) {
        const at = (offset + 0.5) * pitch;
        context.textAlign = "center";
        if ((column + offset) % step === 0) context.fillText(String((column + offset) * cells.group), at, -11);
        context.textAlign = "right";
        if ((row + offset) % step === 0) context.fillText(String((row + offset) * cells.group), -7, at);
    }
    context.fillStyle = colour("text");
    context.textAlign = "center";
    context.fillText(measure.axes[1], size / 2, -34);
    context.save();
    context.rotate(-Math.PI / 2);
    context.fillText(measure.axes[0], -size / 2, 20 - MARGIN.left);
    context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Grid} grid
 */
function drawTotals(context, { rowTotals, columnTotals, pitch, perTile, size, side }) {
    const [rowScale, columnScale] = [rowTotals, columnTotals].map((sums) => (MARGIN.totals - 20) / Math.max(...sums));
    const gap = pitch >= PITCH_FOR_LINES ? Math.max(1, pitch - 24) / 2 : 0;
    context.fillStyle = colour("idle");
    rowTotals.forEach((total, tile) => {
        const [start, end] = [tile, tile + 1].map((edge) => Math.round(Math.min(edge * perTile, side) * pitch));
        context.fillRect(size + 6, start + gap, total * rowScale, end - start - 2 * gap);
        context.fillRect(start + gap, size + 6, end - start - 2 * gap, columnTotals[tile] * columnScale);
    });
    context.fillStyle = colour("muted");
    context.textAlign = "left";
    context.fillText("Sum", size + 6, -11);
    context.textAlign = "right";
    context.fillText("Sum", -7, size + 16);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Grid} grid
 */
export function drawMatrix(context, grid) {
    const { selected, pitch } = grid;
    context.translate(grid.left, MARGIN.top);
    drawTiles(context, grid);
    drawAxes(context, grid);
    if (grid.measure.isSum && grid.total > 0) drawTotals(context, grid);
    if (!selected) return;
    const [x, y] = [selected.column - grid.column, selected.row - grid.row];
    if (Math.min(x, y) < 0 || Math.max(x, y) >= grid.side) return;
    const size = Math.max(pitch, 8);
    for (const [name, lineWidth] of /** @type {const} */ ([
        ["surface", 4],
        ["text", 2],
    ])) {
        context.strokeStyle = colour(name);
        context.lineWidth = lineWidth;
        context.strokeRect((x + 0.5) * pitch - size / 2, (y + 0.5) * pitch - size / 2, size, size);
    }
}
