// What the reader can do in the timeline. Each command changes the state, and the view follows.

import { getNumber, getText, setState } from "partitur/shell/state.js";
import { neighbourOf } from "partitur/timeline/items.js";
import { clamp } from "partitur/timeline/numbers.js";
import { READABLE_HEIGHT } from "partitur/timeline/viewport.js";

/** @import { Item } from "partitur/timeline/items.js" */
/** @import { Episode, Lane, Span } from "partitur/timeline/trace.js" */
/** @import { Viewport } from "partitur/timeline/viewport.js" */

const NO_ITEM = { at: null, level: null, message: null };
const NOTHING = { ...NO_ITEM, location: null, finding: null, from: null, to: null, top: null, rows: null };

/**
 * @param {Viewport} viewport
 * @param {Span} span
 * @param {{top?: number, rows?: number}} lanes
 */
export function zoomTo(viewport, span, lanes = {}) {
    setState(viewport.changesFor({ ...lanes, span }), { isStep: true });
}

/**
 * @param {Viewport} viewport
 * @param {number} factor
 * @param {number} [fixed] The time that stays in its place; else the selection's or the middle.
 */
export function zoomTime(viewport, factor, fixed) {
    const { from, to } = viewport.span;
    const selected = viewport.trace.ticks(getNumber("at") ?? NaN);
    const centre = fixed ?? (selected >= from && selected <= to ? selected : (from + to) / 2);
    const possible = viewport.limited({ from: 0, to: viewport.length * factor }).to / viewport.length;
    const span = { from: centre + (from - centre) * possible, to: centre + (to - centre) * possible };
    setState(viewport.changesFor({ span }));
}

/**
 * @param {Viewport} viewport
 * @param {number} factor
 * @param {number} [fixed] The lane that stays in its place.
 */
export function zoomLanes(viewport, factor, fixed = viewport.selected?.index ?? viewport.top + viewport.rowCount / 2) {
    const wanted = (factor > 1 ? Math.ceil : Math.floor)(viewport.rowCount * factor);
    const rows = clamp(wanted, Math.min(4, viewport.rowCount), viewport.trace.lanes.length);
    setState(viewport.changesFor({ rows, top: fixed - ((fixed - viewport.top) * rows) / viewport.rowCount }));
}

/**
 * @param {Viewport} viewport
 * @param {number} x By how many pixels the view moves to the right.
 * @param {number} y The same, downwards.
 */
export function pan(viewport, x, y) {
    const span = { from: viewport.timeAt(x), to: viewport.timeAt(x + viewport.width) };
    setState(viewport.changesFor({ span, top: clamp(viewport.top + y / viewport.laneHeight, 0, viewport.lastTop) }));
}

/** @param {Viewport} viewport */
export function showAll(viewport) {
    const { from, to } = viewport.changesFor({ span: viewport.trace.run });
    setState({ ...NOTHING, from, to }, { isStep: true });
}

/** @param {Episode} [episode] Without one, the view that the page opens with. */
export function showEpisode(episode) {
    setState({ ...NOTHING, stacks: null, finding: episode?.finding }, { isStep: true });
}

/**
 * @param {Viewport} viewport
 * @param {-1 | 1} direction
 */
export function showNextEpisode({ trace: { episodes }, episode }, direction) {
    const index = episode ? episodes.indexOf(episode) + direction : Math.min(direction, 0);
    if (episodes.length > 0) showEpisode(episodes.at(index % episodes.length));
}

/**
 * @param {Viewport} viewport
 * @param {Item | undefined} item
 * @param {number} time
 */
export function select(viewport, item, time) {
    const { trace } = viewport;
    setState({
        ...viewport.changesFor({}),
        finding: null,
        location: item?.lane.location,
        at: item && trace.seconds(time),
        level: item?.level,
        message: item?.message && trace.messages.indexOf(item.message),
    });
}

/**
 * Scrolls as far as needed to show it.
 * @param {Viewport} viewport
 * @param {-1 | 1} direction
 */
export function selectNextLane(viewport, direction) {
    const { trace, selected, rows } = viewport;
    const index = clamp(selected ? selected.index + direction : Math.ceil(viewport.top), 0, trace.lanes.length - 1);
    const top = clamp(viewport.top, Math.min(index - rows.length + 2, viewport.lastTop), index);
    setState({ ...viewport.changesFor({ top }), location: trace.lanes[index].location, level: null, message: null });
}

/**
 * @param {Viewport} viewport
 * @param {-1 | 1} direction
 */
export function selectNextPiece(viewport, direction) {
    const { trace, span, length, selected: lane = viewport.rows[0].lane } = viewport;
    const time = neighbourOf(trace, lane, trace.ticks(getNumber("at") ?? NaN) || span.from + length / 2, direction);
    const wanted = time < span.from || time > span.to ? { from: time - length / 2, to: time + length / 2 } : span;
    setState({
        ...viewport.changesFor({ span: wanted }),
        ...NO_ITEM,
        location: lane.location,
        at: trace.seconds(time),
    });
}

/**
 * Makes room for the stack, and brings lanes that are too thin to read close.
 * @param {Viewport} viewport
 * @param {Lane} lane
 */
export function toggleStack(viewport, lane) {
    const stacks = new Set(viewport.stacks);
    if (!stacks.delete(lane.index)) stacks.add(lane.index);
    const rows = Math.min(Math.floor(viewport.height / READABLE_HEIGHT), viewport.rowCount);
    const top = Math.max(viewport.top, lane.index - Math.floor(rows / 4));
    const changes = viewport.changesFor(stacks.has(lane.index) ? { rows, top } : {});
    setState({ ...changes, stacks: [...stacks].join(), location: lane.location, level: null, message: null });
}

/** @param {"messages" | "critical"} layer */
export function isShown(layer) {
    return getText(layer) !== "off";
}

/** @param {"messages" | "critical"} layer */
export function toggleLayer(layer) {
    setState({ [layer]: isShown(layer) ? "off" : null });
}
