// Binds the timeline's commands to the mouse and the keyboard.

import { countOf, formatSeconds } from "partitur/shell/format.js";
import { hideTooltip, showTooltip } from "partitur/shell/tooltip.js";
import * as commands from "partitur/timeline/commands.js";
import { listenToKeys, listenToPointer, showRubberBand } from "partitur/timeline/gestures.js";
import { formatSpan, itemUnder } from "partitur/timeline/items.js";
import { AXIS_HEIGHT, surroundings } from "partitur/timeline/viewport.js";

/** @import { Point } from "partitur/timeline/gestures.js" */
/** @import { Timeline } from "partitur/timeline/view.js" */

/** @type {[string, string][]} */
export const KEYS = [
    ["Wheel, + −, W S", "Zoom; over the names, the wheel zooms the lanes"],
    ["Drag, ← →, A D", "Pan"],
    ["Shift + drag", "Zoom to a range; also by dragging on the axis"],
    ["Double click", "Zoom to a call"],
    ["] [", "Taller or thinner lanes"],
    ["↑ ↓, PgUp PgDn", "Select a lane, scroll"],
    [", .", "Select the call before or after"],
    ["Enter", "Open the lane's call stack; also by a click on its name"],
    ["N P", "Next or previous finding"],
    ["M, C", "Messages, critical path"],
    ["0", "Whole run"],
];

/** @param {Timeline} timeline */
function listenToLanes(timeline) {
    /** @param {Point} point */
    const inLanes = ({ x, y }) => ({ x: x - timeline.viewport.left, y: y - AXIS_HEIGHT });
    /** @param {Point} point */
    const itemOf = (point) => itemUnder(timeline.viewport, timeline.messages, inLanes(point).x, inLanes(point).y);
    /** @param {Point} point */
    const namedLane = (point) => (inLanes(point).x < 0 ? timeline.viewport.rowAt(inLanes(point).y)?.lane : undefined);
    listenToPointer(timeline.canvas, {
        hover(point, event) {
            const [item, lane] = [itemOf(point), namedLane(point)];
            timeline.canvas.style.cursor = lane ? "pointer" : point.y < AXIS_HEIGHT ? "col-resize" : "";
            /** @type {[string, string][]} */
            const facts = lane
                ? [
                      ["Node", lane.node],
                      ["Events", lane.endsEarly ? "end early" : ""],
                  ]
                : [];
            if (item) showTooltip(event, item.title, item.facts);
            else if (lane)
                showTooltip(
                    event,
                    timeline.trace.titleOf(lane),
                    facts.filter(([, value]) => value),
                );
            else hideTooltip();
        },
        click(point) {
            const lane = namedLane(point);
            if (lane) commands.toggleStack(timeline.viewport, lane);
            else commands.select(timeline.viewport, itemOf(point), timeline.viewport.timeAt(inLanes(point).x));
        },
        doubleClick(point) {
            const item = itemOf(point);
            if (item) commands.zoomTo(timeline.viewport, surroundings(item.span));
        },
        drag(start, { shiftKey }) {
            const { viewport, canvas, band } = timeline;
            if (inLanes(start).x >= viewport.width)
                return ({ y }) =>
                    commands.pan(viewport, 0, ((y - start.y) * viewport.trace.lanes.length) / viewport.rows.length);
            if (!shiftKey && start.y >= AXIS_HEIGHT)
                return ({ x, y }) => commands.pan(viewport, start.x - x, start.y - y);
            return (end, isOver) => {
                const bottom = canvas.offsetTop + canvas.clientHeight;
                showRubberBand(band, { x: start.x, y: canvas.offsetTop }, { x: end.x, y: bottom }, isOver);
                const [from, to] = [start, end].map((point) => viewport.timeAt(inLanes(point).x)).sort((a, b) => a - b);
                band.textContent = formatSeconds((to - from) / viewport.trace.ticksPerSecond);
                if (isOver && to > from) commands.zoomTo(viewport, { from, to });
            };
        },
        wheel(point, factor, { deltaX, deltaY, shiftKey }) {
            const { viewport } = timeline;
            const { x, y } = inLanes(point);
            if (shiftKey) commands.pan(viewport, 0, deltaY || deltaX);
            else if (Math.abs(deltaX) > Math.abs(deltaY)) commands.pan(viewport, deltaX, 0);
            else if (x < 0) commands.zoomLanes(viewport, factor, viewport.rowAt(y)?.lane.index);
            else commands.zoomTime(viewport, factor, viewport.timeAt(x));
        },
    });
}

/** @param {Timeline} timeline */
function listenToNavigator(timeline) {
    const { navigator, trace, band } = timeline;
    /** @param {Point} point */
    const timeOf = ({ x }) => ((x - timeline.viewport.left) / timeline.viewport.width) * trace.run.to;
    /** @param {Point} point */
    const episodeOf = ({ x, y }) => navigator.episodeAt(timeline.viewport, x - timeline.viewport.left, y);
    /** @param {Point} point */
    const closeUpOf = ({ x, y }) => navigator.closeUpAt(timeline.viewport, x - timeline.viewport.left, y);
    listenToPointer(navigator.canvas, {
        hover(point, event) {
            const [episode, closeUp] = [episodeOf(point), closeUpOf(point)];
            navigator.canvas.style.cursor = episode || closeUp ? "pointer" : "";
            if (episode) showTooltip(event, episode.title, [["Worst instance", formatSpan(trace, episode)]]);
            else if (!closeUp) hideTooltip();
            else
                showTooltip(event, `Full detail of ${countOf(closeUp.rows, "lane")}`, [
                    ["When", formatSpan(trace, closeUp)],
                ]);
        },
        click(point) {
            const { viewport } = timeline;
            const centred = { from: timeOf(point) - viewport.length / 2, to: timeOf(point) + viewport.length / 2 };
            const [episode, closeUp] = [episodeOf(point), closeUpOf(point)];
            if (episode) commands.showEpisode(episode);
            else if (closeUp) commands.zoomTo(viewport, surroundings(closeUp, -0.001), closeUp);
            else commands.zoomTo(viewport, centred);
        },
        doubleClick: () => commands.showAll(timeline.viewport),
        drag(start) {
            const { viewport } = timeline;
            const { from, to } = viewport.span;
            if (viewport.length < trace.run.to / 2 && timeOf(start) >= from && timeOf(start) <= to)
                return (end) => commands.pan(viewport, viewport.x(from + timeOf(end) - timeOf(start)), 0);
            return (end, isOver) => {
                showRubberBand(band, { x: start.x, y: 0 }, { x: end.x, y: navigator.canvas.clientHeight }, isOver);
                band.textContent = "";
                const [first, last] = [start, end].map(timeOf).sort((a, b) => a - b);
                if (isOver && last > first) commands.zoomTo(viewport, { from: first, to: last });
            };
        },
        wheel: (_, factor) => commands.zoomTime(timeline.viewport, factor),
    });
}

/**
 * @param {Timeline} timeline
 * @param {HTMLElement} root
 */
export function listen(timeline, root) {
    listenToLanes(timeline);
    listenToNavigator(timeline);
    const zoomIn = () => commands.zoomTime(timeline.viewport, 1 / 2);
    const zoomOut = () => commands.zoomTime(timeline.viewport, 2);
    const left = () => commands.pan(timeline.viewport, -timeline.viewport.width / 5, 0);
    const right = () => commands.pan(timeline.viewport, timeline.viewport.width / 5, 0);
    listenToKeys(root, {
        ...{ "+": zoomIn, "=": zoomIn, w: zoomIn, "-": zoomOut, s: zoomOut },
        ...{ arrowleft: left, a: left, arrowright: right, d: right },
        arrowup: () => commands.selectNextLane(timeline.viewport, -1),
        arrowdown: () => commands.selectNextLane(timeline.viewport, 1),
        pageup: () => commands.pan(timeline.viewport, 0, -0.9 * timeline.viewport.height),
        pagedown: () => commands.pan(timeline.viewport, 0, 0.9 * timeline.viewport.height),
        "]": () => commands.zoomLanes(timeline.viewport, 1 / 2),
        "[": () => commands.zoomLanes(timeline.viewport, 2),
        ",": () => commands.selectNextPiece(timeline.viewport, -1),
        ".": () => commands.selectNextPiece(timeline.viewport, 1),
        enter: () =>
            commands.toggleStack(timeline.viewport, timeline.viewport.selected ?? timeline.viewport.rows[0].lane),
        n: () => commands.showNextEpisode(timeline.viewport, 1),
        p: () => commands.showNextEpisode(timeline.viewport, -1),
        m: () => commands.toggleLayer("messages"),
        c: () => commands.toggleLayer("critical"),
        0: () => commands.showAll(timeline.viewport),
        escape: () => commands.select(timeline.viewport, undefined, 0),
    });
}
