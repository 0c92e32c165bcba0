// One call path's measurements and its law.

import { prepareCanvas } from "partitur/shell/dom.js";
import { formatCount, formatValue } from "partitur/shell/format.js";
import { colour } from "partitur/shell/theme.js";

/**
 * @import { Model, Models } from "partitur/scaling/scaling.js"
 *
 * @typedef {object} Frame
 * @property {CanvasRenderingContext2D} context
 * @property {(size: number) => number} x
 * @property {(value: number) => number} y
 */

const MARGIN = { left: 68, right: 32, top: 10, bottom: 24 };
const CURVE_STEPS = 48;
const LABEL_GAP = 8;

/** @type {Record<Model["verdict"], string>} */
const COLOURS = { does_not_scale: "wait", no_fit: "other", scales: "accent" };

/**
 * @param {Model} model
 * @param {number} size
 */
function lawAt({ constant, factor, power, logs }, size) {
    return Math.max(constant + factor * size ** power * Math.log2(size) ** logs, 0);
}

/**
 * Round values from 0 to at least `most`.
 * @param {number} most
 */
function valueTicks(most) {
    const unit = 10 ** Math.floor(Math.log10(most / 4));
    const step = unit * ([1, 2, 5].find((multiple) => multiple * unit >= most / 4) ?? 10);
    return Array.from({ length: Math.ceil(most / step) + 1 }, (_, i) => i * step);
}

/**
 * @param {Frame} frame
 * @param {number[]} sizes
 * @param {number[]} ticks
 * @param {string} unit
 */
function drawAxes({ context, x, y }, sizes, ticks, unit) {
    const right = x(sizes[sizes.length - 1]);
    context.textAlign = "right";
    for (const tick of ticks) {
        context.fillStyle = colour("line");
        context.fillRect(MARGIN.left, Math.round(y(tick)), right - MARGIN.left, 1);
        context.fillStyle = colour("muted");
        context.fillText(formatValue(tick, unit, 2), MARGIN.left - LABEL_GAP, y(tick));
    }
    context.textAlign = "center";
    let free = Infinity;
    for (const size of [...sizes].reverse()) {
        const label = size < 1000 ? String(size) : formatCount(size);
        const half = context.measureText(label).width / 2;
        if (x(size) + half > free) continue;
        context.fillText(label, x(size), y(0) + 14);
        free = x(size) - half - LABEL_GAP;
    }
}

/**
 * @param {Frame} frame
 * @param {Model} model
 * @param {number} from
 * @param {number} to
 */
function drawLaw({ context, x, y }, model, from, to) {
    context.beginPath();
    for (let step = 0; step <= CURVE_STEPS; step++) {
        const size = from * (to / from) ** (step / CURVE_STEPS);
        context.lineTo(x(size), y(lawAt(model, size)));
    }
    context.stroke();
}

/**
 * @param {Frame} frame
 * @param {Model} model
 * @param {number[]} sizes
 */
function drawPoints({ context, x, y }, { values, standard_errors: errors }, sizes) {
    context.fillStyle = colour("text");
    values.forEach((value, i) => {
        const top = y(value + errors[i]);
        context.fillRect(x(sizes[i]) - 0.5, top, 1, y(Math.max(value - errors[i], 0)) - top);
        context.beginPath();
        context.arc(x(sizes[i]), y(value), 3, 0, 2 * Math.PI);
        context.fill();
    });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Models} models
 * @param {Model} model
 * @param {boolean} reachesTarget
 */
export function drawPlot(canvas, { sizes: groups, target, unit }, model, reachesTarget) {
    const { context, width, height } = prepareCanvas(canvas);
    const measured = groups.map(({ size }) => size);
    const fits = model.predicted !== null;
    const sizes = reachesTarget && fits ? [...measured, target] : measured;
    const [first, largest, last] = [sizes[0], measured[measured.length - 1], sizes[sizes.length - 1]];
    const highest = [
        ...model.values.map((value, i) => value + model.standard_errors[i]),
        ...(fits ? sizes.map((size) => lawAt(model, size)) : []),
    ];
    const ticks = valueTicks(Math.max(...highest));
    /** @type {Frame} */
    const frame = {
        context,
        x: (size) => MARGIN.left + ((width - MARGIN.left - MARGIN.right) * size) / last,
        y: (value) => MARGIN.top + (height - MARGIN.top - MARGIN.bottom) * (1 - value / ticks[ticks.length - 1]),
    };
    drawAxes(frame, sizes, ticks, unit);
    context.strokeStyle = colour(COLOURS[model.verdict]);
    context.lineWidth = 2;
    if (fits) drawLaw(frame, model, first, largest);
    context.setLineDash([5, 4]);
    if (last > largest) drawLaw(frame, model, largest, last);
    drawPoints(frame, model, measured);
}
