// What surrounds the lanes: the time axis, their names and the scroll bar.

import { colour } from "partitur/shell/theme.js";
import { roundStep } from "partitur/timeline/numbers.js";
import { barOf, fitted } from "partitur/timeline/picture.js";
import { AXIS_HEIGHT, READABLE_HEIGHT } from "partitur/timeline/viewport.js";

/** @import { Row, Viewport } from "partitur/timeline/viewport.js" */

const TICK_DISTANCE = 90;

/** @type {[number, string][]} */
// prettier-ignore
const UNITS = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]];

/**
 * @param {number} seconds
 * @param {number} step The last digit is for this.
 * @param {number} largest Chooses the unit.
 */
function formatTick(seconds, step, largest) {
    const [size, unit] = UNITS.find(([candidate]) => largest >= 2 * candidate) ?? UNITS[UNITS.length - 1];
    return `${(seconds / size).toFixed(Math.max(0, Math.ceil(-Math.log10(step / size) - 1e-9)))} ${unit}`;
}

/**
 * Far into a run, the ticks count from a round time that stands in the corner.
 * @param {CanvasRenderingContext2D} context
 * @param {Viewport} viewport
 */
export function drawAxis(context, viewport) {
    const { trace, span, width, left } = viewport;
    const [from, to] = [trace.seconds(span.from), trace.seconds(span.to)];
    const step = roundStep(((to - from) * TICK_DISTANCE) / width);
    const baseStep = 10 ** Math.ceil(Math.log10(to - from));
    const base = from > 100 * (to - from) ? Math.floor(from / baseStep + 1e-6) * baseStep : 0;
    context.fillStyle = colour("muted");
    context.textAlign = "left";
    if (base > 0) context.fillText(formatTick(base, baseStep, 2), 10 - left, -AXIS_HEIGHT / 2, left - 14);
    for (let tick = Math.ceil((from - base) / step); base + tick * step <= to; tick++) {
        const x = Math.round(viewport.x(trace.ticks(base + tick * step)));
        const text = `${base > 0 ? "+" : ""}${formatTick(tick * step, step, to - base)}`;
        context.fillRect(x, -AXIS_HEIGHT / 2 - 5, 1, AXIS_HEIGHT / 2 + 4);
        if (x + 5 + context.measureText(text).width < width + 10) context.fillText(text, x + 5, -AXIS_HEIGHT / 2);
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Viewport} viewport
 * @param {Row} row
 */
function drawName(context, viewport, row) {
    const { left, trace } = viewport;
    const { lane } = row;
    const bar = barOf(row);
    const middle = bar.top + bar.height / 2 + 0.5;
    const isFirst = lane.thread === 0 || row === viewport.rows[0];
    context.fillStyle = colour("muted");
    context.fillText(row.levels > 0 ? "▾" : "▸", 8 - left, middle);
    const end = isFirst ? 22 + Math.min(context.measureText(lane.process).width, left - 28) : 22;
    if (trace.hasThreads && left - end > 44) {
        context.textAlign = "right";
        context.fillText(fitted(context, lane.name, left - end - 16), -8, middle);
        context.textAlign = "left";
    }
    context.fillStyle = colour("text");
    if (isFirst) context.fillText(fitted(context, lane.process, left - 28), 22 - left, middle);
}

/**
 * Where lanes are too thin for a name each, round ranks get one.
 * @param {CanvasRenderingContext2D} context
 * @param {Viewport} viewport
 */
function drawSomeNames(context, viewport) {
    const leaders = viewport.rows.filter(({ lane }) => lane.thread === 0);
    const step = Math.max(roundStep((1.6 * READABLE_HEIGHT * leaders.length) / viewport.height), 1);
    for (const { lane, top, height } of leaders) {
        if (lane.rank % step !== 0) continue;
        const middle = top + height / 2;
        context.fillStyle = colour("text");
        context.fillText(fitted(context, lane.process, viewport.left - 32), 22 - viewport.left, Math.max(middle, 7));
        context.fillStyle = colour("muted");
        context.fillRect(-6, Math.floor(middle), 5, 1);
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Viewport} viewport
 */
export function drawNames(context, viewport) {
    const { left, selected, rows, laneHeight, height, width, top, lastTop } = viewport;
    const row = selected && viewport.rowOf(selected.index);
    if (row) {
        const bar = laneHeight >= READABLE_HEIGHT ? barOf(row) : { top: row.top + row.height / 2 - 2, height: 4 };
        context.fillStyle = colour(laneHeight >= READABLE_HEIGHT ? "selection" : "accent");
        context.fillRect(-left, bar.top, laneHeight >= READABLE_HEIGHT ? left - 2 : 16, bar.height);
    }
    context.textAlign = "left";
    if (laneHeight >= READABLE_HEIGHT) for (const each of rows) drawName(context, viewport, each);
    else drawSomeNames(context, viewport);
    if (lastTop > 0) {
        const length = Math.max((height * rows.length) / (lastTop + rows.length), 16);
        context.fillStyle = colour("idle");
        context.beginPath();
        context.roundRect(width + 3, ((height - length) * top) / lastTop, 6, length, 3);
        context.fill();
    }
}
