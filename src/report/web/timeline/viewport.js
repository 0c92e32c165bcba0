// Which times and lanes are in view, as the URL says, and where they are on the canvas.
//
// Keys of the state: from and to; top (the first lane) and rows (how many fill the height); stacks (the lanes whose
// call stacks are open); location and at (the selection); finding (shows its worst instance, unless the others differ).

import { getNumber, getText } from "partitur/shell/state.js";
import { clamp, firstWhere } from "partitur/timeline/numbers.js";
import { MOST_LEVELS } from "partitur/timeline/paths.js";

/** @import { Changes } from "partitur/shell/state.js" */
/** @import { Episode, Lane, Span, Trace } from "partitur/timeline/trace.js" */

/** @typedef {{lane: Lane, top: number, height: number, levels: number}} Row The stack's levels come below `height`. */

export const AXIS_HEIGHT = 26;
export const LEVEL_HEIGHT = 18;
export const READABLE_HEIGHT = 14;
const MOST_LANE_HEIGHT = 72;
const HEIGHT_ABOVE_STACK = 30;
const RIGHT_MARGIN = 12;

/** @param {Lane} lane */
function levelsOf(lane) {
    return Math.min(lane.depth + 1, MOST_LEVELS);
}

/**
 * With as much around it as gives it a context.
 * @param {Span} span
 * @param {number} margin On each side, as a fraction of its length.
 */
export function surroundings({ from, to }, margin = 0.5) {
    return { from: from - (to - from) * margin, to: to + (to - from) * margin };
}

/**
 * The longest wait in an episode.
 * @param {Trace} trace
 * @param {Episode} episode
 */
export function waitOf(trace, episode) {
    const waits = trace.laneOf(episode.location)?.stalls ?? [];
    const within = waits.filter(({ from, to, causer }) => causer >= 0 && to > episode.from && from < episode.to);
    return within.sort((a, b) => b.duration - a.duration).at(0);
}

export class Viewport {
    /**
     * @param {Trace} trace
     * @param {number} width Of the canvas.
     * @param {number} height
     */
    constructor(trace, width, height) {
        this.trace = trace;
        this.left = trace.hasThreads ? 176 : 104;
        this.width = Math.max(Math.floor(width) - this.left - RIGHT_MARGIN, 1);
        this.height = Math.max(Math.floor(height) - AXIS_HEIGHT, 1);
        this.episode = trace.episodes.find(({ finding }) => finding === getNumber("finding"));
        this.selected = trace.laneOf(getNumber("location") ?? this.episode?.location);
        this.span = this.limited(this.wantedSpan());
        this.stacks = new Set(this.wantedStacks());
        const { top, rows } = this.wantedLanes();
        this.rowCount = clamp(rows, 1, trace.lanes.length);
        const stackHeight = trace.lanes.reduce((sum, lane) => sum + this.levels(lane) * LEVEL_HEIGHT, 0);
        const fitting = Math.max(
            (this.height - stackHeight) / this.rowCount,
            Math.min(this.height / this.rowCount, HEIGHT_ABOVE_STACK),
        );
        this.laneHeight = Math.min(fitting, MOST_LANE_HEIGHT);
        this.lastTop = this.findLastTop();
        this.top = clamp(top, 0, this.lastTop);
        this.rows = this.layOut();
    }

    wantedSpan() {
        const { trace, episode } = this;
        const [from, to] = [getNumber("from"), getNumber("to")];
        if (from === undefined && to === undefined) return episode ? surroundings(episode) : trace.home;
        return {
            from: from === undefined ? 0 : trace.ticks(from),
            to: to === undefined ? trace.run.to : trace.ticks(to),
        };
    }

    /** Room to spare is filled with stacks: those of all lanes, or that of the lane which an episode waits for. */
    wantedStacks() {
        const { trace, episode } = this;
        const chosen = getText("stacks");
        if (chosen !== undefined) return chosen.split(",").filter(Boolean).map(Number);
        const room = (this.height - trace.lanes.length * HEIGHT_ABOVE_STACK) / LEVEL_HEIGHT;
        const causer = episode && waitOf(trace, episode)?.causer;
        const choices = room > 0 ? [trace.lanes, causer === undefined ? [] : [trace.lanes[causer]]] : [];
        const fitting = choices.find((lanes) => lanes.reduce((sum, lane) => sum + levelsOf(lane), 0) <= room);
        return fitting?.map(({ index }) => index);
    }

    /** An episode is shown with the lane that was waited for, and in lanes that are tall enough to read if it can be. */
    wantedLanes() {
        const count = this.trace.lanes.length;
        const own = this.episode && this.trace.laneOf(this.episode.location)?.index;
        if (!this.episode || own === undefined || getNumber("rows") !== undefined)
            return { top: getNumber("top") ?? 0, rows: getNumber("rows") ?? count };
        const causer = waitOf(this.trace, this.episode)?.causer ?? own;
        const rows = Math.max(Math.floor(this.height / LEVEL_HEIGHT), Math.round(1.2 * Math.abs(own - causer)));
        return { top: Math.round((own + causer - rows) / 2), rows };
    }

    /**
     * Moves a span into the run, and keeps it long enough for the clock and for the digits of a number.
     * @param {Span} span
     */
    limited({ from, to }) {
        const { run, ticksPerSecond } = this.trace;
        const shortest = Math.max(8, Math.max(2e-8, 1e-13 * this.trace.seconds(run.to)) * ticksPerSecond);
        const length = Math.min(Math.max(to - from, shortest), run.to);
        const start = clamp((from + to - length) / 2, 0, run.to - length);
        return { from: start, to: start + length };
    }

    /** @param {Lane} lane */
    levels(lane) {
        return this.stacks.has(lane.index) ? levelsOf(lane) : 0;
    }

    /** The `top` with which the last lane ends at the bottom. */
    findLastTop() {
        let room = this.height + 0.5;
        for (const lane of [...this.trace.lanes].reverse()) {
            const height = this.laneHeight + this.levels(lane) * LEVEL_HEIGHT;
            if (height > room) return lane.index + 1 - room / height;
            room -= height;
        }
        return 0;
    }

    layOut() {
        /** @type {Row[]} */
        const rows = [];
        const lanes = this.trace.lanes.slice(Math.floor(this.top));
        let top = -(this.top % 1) * (this.laneHeight + this.levels(lanes[0]) * LEVEL_HEIGHT);
        for (const lane of lanes) {
            if (top >= this.height) break;
            const levels = this.levels(lane);
            rows.push({ lane, top, height: this.laneHeight, levels });
            top += this.laneHeight + levels * LEVEL_HEIGHT;
        }
        return rows;
    }

    get length() {
        return this.span.to - this.span.from;
    }

    // Places count from the top left corner of the lanes.

    /** @param {number} time */
    x(time) {
        return ((time - this.span.from) / this.length) * this.width;
    }

    /** @param {number} x */
    timeAt(x) {
        return this.span.from + (x / this.width) * this.length;
    }

    /** @param {number} index Of a lane. */
    rowOf(index) {
        return /** @type {Row | undefined} */ (this.rows[index - this.rows[0].lane.index]);
    }

    /** @param {number} index Of a lane, which may be out of view. */
    middleOf(index) {
        const row = this.rowOf(index) ?? this.rows[index < this.top ? 0 : this.rows.length - 1];
        const below = index > row.lane.index ? row.levels * LEVEL_HEIGHT : 0;
        return row.top + below + (index - row.lane.index + 0.5) * this.laneHeight;
    }

    /** @param {number} y */
    rowAt(y) {
        const row = this.rows[firstWhere(this.rows.length, (index) => this.rows[index].top > y) - 1];
        return y >= 0 && row && y < row.top + row.height + row.levels * LEVEL_HEIGHT ? row : undefined;
    }

    /**
     * As short as tells it from the times that are a fraction of a pixel away.
     * @param {number} time
     * @param {number} length Of the span in view.
     */
    inUrl(time, length = this.length) {
        const decimals = clamp(Math.ceil(5 - Math.log10(length / this.trace.ticksPerSecond)), 0, 15);
        return Number(this.trace.seconds(time).toFixed(decimals));
    }

    /**
     * The changes of the state that show something else, and leave the rest as it is.
     * @param {{span?: Span, top?: number, rows?: number}} wanted
     * @returns {Changes}
     */
    changesFor({ span = this.span, top = this.top, rows = this.rowCount }) {
        const { from, to } = this.limited(span);
        const count = this.trace.lanes.length;
        return {
            from: this.inUrl(from, to - from),
            to: this.inUrl(to, to - from),
            ...(this.episode && { stacks: [...this.stacks].join() }),
            top: top > 0 ? Number(top.toFixed(2)) : null,
            rows: rows < count || this.episode ? Math.round(clamp(rows, 1, count)) : null,
        };
    }
}
