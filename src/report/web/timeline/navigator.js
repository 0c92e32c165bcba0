// The strip above the lanes: the whole run summed over all of them, the part in view, and the worst instances.

import { element, prepareCanvas } from "partitur/shell/dom.js";
import { colour, isDark } from "partitur/shell/theme.js";
import { Columns } from "partitur/timeline/columns.js";
import { Raster } from "partitur/timeline/raster.js";
import { CloseUp } from "partitur/timeline/sources.js";

/** @import { Span, Trace } from "partitur/timeline/trace.js" */
/** @import { Viewport } from "partitur/timeline/viewport.js" */

const TOP = 20;
const STRIP_HEIGHT = 36;
const STRIP_COLUMNS = 800;
const BADGE_RADIUS = 8;

/**
 * Each with the neighbouring lanes that share it; those with the most lanes first.
 * @param {Trace} trace
 */
function groupCloseUps(trace) {
    /** @type {(Span & {top: number, rows: number})[]} */
    const groups = [];
    /** @type {Map<string, (typeof groups)[0]>} */
    const latest = new Map();
    for (const { sources, index } of trace.lanes)
        for (const { from, to } of sources.filter((source) => source instanceof CloseUp)) {
            let group = latest.get(`${from} ${to}`);
            if (!group || group.top + group.rows < index) {
                groups.push((group = { from, to, top: index, rows: 0 }));
                latest.set(`${from} ${to}`, group);
            }
            group.rows++;
        }
    return groups.sort((a, b) => b.rows - a.rows);
}

export class Navigator {
    /** @param {Trace} trace */
    constructor(trace) {
        this.trace = trace;
        this.canvas = element("canvas", { id: "navigator", role: "img", "aria-label": "The whole run" });
        this.sums = new Columns(trace.paths, trace.run, STRIP_COLUMNS, trace.paths.isInFocus);
        for (const lane of trace.lanes) this.sums.addLane(lane);
        this.painted = this.paint();
        this.closeUps = trace.isComplete ? [] : groupCloseUps(trace);
    }

    paint() {
        const raster = new Raster(STRIP_COLUMNS, STRIP_HEIGHT);
        raster.paint(this.sums, this.trace.lanes.length, 0, STRIP_HEIGHT);
        return { isDark: isDark(), image: raster.toCanvas() };
    }

    /**
     * The badges of the episodes, moved apart where they would overlap.
     * @param {Viewport} viewport
     */
    badges({ width }) {
        const badges = this.trace.episodes
            .map((episode) => ({ episode, at: (((episode.from + episode.to) / 2) * width) / this.trace.run.to }))
            .map((badge) => ({ ...badge, x: badge.at }))
            .sort((a, b) => a.at - b.at);
        const distance = 2 * BADGE_RADIUS + 1;
        badges.forEach((badge, i) => (badge.x = Math.max(badge.x, i > 0 ? badges[i - 1].x + distance : 0)));
        badges
            .reverse()
            .forEach((badge, i) => (badge.x = Math.min(badge.x, i > 0 ? badges[i - 1].x - distance : width)));
        return badges;
    }

    /**
     * @param {Viewport} viewport
     * @param {number} x
     * @param {number} y
     */
    episodeAt(viewport, x, y) {
        return y < TOP
            ? this.badges(viewport).find((badge) => Math.abs(badge.x - x) <= BADGE_RADIUS)?.episode
            : undefined;
    }

    /**
     * @param {Viewport} viewport
     * @param {number} x
     * @param {number} y
     */
    closeUpAt({ width }, x, y) {
        const scale = width / this.trace.run.to;
        if (y < TOP + STRIP_HEIGHT) return undefined;
        return this.closeUps.find(({ from, to }) => x >= from * scale - BADGE_RADIUS && x <= to * scale + BADGE_RADIUS);
    }

    /** @param {Viewport} viewport */
    draw(viewport) {
        const { context } = prepareCanvas(this.canvas);
        const { left, width, span } = viewport;
        const scale = width / this.trace.run.to;
        context.fillStyle = colour("muted");
        context.fillText("Whole run", 10, TOP + STRIP_HEIGHT / 2);
        if (this.closeUps.length > 0) context.fillText("Full detail", 10, TOP + STRIP_HEIGHT + 7);
        context.translate(left, TOP);
        context.fillStyle = colour("hover");
        context.fillRect(0, 0, width, STRIP_HEIGHT);
        if (this.painted.isDark !== isDark()) this.painted = this.paint();
        context.drawImage(this.painted.image, 0, 0, width, STRIP_HEIGHT);

        context.fillStyle = colour("accent");
        for (const { from, to, rows } of this.closeUps) {
            const height = rows === this.trace.lanes.length ? 6 : 1;
            context.fillRect(
                from * scale - 2,
                STRIP_HEIGHT + 7 - Math.ceil(height / 2),
                (to - from) * scale + 4,
                height,
            );
        }

        const [start, end] = [span.from * scale, span.to * scale];
        context.globalAlpha = 0.55;
        context.fillStyle = colour("surface");
        context.fillRect(0, 0, start, STRIP_HEIGHT);
        context.fillRect(end, 0, width - end, STRIP_HEIGHT);
        context.globalAlpha = 1;
        context.strokeStyle = colour("text");
        context.lineWidth = 1.5;
        if (end - start < width) context.strokeRect(start - 0.5, 0, end - start + 1, STRIP_HEIGHT);
        this.drawBadges(context, viewport);
    }

    /**
     * @param {CanvasRenderingContext2D} context
     * @param {Viewport} viewport
     */
    drawBadges(context, viewport) {
        context.textAlign = "center";
        context.font = `bold ${context.font.replace("12px", "11px")}`;
        context.lineWidth = 1;
        for (const { episode, at, x } of this.badges(viewport)) {
            context.strokeStyle = context.fillStyle = colour(episode === viewport.episode ? "accent" : "muted");
            context.beginPath();
            context.moveTo(x, -TOP / 2);
            context.lineTo(at, 0);
            context.lineTo(at, 4);
            context.stroke();
            context.beginPath();
            context.arc(x, -TOP / 2 - 1, BADGE_RADIUS, 0, 2 * Math.PI);
            context.fill();
            context.fillStyle = colour("surface");
            context.fillText(String(episode.finding + 1), x, -TOP / 2);
        }
    }
}
