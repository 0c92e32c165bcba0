// Finds what is at a place in the timeline, and puts it in words.

import { formatBytes, formatPercent, formatSeconds } from "partitur/shell/format.js";
import { ACTIVITIES, COMPUTATION, MPI, WAITING } from "partitur/timeline/activities.js";
import { clamp, firstWhere, indexAt } from "partitur/timeline/numbers.js";
import { lineOf } from "partitur/timeline/overlays.js";
import { CloseUp, sourceAt } from "partitur/timeline/sources.js";
import { TAG_OF_GET, TAG_OF_PUT } from "partitur/timeline/trace.js";
import { LEVEL_HEIGHT } from "partitur/timeline/viewport.js";

/** @import { Band } from "partitur/timeline/sources.js" */
/** @import { Lane, Message, Span, Stall, Trace } from "partitur/timeline/trace.js" */
/** @import { Viewport } from "partitur/timeline/viewport.js" */

/**
 * @typedef {object} Item
 * @property {string} title
 * @property {[label: string, value: string][]} facts
 * @property {Lane} lane
 * @property {Span} span
 * @property {number} [path]
 * @property {number} [level] In an open call stack.
 * @property {string} [metric] A wait's unique name.
 * @property {Lane} [causer]
 * @property {Message} [message]
 */

const CALLERS_SHOWN = 7;
const MESSAGE_REACH = 3;
const DIGITS = 4;

/**
 * @param {Trace} trace
 * @param {number} ticks
 */
export function formatTicks(trace, ticks) {
    return formatSeconds(ticks / trace.ticksPerSecond, DIGITS);
}

/**
 * With enough digits to tell the two ends apart.
 * @param {Trace} trace
 * @param {Span} span
 */
export function formatSpan(trace, { from, to }) {
    const decimals = clamp(Math.ceil(2 - Math.log10((to - from) / trace.ticksPerSecond)), 3, 9);
    return `${trace.seconds(from).toFixed(decimals)} s to ${trace.seconds(to).toFixed(decimals)} s`;
}

/**
 * @param {Trace} trace
 * @param {number} path
 * @returns {[string, string][]}
 */
function pathFacts({ paths }, path) {
    if (path < 0) return [];
    const names = paths.stack(path).map((id) => paths.name(id));
    if (names.length > CALLERS_SHOWN) names.splice(1, names.length - CALLERS_SHOWN + 1, "…");
    const { file, line } = paths.regions[paths.region[path]];
    const source = `${file.slice(file.lastIndexOf("/") + 1)}:${line}`;
    return [
        ["Call path", names.join(" › ")],
        ...(line > 0 ? [/** @type {[string, string]} */ (["Source", source])] : []),
    ];
}

/**
 * @param {Trace} trace
 * @param {Lane} lane
 * @param {Stall} stall
 * @returns {Item}
 */
export function stallItem(trace, lane, stall) {
    const causer = stall.causer >= 0 ? trace.lanes[stall.causer] : undefined;
    /** @type {[string, string][]} */
    const facts = [[causer ? "Waits" : "Takes", formatTicks(trace, stall.duration)]];
    if (causer) facts.push(["For", trace.titleOf(causer)]);
    facts.push(["On", trace.titleOf(lane)], ["When", formatSpan(trace, stall)], ...pathFacts(trace, stall.path));
    return { title: stall.kind.title, facts, lane, span: stall, path: stall.path, metric: stall.kind.metric, causer };
}

/**
 * The visit to `path` that has a step, with its callees.
 * @param {Trace} trace
 * @param {CloseUp} closeUp
 * @param {number} step
 * @param {number} path
 * @returns {Item}
 */
function callItem(trace, { lane, paths, times }, step, path) {
    let [first, end, own] = [step, step, 0];
    while (first > 0 && trace.paths.isWithin(paths[first - 1], path)) first--;
    for (end = first; end < paths.length && trace.paths.isWithin(paths[end], path); end++)
        if (paths[end] === path) own += times[end + 1] - times[end];
    const span = { from: times[first], to: times[end] };
    const isCut =
        !trace.isComplete && ((first === 0 && span.from > 0) || (end === paths.length && span.to < trace.run.to));
    const atLeast = isCut ? "at least " : "";
    /** @type {[string, string][]} */
    const facts = [["Takes", atLeast + formatTicks(trace, span.to - span.from)]];
    if (own < span.to - span.from) facts.push(["Without callees", atLeast + formatTicks(trace, own)]);
    facts.push(["On", trace.titleOf(lane)], ["When", formatSpan(trace, span)], ...pathFacts(trace, path));
    return { title: trace.paths.name(path), facts, lane, span, path };
}

/**
 * @param {Trace} trace
 * @param {Lane} lane
 * @param {ReturnType<Band["binAt"]>} bin
 * @returns {Item}
 */
function binItem(trace, lane, bin) {
    /** @type {[string, string][]} */
    const facts = [];
    bin.fractions.forEach((fraction, activity) => {
        const most =
            activity === WAITING
                ? trace.stallKinds[bin.stallKind]?.title
                : activity === COMPUTATION && trace.paths.name(bin.work);
        if (fraction > 0)
            facts.push([
                ACTIVITIES[activity].title,
                formatPercent(fraction, 0) + (most ? `, most of all ${most}` : ""),
            ]);
    });
    if (bin.critical > 0) facts.push(["Critical path", formatPercent(bin.critical, 0)]);
    const others = bin.fractions.reduce((sum, fraction) => sum + fraction, -bin.fractions[COMPUTATION]);
    const path = others > bin.fractions[COMPUTATION] ? bin.other : bin.work;
    facts.push(["On", trace.titleOf(lane)], ["When", formatSpan(trace, bin)]);
    if (path >= 0) facts.push(["Largest", pathFacts(trace, path)[0][1]]);
    return { title: `Summary of ${formatTicks(trace, bin.to - bin.from)}`, facts, lane, span: bin, path };
}

/**
 * @param {Trace} trace
 * @param {Message} message
 * @returns {Item}
 */
export function messageItem(trace, message) {
    const access = message.tag === TAG_OF_PUT ? "Put" : message.tag === TAG_OF_GET ? "Get" : undefined;
    const [sender, receiver] = [trace.lanes[message.sender], trace.lanes[message.receiver]];
    /** @type {[string, string][]} */
    const facts = [
        ["From", trace.titleOf(sender)],
        ["To", trace.titleOf(receiver)],
        ["Size", formatBytes(message.bytes, DIGITS)],
    ];
    if (!access)
        facts.push(["Tag", String(message.tag)], ["Until received", formatTicks(trace, message.to - message.from)]);
    facts.push(["When", formatSpan(trace, message)]);
    return { title: access ?? "Message", facts, lane: receiver, span: message, message };
}

/**
 * @param {Trace} trace
 * @param {Lane} lane
 * @param {number} time
 * @param {number} [level] In the call stack; else the innermost.
 * @returns {Item | undefined}
 */
export function itemAt(trace, lane, time, level) {
    const source = sourceAt(lane, time);
    const stall = level === undefined ? lane.stalls[indexAt(lane.stalls, time)] : undefined;
    if (!(source instanceof CloseUp))
        return stall ? stallItem(trace, lane, stall) : source && binItem(trace, lane, source.binAt(time));
    const step = source.stepAt(time);
    const path = level === undefined ? source.paths[step] : (trace.paths.stack(source.paths[step])[level] ?? -1);
    if (path < 0) return undefined;
    const isStalled = stall && (!stall.kind.isPolling || trace.paths.activity[path] === MPI);
    const item = isStalled ? stallItem(trace, lane, stall) : { ...callItem(trace, source, step, path), level };
    if (indexAt(lane.critical, time) >= 0) item.facts.push(["Critical path", "passes through here"]);
    return item;
}

/**
 * @param {Viewport} viewport
 * @param {Message} message
 * @param {number} x
 * @param {number} y
 */
function distanceTo(viewport, message, x, y) {
    const { x0, y0, x1, y1 } = lineOf(viewport, message);
    const along = clamp(((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2) || 0, 0, 1);
    return Math.hypot(x0 + along * (x1 - x0) - x, y0 + along * (y1 - y0) - y);
}

/**
 * @param {Viewport} viewport
 * @param {Message[]} messages Those that are drawn.
 * @param {number} x
 * @param {number} y
 * @returns {Item | undefined}
 */
export function itemUnder(viewport, messages, x, y) {
    const row = viewport.rowAt(y);
    if (!row || x < 0 || x >= viewport.width) return undefined;
    let [nearest, reach] = [/** @type {Message | undefined} */ (undefined), MESSAGE_REACH];
    for (const message of messages) {
        const distance = distanceTo(viewport, message, x, y);
        if (distance < reach) [nearest, reach] = [message, distance];
    }
    if (nearest) return messageItem(viewport.trace, nearest);
    const level = Math.floor((y - row.top - row.height) / LEVEL_HEIGHT);
    return itemAt(viewport.trace, row.lane, viewport.timeAt(x), level >= 0 ? level : undefined);
}

/**
 * A time within the piece of a lane that comes before or after that at `time`.
 * @param {Trace} trace
 * @param {Lane} lane
 * @param {number} time
 * @param {-1 | 1} direction
 */
export function neighbourOf(trace, lane, time, direction) {
    /** @param {number} at */
    const pieceAt = (at) => {
        const source = sourceAt(lane, at);
        if (!(source instanceof CloseUp)) return source?.binAt(at);
        const step = source.stepAt(at);
        const [from, to] = [source.times[step], source.times[step + 1]];
        const next = firstWhere(lane.stalls.length, (index) => lane.stalls[index].to > at);
        const edges = lane.stalls.slice(Math.max(next - 1, 0), next + 1).flatMap((stall) => [stall.from, stall.to]);
        return {
            from: Math.max(from, ...edges.filter((edge) => edge <= at)),
            to: Math.min(to, ...edges.filter((edge) => edge > at)),
        };
    };
    const piece = pieceAt(time);
    const next = piece && pieceAt(clamp(direction > 0 ? piece.to + 0.5 : piece.from - 0.5, 0, trace.run.to - 0.5));
    return next ? (next.from + next.to) / 2 : time;
}
