// What is drawn across the lanes: messages, the critical path, and the selection.

import { colour, isDark } from "partitur/shell/theme.js";
import { clamp, firstWhere } from "partitur/timeline/numbers.js";
import { INK_ON_ACTIVITY, barOf, criticalLineOf } from "partitur/timeline/picture.js";
import { LEVEL_HEIGHT, READABLE_HEIGHT } from "partitur/timeline/viewport.js";

/** @import { Item } from "partitur/timeline/items.js" */
/** @import { Message } from "partitur/timeline/trace.js" */
/** @import { Viewport } from "partitur/timeline/viewport.js" */

/** Closer lines would hide what is below them. */
const PIXELS_PER_LINE = 8;
const AREA_PER_MESSAGE = 500;

/**
 * The messages with an end in view, and those of them that can be told apart: all, or else the selected lane's, or none.
 * @param {Viewport} viewport
 */
export function chooseMessages({ trace, span, rows, width, laneHeight, selected }) {
    const [first, last] = [rows[0].lane.index, rows[rows.length - 1].lane.index];
    /** @type {(lane: number, time: number) => boolean} */
    const isInView = (lane, time) => lane >= first && lane <= last && time >= span.from && time <= span.to;
    const inView = trace.messages.filter(
        ({ from, to, sender, receiver }) => isInView(sender, from) || isInView(receiver, to),
    );
    const crossings = inView.reduce(
        (sum, { sender, receiver }) => sum + Math.min(Math.abs(sender - receiver), rows.length),
        0,
    );
    const fits =
        crossings <= (rows.length * width) / PIXELS_PER_LINE &&
        inView.length <= (rows.length * laneHeight * width) / AREA_PER_MESSAGE;
    if (fits) return { count: inView.length, shown: inView };
    const own = inView.filter(({ sender, receiver }) => sender === selected?.index || receiver === selected?.index);
    return { count: inView.length, shown: own.length <= width / 4 ? own : [] };
}

/**
 * Its ends, cut to the width of the view, since a canvas is slow or wrong with huge coordinates.
 * @param {Viewport} viewport
 * @param {Message} message
 */
export function lineOf(viewport, { from, to, sender, receiver }) {
    const [left, right] = [viewport.x(from), viewport.x(to)];
    const [start, end] = [viewport.middleOf(sender), viewport.middleOf(receiver)];
    const [x0, x1] = [left, right].map((x) => clamp(x, -20, viewport.width + 20));
    const slope = left === right ? 0 : (end - start) / (right - left);
    return { x0, y0: start + (x0 - left) * slope, x1, y1: end + (x1 - right) * slope };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Viewport} viewport
 * @param {Message[]} messages
 * @param {number} headSize
 */
function drawArrows(context, viewport, messages, headSize) {
    for (const message of messages) {
        const { x0, y0, x1, y1 } = lineOf(viewport, message);
        context.beginPath();
        context.moveTo(x0, y0);
        context.lineTo(x1, y1);
        context.stroke();
        if (headSize === 0) continue;
        const angle = Math.atan2(y1 - y0, x1 - x0);
        context.beginPath();
        context.moveTo(x1, y1);
        for (const side of [-0.4, 0.4])
            context.lineTo(x1 - headSize * Math.cos(angle + side), y1 - headSize * Math.sin(angle + side));
        context.fill();
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Viewport} viewport
 * @param {Message[]} messages
 */
export function drawMessages(context, viewport, messages) {
    const opacity = clamp(8 / Math.sqrt(messages.length), 0.3, 0.85);
    // Work is light in both themes, but in the dark one idle time and the gaps are not.
    if (isDark()) {
        context.strokeStyle = colour("muted");
        context.lineWidth = 2;
        context.globalAlpha = opacity / 2;
        drawArrows(context, viewport, messages, 0);
    }
    context.strokeStyle = context.fillStyle = INK_ON_ACTIVITY;
    context.lineWidth = 1;
    context.globalAlpha = opacity;
    drawArrows(context, viewport, messages, viewport.laneHeight >= READABLE_HEIGHT ? 7 : 0);
    context.globalAlpha = 1;
}

/**
 * The picture has the critical path within each lane. These are its hops between them.
 * @param {CanvasRenderingContext2D} context
 * @param {Viewport} viewport
 */
export function drawCriticalHops(context, viewport) {
    const { criticalPath: spans } = viewport.trace;
    const first = Math.max(firstWhere(spans.length, (index) => spans[index].from >= viewport.span.from) - 1, 0);
    const end = firstWhere(spans.length, (index) => spans[index].from > viewport.span.to);
    if (end - first > viewport.width / 4) return;
    const wide = spans
        .slice(first, end)
        .filter(({ from, to }) => viewport.x(to) - viewport.x(from) >= PIXELS_PER_LINE / 2);
    /** @param {number} lane */
    const heightOf = (lane) => {
        const row = viewport.rowOf(lane);
        return row ? criticalLineOf(row).top + 1 : viewport.middleOf(lane);
    };
    context.strokeStyle = colour("text");
    context.lineWidth = viewport.laneHeight >= READABLE_HEIGHT ? 2 : 1;
    context.beginPath();
    for (let index = 1; index < wide.length; index++) {
        const x = Math.round(viewport.x(wide[index].from));
        // What lies between is too fine to follow, or outside the close-ups.
        if (x - viewport.x(wide[index - 1].to) > 2 * PIXELS_PER_LINE) continue;
        context.moveTo(x, heightOf(wide[index - 1].lane));
        context.lineTo(x, heightOf(wide[index].lane));
    }
    context.stroke();
}

/**
 * Outlines an item. A wait also gets a line from the lane that ended it.
 * @param {CanvasRenderingContext2D} context
 * @param {Viewport} viewport
 * @param {Item} item
 */
export function drawSelection(context, viewport, { span, lane, level, message, causer }) {
    const row = viewport.rowOf(lane.index);
    const [left, right] = [span.from, span.to].map((time) => clamp(viewport.x(time), -5, viewport.width + 5));
    for (const [name, lineWidth] of /** @type {const} */ ([
        ["surface", 4],
        ["text", 2],
    ])) {
        context.strokeStyle = context.fillStyle = colour(name);
        context.lineWidth = lineWidth;
        if (message) {
            drawArrows(context, viewport, [message], 10);
        } else if (row) {
            const frame = { top: row.top + row.height + (level ?? 0) * LEVEL_HEIGHT, height: LEVEL_HEIGHT };
            const { top, height } = level === undefined ? barOf(row) : frame;
            context.strokeRect(left, top - 1, Math.max(right - left, 1), Math.max(height, 1) + 2);
        }
        if (causer) {
            context.setLineDash(name === "text" ? [4, 3] : []);
            drawArrows(
                context,
                viewport,
                [{ from: span.to, to: span.to, sender: causer.index, receiver: lane.index, bytes: 0, tag: 0 }],
                0,
            );
            context.setLineDash([]);
            context.beginPath();
            context.arc(right, viewport.middleOf(causer.index), lineWidth + 2, 0, 2 * Math.PI);
            context.fill();
        }
    }
}
