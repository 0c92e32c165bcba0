// A card for each finding, with links to its place in the other views.

import { formatRanks, linkToSite, siteName, sitesOf } from "partitur/overview/diagnosis.js";
import { formatPlace } from "partitur/profile/calls.js";
import { element } from "partitur/shell/dom.js";
import { formatPercent, formatSeconds } from "partitur/shell/format.js";
import { linkTo } from "partitur/shell/state.js";
import { hasView } from "partitur/shell/view.js";
import { excerptOf } from "partitur/source/excerpts.js";

/**
 * @import { Finding } from "partitur/overview/diagnosis.js"
 * @import { Excerpts } from "partitur/source/excerpts.js"
 */

const OPEN_AT_FIRST = 3;

/** @param {Finding} finding */
function sentences({ text }) {
    const parts = Object.entries({ Where: text.what, Why: text.cause, Fix: text.advice, Gain: text.saving });
    return element(
        "dl",
        {},
        ...parts.flatMap(([label, words]) => (words ? [element("dt", {}, label), element("dd", {}, words)] : [])),
    );
}

/**
 * @param {Finding} finding
 * @param {number} index
 * @param {Excerpts} excerpts
 */
function siteTable(finding, index, excerpts) {
    const rows = sitesOf(finding).map(({ site, role }, i, all) => {
        const href = excerptOf(excerpts, site) && linkTo("source", { finding: index, site: i });
        return element(
            "tr",
            {},
            element("th", {}, role !== all[i - 1]?.role && role),
            element("td", { class: "wide" }, siteName(site)),
            element("td", {}, element(href ? "a" : "span", { href, title: site.file ?? undefined }, formatPlace(site))),
            element("td", { class: "muted" }, formatRanks(site)),
            element("td", { class: "number" }, formatSeconds(site.seconds)),
        );
    });
    return element("table", {}, ...rows);
}

/**
 * @param {Finding} finding
 * @param {number} index
 * @param {Excerpts} excerpts
 */
function links(finding, index, excerpts) {
    const { episode, sites } = finding;

    const targets = {
        Trees: sites[0] && linkToSite("trees", sites[0]),
        "Flame graph": sites[0] && linkToSite("flame", sites[0]),
        "Worst case in the timeline": episode && hasView("timeline") && linkTo("timeline", { finding: index }),
        Source: sitesOf(finding).some(({ site }) => excerptOf(excerpts, site)) && linkTo("source", { finding: index }),
    };
    return element(
        "nav",
        {},
        ...Object.entries(targets).map(([label, href]) => href && element("a", { class: "button", href }, label)),
    );
}

/**
 * @param {Finding} finding
 * @param {number} index
 * @param {Excerpts} excerpts
 */
export function findingCard(finding, index, excerpts) {
    const { title, seconds, share, saving } = finding;
    return element(
        "details",
        { class: "finding card", open: index < OPEN_AT_FIRST },
        element(
            "summary",
            {},
            element("span", { class: "rank" }, String(index + 1)),
            element("h3", {}, title),
            saving !== null &&
                saving > 0 &&
                element("span", { class: "saving" }, `could save ${formatSeconds(saving)}`),
            element(
                "span",
                { class: "loss", title: "Summed over all locations" },
                element("b", {}, formatPercent(share)),
                ` ${formatSeconds(seconds)} lost`,
            ),
        ),
        sentences(finding),
        siteTable(finding, index, excerpts),
        links(finding, index, excerpts),
    );
}
