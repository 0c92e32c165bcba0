// The part of the matrix that is in view, as the URL says, and where it is on the canvas.
//
// Keys of the state: measure; scale; row, column and side (the part in view); sender and receiver (the selection).

import { getNumber, getText } from "partitur/shell/state.js";
import { clamp } from "partitur/timeline/numbers.js";

/** @import { Cells } from "partitur/matrix/cells.js" */
/** @import { Point } from "partitur/timeline/gestures.js" */

export const MARGIN = { left: 76, top: 56, totals: 64 };
const LARGEST_TILE = 110;
const SMALLEST_TILE = 2;

export class Grid {
    /**
     * @param {Cells} cells
     * @param {number} width Of the canvas.
     * @param {number} height
     */
    constructor(cells, width, height) {
        this.cells = cells;
        this.measure = cells.measures.find(({ id }) => id === getText("measure")) ?? cells.measures[0];
        this.isLogarithmic = getText("scale") === "log";
        this.side = clamp(Math.round(getNumber("side") ?? cells.side), 1, cells.side);
        this.row = clamp(Math.round(getNumber("row") ?? 0), 0, cells.side - this.side);
        this.column = clamp(Math.round(getNumber("column") ?? 0), 0, cells.side - this.side);
        const room = Math.min(width - MARGIN.left, height - MARGIN.top) - MARGIN.totals;
        this.size = clamp(Math.floor(room), 2 * SMALLEST_TILE, this.side * LARGEST_TILE);
        this.left = Math.max(Math.round((width - this.size) / 2), MARGIN.left);
        this.pitch = this.size / this.side;

        /** A tile shows the largest cell of this many rows and columns, so that no single pair gets lost. */
        this.perTile = Math.ceil(SMALLEST_TILE / this.pitch);
        this.tilesPerSide = Math.ceil(this.side / this.perTile);
        this.tiles = new Int32Array(this.tilesPerSide ** 2).fill(-1);
        this.rowTotals = new Float64Array(this.tilesPerSide);
        this.columnTotals = new Float64Array(this.tilesPerSide);
        /** @type {number[]} */
        this.inView = [];
        this.least = Infinity;
        this.most = 0;
        this.total = 0;
        this.collect();
    }

    collect() {
        const { cells, tiles, perTile } = this;
        const { values } = this.measure;
        for (let cell = cells.firstFrom(this.row, 0); cells.rows[cell] < this.row + this.side; cell++) {
            const column = cells.columns[cell] - this.column;
            const value = values[cell];
            if (value === 0 || column < 0 || column >= this.side) continue;
            const [y, x] = [Math.floor((cells.rows[cell] - this.row) / perTile), Math.floor(column / perTile)];
            const tile = y * this.tilesPerSide + x;
            if (tiles[tile] < 0 || value > values[tiles[tile]]) tiles[tile] = cell;
            this.rowTotals[y] += value;
            this.columnTotals[x] += value;
            this.least = Math.min(this.least, value);
            this.most = Math.max(this.most, value);
            this.total += value;
            this.inView.push(cell);
        }
    }

    /**
     * Its place on the scale of colours, from 0 to 1.
     * @param {number} value
     */
    heat(value) {
        const isSpread = this.isLogarithmic && this.most > this.least;
        return isSpread ? Math.log(value / this.least) / Math.log(this.most / this.least) : value / this.most;
    }

    /**
     * In rows and columns, with fractions.
     * @param {Point} point
     */
    placeOf({ x, y }) {
        return { row: this.row + (y - MARGIN.top) / this.pitch, column: this.column + (x - this.left) / this.pitch };
    }

    /**
     * The pair that is shown there.
     * @param {Point} point
     */
    pairAt(point) {
        const { row, column } = this.placeOf(point);
        const [y, x] = [row - this.row, column - this.column];
        if (Math.min(x, y) < 0 || Math.max(x, y) >= this.side) return undefined;
        const cell = this.tiles[Math.floor(y / this.perTile) * this.tilesPerSide + Math.floor(x / this.perTile)];
        if (cell < 0) return { row: Math.floor(row), column: Math.floor(column) };
        return { row: this.cells.rows[cell], column: this.cells.columns[cell] };
    }

    get selected() {
        const [sender, receiver] = [getNumber("sender"), getNumber("receiver")];
        if (sender === undefined || receiver === undefined) return undefined;
        const { group, side } = this.cells;
        const [row, column] = [sender, receiver].map((rank) => clamp(Math.floor(rank / group), 0, side - 1));
        return { row, column };
    }
}
