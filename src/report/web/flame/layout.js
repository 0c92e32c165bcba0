// Where the frames of a flame graph lie. Callees are below their caller, the largest first.

import { NONE } from "partitur/profile/forest.js";

/**
 * @import { Forest } from "partitur/profile/forest.js"
 * @typedef {{node: number, left: number, width: number}} Frame In fractions of the whole width.
 */

const NARROWEST_FRAME = 1 / 3000;

/**
 * The frames of each depth, from left to right. The callers of `zoomed` span the whole width.
 * @param {Forest} forest
 * @param {Float64Array} whole By node, with callees.
 * @param {number} zoomed Or NONE.
 */
export function layOut(forest, whole, zoomed) {
    /** @type {Frame[][]} */
    const levels = [];
    for (let node = zoomed; node !== NONE; node = forest.parents[node]) levels.push([{ node, left: 0, width: 1 }]);
    levels.reverse();
    let callers = [{ node: zoomed, left: 0, width: 1 }];
    for (;;) {
        /** @type {Frame[]} */
        const level = [];
        for (const caller of callers) addCallees(level, forest, whole, caller);
        if (level.length === 0) return levels;
        levels.push(level);
        callers = level;
    }
}

/**
 * @param {Frame[]} level
 * @param {Forest} forest
 * @param {Float64Array} whole
 * @param {Frame} caller
 */
function addCallees(level, forest, whole, caller) {
    const callees = forest.childrenOf(caller.node);
    // Counters can make callees larger than their caller.
    let sum = 0;
    for (const node of callees) sum += Math.max(whole[node], 0);
    const scale = caller.width / Math.max(sum, caller.node === NONE ? 0 : whole[caller.node]);
    const shown = [];
    for (const node of callees) if (whole[node] * scale >= NARROWEST_FRAME) shown.push(node);
    if (shown.length > 1) shown.sort((a, b) => whole[b] - whole[a]);
    let { left } = caller;
    for (const node of shown) {
        level.push({ node, left, width: whole[node] * scale });
        left += whole[node] * scale;
    }
}
