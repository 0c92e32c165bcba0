// What is known of a lane's time: bands of summary, and close-ups with every call. Times are ticks since the start.

import { ACTIVITY_COUNT, COMPUTATION, MPI, WAITING } from "partitur/timeline/activities.js";
import { firstWhere } from "partitur/timeline/numbers.js";

/** @import { Columns } from "partitur/timeline/columns.js" */
/** @import { NumberReader } from "partitur/timeline/numbers.js" */
/** @import { Lane, Span } from "partitur/timeline/trace.js" */

const WHOLE_BIN = 100;
const CRITICAL = ACTIVITY_COUNT;
const SHARES_PER_BIN = ACTIVITY_COUNT + 1;
const BESIDES_COMPUTATION = (1 << ACTIVITY_COUNT) - 1 - (1 << COMPUTATION);

/** A summary in bins of equal width, as src/report/page/timeline/summary.c writes it. */
export class Band {
    /** @param {NumberReader} reader */
    constructor(reader) {
        this.from = reader.number();
        this.resolution = reader.number();
        const count = reader.number();
        this.to = this.from + count * this.resolution;
        this.shares = new Uint8Array(count * SHARES_PER_BIN);
        /** For each bin: the largest call path of computation, and that of all else. */
        this.paths = new Int32Array(2 * count).fill(-1);
        /** For each bin: the largest kind of waiting. */
        this.stallKinds = new Uint8Array(count);
        for (let bin = 0; bin < count; bin++) {
            const present = reader.byte();
            for (let i = 0; i < SHARES_PER_BIN; i++)
                if (present & (1 << i)) this.shares[bin * SHARES_PER_BIN + i] = reader.byte();
            if (present & (1 << COMPUTATION)) this.paths[2 * bin] = reader.optional();
            if (present & BESIDES_COMPUTATION) this.paths[2 * bin + 1] = reader.optional();
            if (present & (1 << WAITING)) this.stallKinds[bin] = reader.number();
        }
    }

    /** @param {number} time */
    binAt(time) {
        const bin = Math.floor((time - this.from) / this.resolution);
        const shares = Array.from(this.shares.subarray(bin * SHARES_PER_BIN, (bin + 1) * SHARES_PER_BIN));
        const from = this.from + bin * this.resolution;
        const [work, other, stallKind] = [this.paths[2 * bin], this.paths[2 * bin + 1], this.stallKinds[bin]];
        const fractions = shares.map((share) => share / WHOLE_BIN);
        return { from, to: from + this.resolution, critical: fractions.pop() ?? 0, fractions, work, other, stallKind };
    }

    /**
     * @param {Columns} columns
     * @param {Span} span
     */
    addTo(columns, span) {
        const { shares, paths, resolution } = this;
        columns.markAsSummary(span);
        for (let bin = Math.floor((span.from - this.from) / resolution); ; bin++) {
            const from = Math.max(this.from + bin * resolution, span.from);
            const to = Math.min(this.from + (bin + 1) * resolution, span.to);
            if (from >= span.to) return;
            for (let activity = 0; activity < ACTIVITY_COUNT; activity++) {
                const share = shares[bin * SHARES_PER_BIN + activity];
                const path = paths[2 * bin + (activity === COMPUTATION ? 0 : 1)];
                if (share > 0) columns.add(from, to, activity, path, share / WHOLE_BIN);
            }
            const critical = shares[bin * SHARES_PER_BIN + CRITICAL];
            if (critical > 0) columns.addCritical(from, to, critical / WHOLE_BIN);
        }
    }
}

/** Every change of the innermost call path, as src/report/page/timeline/close_ups.c writes it. */
export class CloseUp {
    /**
     * @param {NumberReader} reader
     * @param {Lane} lane
     */
    constructor(reader, lane) {
        this.lane = lane;
        this.from = reader.number();
        this.to = this.from + reader.number();
        this.resolution = 0;
        const count = reader.number();
        /** With one more for the end. */
        this.times = new Float64Array(count + 1);
        this.paths = new Int32Array(count);
        for (let step = 0, time = this.from; step < count; step++) this.times[step] = time += reader.number();
        this.times[count] = this.to;
        for (let step = 0; step < count; step++) this.paths[step] = reader.optional();
    }

    /** @param {number} time */
    stepAt(time) {
        return firstWhere(this.paths.length, (step) => this.times[step] > time) - 1;
    }

    /**
     * @param {Columns} columns
     * @param {Span} span
     */
    addTo(columns, span) {
        const { times, paths } = this;
        const { stalls, critical } = this.lane;
        const activities = columns.paths.activity;
        let next = firstWhere(stalls.length, (index) => stalls[index].to > span.from);
        for (let step = this.stepAt(span.from); step < paths.length && times[step] < span.to; step++) {
            const path = paths[step];
            const to = Math.min(times[step + 1], span.to);
            let from = Math.max(times[step], span.from);
            if (from === times[step]) columns.addBoundary(from, path);
            while (path >= 0 && from < to) {
                while (next < stalls.length && stalls[next].to <= from) next++;
                const stall = next < stalls.length ? stalls[next] : undefined;
                const isStalled = stall !== undefined && stall.from <= from;
                const end = stall ? Math.min(isStalled ? stall.to : stall.from, to) : to;
                const counts = isStalled && (!stall.kind.isPolling || activities[path] === MPI);
                columns.add(from, end, counts ? stall.kind.activity : activities[path], path, 1);
                from = end;
            }
        }
        for (let i = firstWhere(critical.length, (index) => critical[index].to > span.from); i < critical.length; i++) {
            if (critical[i].from >= span.to) break;
            columns.addCritical(Math.max(critical[i].from, span.from), Math.min(critical[i].to, span.to), 1);
        }
    }
}

/**
 * Divides a span among a lane's sources. Each part gets the coarsest that is fine enough, or else the finest. A
 * close-up that fills much of the span is always used.
 * @param {Lane} lane
 * @param {Span} span
 * @param {number} resolution
 */
export function chooseSources(lane, span, resolution) {
    /** @type {(Span & {source?: Band | CloseUp})[]} */
    let parts = [{ from: span.from, to: span.to }];
    for (const source of lane.sources)
        parts = parts.flatMap((part) => {
            const [from, to] = [Math.max(part.from, source.from), Math.min(part.to, source.to)];
            const isProminent = source.resolution === 0 && to - from > (span.to - span.from) / 8;
            if (from >= to || (part.source && part.source.resolution <= resolution && !isProminent)) return [part];
            return [
                { ...part, to: from },
                { from, to, source },
                { ...part, from: to },
            ].filter((p) => p.from < p.to);
        });
    return parts;
}

/**
 * The finest that there is.
 * @param {Lane} lane
 * @param {number} time
 */
export function sourceAt(lane, time) {
    return lane.sources.findLast(({ from, to }) => from <= time && time < to);
}
