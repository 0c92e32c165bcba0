// Which items of a tree are expanded, as a short text for the URL. It lists the deepest ones, which imply their
// ancestors, with dots between. A star follows an item whose whole subtree is expanded.

import { NONE } from "partitur/profile/forest.js";

/** @import { Forest } from "partitur/profile/forest.js" */

/**
 * @param {Forest} forest
 * @param {string} text
 */
export function parseExpansion(forest, text) {
    const [open, whole] = [forest.marks(), forest.marks()];
    for (const word of text.split(".")) (word.endsWith("*") ? whole : open)[parseInt(word)] = 1;
    forest.markDescendants(whole);
    return forest.markAncestors(open.map((mark, item) => mark | whole[item]));
}

/**
 * @param {Forest} forest
 * @param {Uint8Array} open Marks below a collapsed item do not count.
 */
export function formatExpansion(forest, open) {
    const { parents, size } = forest;
    const isHidden = forest.markDescendants(open.map((mark) => mark ^ 1));
    const isExpanded = isHidden.map((mark, item) => Number(!mark && forest.childCount(item) > 0));
    const isPartial = forest.markAncestors(isHidden.map((mark, item) => Number(mark && forest.childCount(item) > 0)));
    const isImplied = forest.marks();
    for (let item = 0; item < size; item++)
        if (isExpanded[item] && parents[item] !== NONE) isImplied[parents[item]] = 1;
    const words = [];
    for (let item = 0; item < size; item++) {
        if (!isExpanded[item]) continue;
        if (isPartial[item] && !isImplied[item]) words.push(item);
        else if (!isPartial[item] && (parents[item] === NONE || isPartial[parents[item]])) words.push(`${item}*`);
    }
    return words.join(".");
}
