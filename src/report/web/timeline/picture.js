// The lanes themselves: their colours, the names of calls, and open call stacks.

import { colour } from "partitur/shell/theme.js";
import { COMPUTATION } from "partitur/timeline/activities.js";
import { Columns, NO_BOUNDARY } from "partitur/timeline/columns.js";
import { indexAt } from "partitur/timeline/numbers.js";
import { DIMMED_OPACITY, Raster, shadedColour } from "partitur/timeline/raster.js";
import { LEVEL_HEIGHT, READABLE_HEIGHT } from "partitur/timeline/viewport.js";

/** @import { Row, Viewport } from "partitur/timeline/viewport.js" */

/**
 * A call that is wide enough to be seen by itself.
 * @typedef {object} Box
 * @property {number} left
 * @property {number} right
 * @property {number} top
 * @property {number} height
 * @property {number} path
 * @property {string} text
 * @property {boolean} isFrame In a stack, where it has yet to be coloured.
 * @property {boolean} hasEnd False in a summary, which does not know where calls end.
 */

/** All colours of activities are light enough for it, in both themes. */
export const INK_ON_ACTIVITY = "#0e141d";
const NARROWEST_BOX = 5;
const NARROWEST_TEXT = 34;

/**
 * The part of a row that is coloured, in whole pixels.
 * @param {Row} row
 */
export function barOf({ top, height }) {
    const gap = height < 5 ? 0 : height < READABLE_HEIGHT ? 1 : height < 24 ? 3 : 6;
    const above = Math.round(top) + gap;
    return { top: above, height: Math.round(top + height) - above };
}

/**
 * The critical path runs in the gap above a bar, where there is one.
 * @param {Row} row
 */
export function criticalLineOf(row) {
    const bar = barOf(row);
    const gap = bar.top - Math.round(row.top);
    return gap > 3
        ? { top: bar.top - 4, height: 3 }
        : { top: bar.top - Math.min(gap, 2), height: Math.min(bar.height, 2) };
}

/**
 * Shortens a text that is too wide.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} width
 */
export function fitted(context, text, width) {
    let shown = text;
    for (let length = text.length, measured; length > 0 && (measured = context.measureText(shown).width) > width;) {
        length = Math.min(length - 1, Math.floor((length * width) / measured));
        shown = length > 1 ? `${text.slice(0, length)}…` : "";
    }
    return shown;
}

/**
 * Calls `found` for each run of columns in one call.
 * @param {number} count
 * @param {(column: number) => number} pathAt
 * @param {(column: number) => boolean} isBoundary
 * @param {(left: number, right: number, path: number) => void} found
 */
function findRuns(count, pathAt, isBoundary, found) {
    for (let left = 0, right = 1; left < count; left = right++) {
        const path = pathAt(left);
        while (right < count && pathAt(right) === path && !isBoundary(right)) right++;
        if (path >= 0) found(left, right, path);
    }
}

export class Picture {
    /**
     * @param {Viewport} viewport
     * @param {Uint8Array} highlighted
     * @param {boolean} showsCritical
     */
    constructor(viewport, highlighted, showsCritical) {
        const { trace, span, width, height, rows } = viewport;
        const raster = new Raster(width, height);
        this.viewport = viewport;
        /** Ends with the sums over all lanes in view. */
        this.columns = new Columns(trace.paths, span, width, highlighted);
        /** @type {Box[]} */
        this.boxes = [];
        let laneCount = 0;
        for (const row of rows) {
            this.columns.addLane(row.lane);
            laneCount++;
            const bar = barOf(row);
            // Lanes that are thinner than a pixel share one.
            if (bar.height < 1) continue;
            raster.paint(this.columns, laneCount, bar.top, Math.min(bar.height, height));
            if (showsCritical) raster.paintCritical(this.columns, criticalLineOf(row));
            if (row.height >= READABLE_HEIGHT) this.findCalls(row);
            if (row.levels > 0) this.findFrames(row);
            this.columns.clear();
            laneCount = 0;
        }
        this.image = raster.toCanvas();
    }

    /** @param {Row} row */
    findCalls(row) {
        const { path, boundary, count, isSummary, paths } = this.columns;
        const { stalls } = row.lane;
        findRuns(
            count,
            (column) => (isSummary[column] ? -1 : path[column]),
            (column) => boundary[column] !== NO_BOUNDARY,
            (left, right, found) => {
                if (right - left < NARROWEST_BOX) return;
                const stall = stalls[indexAt(stalls, this.viewport.timeAt(left + Math.min((right - left) / 2, 20)))];
                const text =
                    paths.name(found) +
                    (stall?.path === found ? ` · ${stall.kind.title.replace(/^(MPI|OpenMP|Pthread) /, "")}` : "");
                this.boxes.push({ left, right, ...barOf(row), path: found, text, isFrame: false, hasEnd: true });
            },
        );
    }

    /** @param {Row} row */
    findFrames(row) {
        const { path, boundary, count, isSummary, paths } = this.columns;
        const known = new Map([...new Set(path)].map((id) => [id, paths.stack(paths.shown[id] ?? -1)]));
        const stacks = Array.from(path, (id) => known.get(id) ?? []);
        for (let level = 0; level < row.levels; level++) {
            const top = Math.round(row.top + row.height) + level * LEVEL_HEIGHT + 1;
            findRuns(
                count,
                (column) => stacks[column][level] ?? -1,
                (column) => boundary[column] <= level,
                (left, right, found) => {
                    const box = { left, right, top, height: LEVEL_HEIGHT - 1, path: found, text: paths.name(found) };
                    this.boxes.push({ ...box, isFrame: true, hasEnd: !isSummary[right] });
                },
            );
        }
    }

    /** @param {CanvasRenderingContext2D} context */
    draw(context) {
        const { width, rows, laneHeight } = this.viewport;
        context.fillStyle = colour("hover");
        for (const bar of laneHeight >= 5 ? rows.map(barOf) : []) context.fillRect(0, bar.top, width, bar.height);
        context.imageSmoothingEnabled = false;
        context.drawImage(this.image, 0, 0);
        for (const box of this.boxes) this.drawBox(context, box);
        context.globalAlpha = 1;
    }

    /**
     * @param {CanvasRenderingContext2D} context
     * @param {Box} box
     */
    drawBox(context, { left, right, top, height, path, text, isFrame, hasEnd }) {
        const { paths, highlighted } = this.columns;
        const activity = paths.activity[path];
        if (isFrame) {
            context.globalAlpha = highlighted[path] ? 1 : DIMMED_OPACITY;
            context.fillStyle = shadedColour(activity, activity === COMPUTATION ? paths.shade[path] : 0);
            context.fillRect(left, top, right - left, height);
        }
        if (right - left < NARROWEST_BOX) return;
        context.globalAlpha = 0.55;
        context.fillStyle = colour("surface");
        if (hasEnd && right < this.columns.count) context.fillRect(right - 1, top, 1, height);
        if (right - left < NARROWEST_TEXT) return;
        context.globalAlpha = 1;
        context.fillStyle = highlighted[path] ? INK_ON_ACTIVITY : colour("muted");
        context.fillText(fitted(context, text.replace("!$omp ", ""), right - left - 8), left + 4, top + height / 2 + 1);
    }
}
