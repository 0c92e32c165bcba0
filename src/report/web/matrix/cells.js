// Loads the matrix that src/report/page/timeline/matrix.c writes: the pairs of ranks that have a value, row by row.

import { once, readBytes } from "partitur/shell/blocks.js";
import { formatBytes, formatCount, formatSeconds } from "partitur/shell/format.js";
import { NumberReader, firstWhere } from "partitur/timeline/numbers.js";

/**
 * @typedef {object} Measure
 * @property {string} id
 * @property {string} title
 * @property {Float64Array} values By cell.
 * @property {(value: number) => string} format
 * @property {boolean} isSum Its values add up.
 * @property {[row: string, column: string]} axes
 */

/** @type {[string, string]} */
const SENDER_AND_RECEIVER = ["Sender", "Receiver"];

export class Cells {
    /** @param {NumberReader} reader */
    constructor(reader) {
        const ticksPerSecond = reader.number();
        this.rankCount = reader.number();
        /** How many ranks share a row. */
        this.group = reader.number();
        this.side = Math.ceil(this.rankCount / this.group);
        this.count = reader.number();
        const next = () => new Float64Array(this.count).map(() => reader.number());
        const nextSeconds = () => next().map((ticks) => ticks / ticksPerSecond);
        let place = 0;
        this.places = next().map((distance) => (place += distance));
        this.rows = Int32Array.from(this.places, (at) => at / this.side);
        this.columns = Int32Array.from(this.places, (at) => at % this.side);
        const [messages, bytes] = [next(), next()];
        const sizes = bytes.map((sum, cell) => sum / (messages[cell] || 1));
        const common = { isSum: true, axes: SENDER_AND_RECEIVER, format: formatSeconds };
        /** @type {Measure[]} */
        const measures = [
            { ...common, id: "bytes", title: "Bytes", values: bytes, format: formatBytes },
            { ...common, id: "messages", title: "Messages", values: messages, format: formatCount },
            { ...common, id: "size", title: "Mean message size", values: sizes, format: formatBytes, isSum: false },
            { ...common, id: "late-sender", title: "Late Sender", values: nextSeconds() },
            { ...common, id: "late-receiver", title: "Late Receiver", values: nextSeconds() },
            {
                ...common,
                id: "waiting",
                title: "All waiting in MPI",
                values: nextSeconds(),
                axes: ["Late rank", "Waiting rank"],
            },
        ];
        this.measures = measures.filter(({ values }) => values.some((value) => value > 0));
    }

    /**
     * The first cell at or after a place.
     * @param {number} row
     * @param {number} column
     */
    firstFrom(row, column) {
        return firstWhere(this.count, (cell) => this.places[cell] >= row * this.side + column);
    }

    /**
     * Gives -1 if the pair has none.
     * @param {number} row
     * @param {number} column
     */
    find(row, column) {
        const cell = this.firstFrom(row, column);
        return this.rows[cell] === row && this.columns[cell] === column ? cell : -1;
    }

    /**
     * Such as "3" or "8–15".
     * @param {number} index Of a row or column.
     */
    ranksOf(index) {
        const [first, last] = [index * this.group, Math.min((index + 1) * this.group, this.rankCount) - 1];
        return first === last ? String(first) : `${first}–${last}`;
    }
}

export const loadCells = once(async () => new Cells(new NumberReader(await readBytes("matrix"))));
