// The diagnosis, which docs/report.md describes, and how its sites are written.

import { once, readJson } from "partitur/shell/blocks.js";
import { element } from "partitur/shell/dom.js";
import { linkTo } from "partitur/shell/state.js";

/**
 * @typedef {object} Site
 * @property {string | null} metric
 * @property {number} seconds
 * @property {string[]} call_path
 * @property {number} path
 * @property {string | null} file
 * @property {number | null} line
 * @property {[first: number, last: number][]} ranks
 * @property {number} location
 *
 * @typedef {object} Finding
 * @property {string} title
 * @property {number} seconds
 * @property {number} share
 * @property {Site[]} sites
 * @property {Site | null} cause
 * @property {Site[] | null} contributors
 * @property {number | null} saving
 * @property {{location: number, from: number, to: number} | null} episode
 * @property {Record<"what" | "cause" | "advice" | "saving", string | null>} text
 *
 * @typedef {object} Run
 * @property {number} ranks
 * @property {number} locations
 * @property {boolean} is_traced
 * @property {number | null} seconds
 * @property {number | null} init_seconds
 * @property {number | null} finalize_seconds
 * @property {{label: string, value: string}[]} facts
 *
 * @typedef {{metric: string, label: string, seconds: number, share: number}} Part
 * @typedef {{label: string, meaning: string, value: number | null, depth: number}} Efficiency
 *
 * @typedef {object} Stream
 * @property {string} name
 * @property {number} rank
 * @property {number} kernel_seconds
 * @property {number} copy_seconds
 * @property {number | null} utilisation
 *
 * @typedef {object} Devices
 * @property {number} count
 * @property {number} stream_count
 * @property {number | null} utilisation
 * @property {number} kernel_seconds
 * @property {number} copy_seconds
 * @property {number | null} overlap_seconds
 * @property {number | null} kernel_wait_seconds
 * @property {number | null} copy_wait_seconds
 * @property {number | null} late_launch_seconds
 * @property {Stream[]} streams
 * @property {(Site & {share: number, visits: number, critical: number | null})[]} kernels
 *
 * @typedef {object} Diagnosis
 * @property {string | null} focus
 * @property {Run} run
 * @property {{seconds: number, waiting: number | null, parts: Part[]}} time
 * @property {(Site & {share: number})[]} hot_spots
 * @property {Devices | null} devices
 * @property {Efficiency[]} efficiencies
 * @property {boolean} is_healthy
 * @property {string} verdict
 * @property {Finding[]} findings
 * @property {string[]} notes
 */

export const loadDiagnosis = once(async () => /** @type {Diagnosis} */ (await readJson("diagnosis")));

/**
 * A finding's sites, each with its part in it.
 * @param {Finding} finding
 */
export function sitesOf({ sites, cause, contributors }) {
    return [
        ...sites.map((site) => ({ site, role: "Lost in" })),
        ...(cause ? [{ site: cause, role: "Caused by" }] : []),
        ...(contributors ?? []).filter(({ path }) => path !== cause?.path).map((site) => ({ site, role: "Work in" })),
    ];
}

/**
 * @param {string} view
 * @param {Site} site
 */
export function linkToSite(view, { metric, path, location }) {
    return linkTo(view, { metric, path, location });
}

/**
 * The region's name as a link into the trees, and its caller's.
 * @param {Site} site
 */
export function siteName(site) {
    const caller = site.call_path.at(-2);
    return element(
        "span",
        { class: "site", title: site.call_path.slice(-20).join(" › ") },
        element("a", { href: linkToSite("trees", site) }, site.call_path.at(-1)),
        caller && element("span", { class: "muted" }, ` in ${caller}`),
    );
}

/**
 * As in "ranks 0–3, 8".
 * @param {Site} site
 */
export function formatRanks({ ranks }) {
    const MOST_RANGES = 3;
    const ranges = ranks.slice(0, MOST_RANGES).map(([first, last]) => (first === last ? first : `${first}–${last}`));
    const word = ranks.length === 1 && ranks[0][0] === ranks[0][1] ? "rank" : "ranks";
    return ranks.length > 0 ? `${word} ${ranges.join(", ")}${ranks.length > MOST_RANGES ? ", …" : ""}` : "";
}
