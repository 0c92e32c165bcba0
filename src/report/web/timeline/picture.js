// The lanes themselves: their colours, the names of calls, and open call stacks.

import { colour } from "partitur/shell/theme.js";
import { COMPUTATION } from "partitur/timeline/activities.js";
import { Columns, NO_BOUNDARY } from "partitur/timeline/columns.js";
import { DIMMED_OPACITY, Raster, shadedColour } from "partitur/timeline/raster.js";
import { LEVEL_HEIGHT, READABLE_HEIGHT } from "partitur/timeline/viewport.js";

/** @import { Row, Viewport } from "partitur/timeline/viewport.js" */

/** @typedef {{left: number, right: number, top: number, height: number, path: number, isFrame: boolean}} Box */

/** All colours of activities are light enough for it, in both themes. */
const TEXT_ON_ACTIVITY = "#0e141d";
const NARROWEST_BOX = 5;
const NARROWEST_TEXT = 26;

/**
 * The part of a row that is coloured, in whole pixels.
 * @param {Row} row
 */
export function barOf({ top, height, lane }) {
    const gap = height < 5 ? 0 : height < READABLE_HEIGHT ? 1 : 2;
    const above = Math.round(top) + (lane.thread === 0 && height >= 24 ? 2 * gap : gap);
    return { top: above, height: Math.round(top + height) - above };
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
            if (showsCritical)
                raster.paintCritical(this.columns, bar.top, bar.height >= 20 ? 3 : Math.min(bar.height, 2));
            if (bar.height >= READABLE_HEIGHT - 2) this.findCalls(bar);
            if (row.levels > 0) this.findFrames(row);
            this.columns.clear();
            laneCount = 0;
        }
        this.image = raster.toCanvas();
    }

    /** @param {{top: number, height: number}} bar */
    findCalls(bar) {
        const { path, boundary, count, isSummary } = this.columns;
        findRuns(
            count,
            (column) => (isSummary[column] ? -1 : path[column]),
            (column) => boundary[column] !== NO_BOUNDARY,
            (left, right, found) => {
                if (right - left >= NARROWEST_BOX)
                    this.boxes.push({ left, right, ...bar, path: found, isFrame: false });
            },
        );
    }

    /** @param {Row} row */
    findFrames(row) {
        const { path, boundary, count, paths } = this.columns;
        const known = new Map([...new Set(path)].map((id) => [id, paths.stack(id).slice(0, row.levels)]));
        const stacks = Array.from(path, (id) => known.get(id) ?? []);
        for (let level = 0; level < row.levels; level++) {
            const top = Math.round(row.top + row.height) + level * LEVEL_HEIGHT + 1;
            findRuns(
                count,
                (column) => stacks[column][level] ?? -1,
                (column) => boundary[column] <= level,
                (left, right, found) =>
                    this.boxes.push({ left, right, top, height: LEVEL_HEIGHT - 1, path: found, isFrame: true }),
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
    drawBox(context, { left, right, top, height, path, isFrame }) {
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
        if (right < this.columns.count) context.fillRect(right - 1, top, 1, height);
        if (right - left < NARROWEST_TEXT) return;
        context.globalAlpha = 1;
        context.fillStyle = highlighted[path] ? TEXT_ON_ACTIVITY : colour("muted");
        context.fillText(fitted(context, paths.name(path), right - left - 8), left + 4, top + height / 2 + 1);
    }
}
