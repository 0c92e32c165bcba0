// Mouse and keyboard on a canvas, for the timeline and the matrix.

import { hideTooltip } from "partitur/shell/tooltip.js";

/** @typedef {{x: number, y: number}} Point From the canvas's top left corner. */

/**
 * @typedef {object} Gestures
 * @property {(point: Point, event: PointerEvent) => void} hover
 * @property {(point: Point) => void} click
 * @property {(point: Point) => void} [doubleClick]
 * @property {(start: Point, event: PointerEvent) => (point: Point, isOver: boolean) => void} drag Returns what follows
 *     the pointer.
 * @property {(point: Point, factor: number, event: WheelEvent) => void} wheel The factor is above 1 to zoom out.
 */

const LONGEST_CLICK = 4;
const PIXELS_PER_LINE = 30;
const PIXELS_PER_DOUBLING = 220;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Gestures} gestures
 */
export function listenToPointer(canvas, gestures) {
    /** @type {{start: Point, event: PointerEvent, follow?: (point: Point, isOver: boolean) => void} | undefined} */
    let press;
    /** @param {MouseEvent} event */
    const pointOf = ({ clientX, clientY }) => {
        const { left, top } = canvas.getBoundingClientRect();
        return { x: clientX - left, y: clientY - top };
    };
    canvas.addEventListener("pointerdown", (event) => {
        if (event.button !== 0) return;
        press = { start: pointOf(event), event };
        canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
        const point = pointOf(event);
        if (!press) return gestures.hover(point, event);
        if (!press.follow && Math.hypot(point.x - press.start.x, point.y - press.start.y) <= LONGEST_CLICK) return;
        hideTooltip();
        press.follow ??= gestures.drag(press.start, press.event);
        press.follow(point, false);
    });
    canvas.addEventListener("pointerup", (event) => {
        if (press?.follow) press.follow(pointOf(event), true);
        else if (press) gestures.click(press.start);
        press = undefined;
    });
    canvas.addEventListener("pointercancel", () => (press = undefined));
    canvas.addEventListener("pointerleave", hideTooltip);
    canvas.addEventListener("dblclick", (event) => gestures.doubleClick?.(pointOf(event)));
    canvas.addEventListener(
        "wheel",
        (event) => {
            event.preventDefault();
            hideTooltip();
            const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
            gestures.wheel(pointOf(event), 2 ** (pixels / PIXELS_PER_DOUBLING), event);
        },
        { passive: false },
    );
}

/**
 * The keys work wherever the focus is, while `root` is shown and nobody is typing.
 * @param {HTMLElement} root
 * @param {Record<string, () => void>} actions By the key's name in lower case.
 */
export function listenToKeys(root, actions) {
    document.addEventListener("keydown", (event) => {
        const taken =
            event.key === "Enter"
                ? "input, select, dialog, a, button:not([role=tab][aria-selected=true])"
                : "input, select, dialog";
        const isTaken = event.target instanceof Element && event.target.closest(taken);
        const action = actions[event.key.toLowerCase()];
        if (!action || isTaken || root.offsetParent === null || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        hideTooltip();
        action();
    });
}

/**
 * Shows a rectangle that is being dragged out, in a positioned parent of the canvas.
 * @param {HTMLElement} band
 * @param {Point} a
 * @param {Point} b
 * @param {boolean} isOver
 */
export function showRubberBand(band, a, b, isOver) {
    band.hidden = isOver;
    band.style.translate = `${Math.min(a.x, b.x)}px ${Math.min(a.y, b.y)}px`;
    band.style.width = `${Math.abs(a.x - b.x)}px`;
    band.style.height = `${Math.abs(a.y - b.y)}px`;
}
