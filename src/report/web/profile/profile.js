// A profile's values. The page holds each metric's own values, without its children and without callees, so that every
// selection is a sum of them.

import { Calls } from "partitur/profile/calls.js";
import { COMBINE, Forest } from "partitur/profile/forest.js";
import { RowReader } from "partitur/profile/rows.js";
import { System } from "partitur/profile/system.js";
import { once, readBytes, readJson } from "partitur/shell/blocks.js";

/**
 * @import { Program } from "partitur/profile/calls.js"
 * @import { SystemDescription } from "partitur/profile/system.js"
 */

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} label
 * @property {string} unit
 * @property {string} description
 * @property {keyof typeof COMBINE} combination
 * @property {boolean} isWaitState
 * @property {number} parent
 * @property {number} cellCount
 *
 * @typedef {{metrics: Metric[], program: Program, system: SystemDescription}} Description
 *
 * @typedef {object} CallSelection
 * @property {Uint8Array} nodes Marks.
 * @property {boolean} withCallees Whether all below a marked node is marked too.
 *
 * @typedef {object} Distribution
 * @property {Float64Array} values By location.
 * @property {boolean} isRounded
 * @property {number} missing The part of the selection, from 0 to 1, whose values by location are not in the page.
 */

export class Profile {
    /**
     * @param {string} prefix Of its blocks.
     * @param {Description} description
     * @param {ArrayBuffer} outline
     * @param {ArrayBuffer} totals See encode_totals in src/report/page/trees.c.
     */
    constructor(prefix, { metrics, program, system }, outline, totals) {
        this.prefix = prefix;
        this.metrics = metrics;
        this.metricForest = new Forest(Int32Array.from(metrics, (metric) => metric.parent));
        this.calls = new Calls(program, outline);
        this.system = new System(system);

        const allCells = totals.byteLength / 12;
        let first = 0;
        this.cells = metrics.map(({ cellCount }) => {
            let node = this.calls.forest.size;
            const nodes = new Uint32Array(totals, 8 * allCells + 4 * first, cellCount).map((step) => (node -= step));
            const cells = { nodes, totals: new Float64Array(totals, 8 * first, cellCount) };
            first += cellCount;
            return cells;
        });

        const { isRepeated } = this.calls;
        /** @type {CallSelection["nodes"]} */
        this.wholeProgram = isRepeated.map((repeated) => repeated ^ 1);
        /** @type {Map<string, Distribution>} By the parts of a metric. These take the longest to add up. */
        this.ofWholeProgram = new Map();

        this.ownTotals = Float64Array.from(this.cells, (cells, metric) => {
            const combine = this.combineOf(metric);
            return cells.totals.reduce((sum, total, i) => (isRepeated[cells.nodes[i]] ? sum : combine(sum, total)), 0);
        });
        this.wholeTotals = this.ownTotals.map((_, metric) =>
            this.partsOf(metric, true).reduce((sum, part) => sum + this.ownTotals[part], 0),
        );
    }

    /**
     * The metric of that unique name, or else the first.
     * @param {string | undefined} name
     */
    findMetric(name) {
        return Math.max(
            this.metrics.findIndex((metric) => metric.name === name),
            0,
        );
    }

    /** @param {number} metric */
    isSum(metric) {
        return this.metrics[metric].combination === "sum";
    }

    /** @param {number} metric */
    combineOf(metric) {
        return COMBINE[this.metrics[metric].combination];
    }

    /**
     * The metrics whose own values make up this one's. An extreme has no parts but itself.
     * @param {number} metric
     * @param {boolean} withChildren
     */
    partsOf(metric, withChildren) {
        const parts = [metric];
        for (const part of parts)
            if (withChildren && this.isSum(part)) parts.push(...this.metricForest.childrenOf(part));
        return parts;
    }

    /**
     * By node, over all locations: without and with its callees.
     * @param {number[]} parts
     * @param {Uint8Array} [ignored] Marks nodes that count as zero.
     */
    valuesByNode(parts, ignored) {
        const own = new Float64Array(this.calls.forest.size);
        for (const part of parts) {
            const { nodes, totals } = this.cells[part];
            for (let i = 0; i < nodes.length; i++) if (!ignored?.[nodes[i]]) own[nodes[i]] += totals[i];
        }
        return { own, whole: this.calls.forest.accumulate(own, this.combineOf(parts[0])) };
    }

    /** @param {number} metric */
    async rowsOf(metric) {
        const block = this.metrics[metric].cellCount
            ? await readBytes(`${this.prefix}/rows/${metric}`)
            : new ArrayBuffer(0);
        return new RowReader(block, this.system.locationCount);
    }

    /** One after the other, so that clicks get their turn. */
    async prefetchRows() {
        await this.valuesByLocation(this.partsOf(0, true), { nodes: this.wholeProgram, withCallees: true });
        for (const metric of this.metrics.keys()) await this.rowsOf(metric);
    }

    /**
     * @param {number[]} parts
     * @param {CallSelection} selection
     * @returns {Promise<Distribution>}
     */
    async valuesByLocation(parts, selection) {
        const cache = selection.nodes === this.wholeProgram ? this.ofWholeProgram : undefined;
        const known = cache?.get(parts.join());
        if (known) return known;
        const readers = await Promise.all(parts.map((part) => this.rowsOf(part)));
        const sum = new RowSum(this.system.locationCount, this.metrics[parts[0]].combination);
        readers.forEach((reader, i) => sum.addMetric(reader, this.cells[parts[i]], selection));
        cache?.set(parts.join(), sum);
        return sum;
    }
}

class RowSum {
    /**
     * @param {number} length
     * @param {Metric["combination"]} combination
     */
    constructor(length, combination) {
        this.values = new Float64Array(length);
        this.combination = combination;
        this.isRounded = false;
        this.magnitude = 0;
        this.leftOut = 0;
    }

    get missing() {
        const share = Math.abs(this.leftOut) / this.magnitude;
        return share > 1e-9 ? share : 0;
    }

    /**
     * @param {RowReader} reader
     * @param {number} total
     */
    addRow(reader, total) {
        const { values } = this;
        const isSum = this.combination === "sum";
        const row = reader.read(total, isSum);
        if (isSum) for (let i = 0; i < row.length; i++) values[i] += row[i];
        else for (let i = 0; i < row.length; i++) values[i] = COMBINE[this.combination](values[i], row[i]);
        this.isRounded ||= reader.isRounded;
    }

    /**
     * @param {RowReader} reader
     * @param {{nodes: Uint32Array, totals: Float64Array}} cells
     * @param {CallSelection} selection
     */
    addMetric(reader, { nodes, totals }, selection) {
        for (let i = 0; i < nodes.length; i++) {
            reader.nextRow();
            if (!selection.nodes[nodes[i]]) continue;
            this.magnitude += Math.abs(totals[i]);
            if (reader.isLeftOut) this.leftOut += totals[i];
            else this.addRow(reader, totals[i]);
        }
        for (let remainder; selection.withCallees && (remainder = reader.nextRemainder());) {
            if (!selection.nodes[remainder.node]) continue;
            this.addRow(reader, remainder.total);
            // Extremes do not add up; all that is known is that the first root's remainder is the last.
            if (this.combination === "sum") this.leftOut -= remainder.total;
            else if (remainder.node === 0) this.leftOut = 0;
        }
    }
}

/** @param {string} prefix */
function loaderOf(prefix) {
    return once(async () => {
        const [description, outline, totals] = await Promise.all([
            readJson(prefix),
            readBytes(`${prefix}/outline`),
            readBytes(`${prefix}/totals`),
        ]);
        return new Profile(prefix, /** @type {Description} */ (description), outline, totals);
    });
}

/** The profile that the findings refer to. */
export const loadMainProfile = loaderOf("main");

/** The run-time profile, where the main one comes from a trace. */
export const loadSummaryProfile = loaderOf("summary");
