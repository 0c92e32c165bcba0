// The source lines that src/report/page/excerpts.c found.

import { hasBlock, once, readJson } from "partitur/shell/blocks.js";

/**
 * @typedef {{first: number, lines: string[]}} Excerpt
 * @typedef {Record<string, Excerpt | undefined>} Excerpts By "FILE:LINE".
 */

export const loadExcerpts = once(
    async () => /** @type {Excerpts} */ (hasBlock("excerpts") ? await readJson("excerpts") : {}),
);

/**
 * @param {Excerpts} excerpts
 * @param {import("partitur/overview/diagnosis.js").Site} site
 */
export function excerptOf(excerpts, { file, line }) {
    return excerpts[`${file}:${line}`];
}
