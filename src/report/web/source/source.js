// The source lines of each finding.

import { formatRanks, loadDiagnosis, siteName, sitesOf } from "partitur/overview/diagnosis.js";
import { hasBlock } from "partitur/shell/blocks.js";
import { element, fill } from "partitur/shell/dom.js";
import { formatPercent, formatSeconds } from "partitur/shell/format.js";
import { getNumber, setState } from "partitur/shell/state.js";
import { excerptOf, loadExcerpts } from "partitur/source/excerpts.js";

/**
 * @import { Finding, Site } from "partitur/overview/diagnosis.js"
 * @import { Excerpt, Excerpts } from "partitur/source/excerpts.js"
 */

/**
 * @param {Site} site
 * @param {string} role
 * @param {Excerpt} excerpt
 */
function excerptCard(site, role, { first, lines }) {
    const rows = lines.map((text, i) =>
        element(first + i === site.line ? "mark" : "div", { "data-line": first + i }, text),
    );
    const amount = [formatSeconds(site.seconds), formatRanks(site)].filter(Boolean).join(" on ");
    return element(
        "section",
        { class: "excerpt card" },
        element("header", {}, element("b", {}, role), siteName(site), element("span", { class: "amount" }, amount)),
        element("p", { class: "muted" }, `${site.file}:${site.line}`),
        element("pre", {}, ...rows),
    );
}

/**
 * By site; undefined where the source is not at hand.
 * @param {Finding} finding
 * @param {Excerpts} excerpts
 */
function excerptCards(finding, excerpts) {
    return sitesOf(finding).map(({ site, role }) => {
        const excerpt = excerptOf(excerpts, site);
        return excerpt && excerptCard(site, role, excerpt);
    });
}

/** @type {import("partitur/shell/view.js").View} */
export const sourceView = {
    id: "source",
    title: "Source",
    isAvailable: () => hasBlock("excerpts"),
    async create(root) {
        const [{ findings }, excerpts] = await Promise.all([loadDiagnosis(), loadExcerpts()]);
        const entries = findings
            .map((finding, index) => {
                const label = [
                    element("span", {}, `${index + 1}. ${finding.title}`),
                    element("span", { class: "muted" }, formatPercent(finding.share)),
                ];
                const button = element("button", { click: () => setState({ finding: index, site: null }) }, ...label);
                return { finding, index, button, cards: excerptCards(finding, excerpts) };
            })
            .filter(({ cards }) => cards.some(Boolean));
        const listing = element("div", { class: "listing", tabindex: 0 });
        const remark = element("p", { class: "muted" }, "The lines are as they were when this report was written.");
        root.append(
            element("nav", { "aria-label": "Findings" }, ...entries.map(({ button }) => button), remark),
            listing,
        );

        let shown = "";
        return () => {
            const { finding, index, cards } =
                entries.find((entry) => entry.index === getNumber("finding")) ?? entries[0];
            const site = getNumber("site") ?? -1;
            if (shown === `${index} ${site}`) return;
            shown = `${index} ${site}`;
            for (const entry of entries) entry.button.setAttribute("aria-pressed", String(entry.index === index));
            fill(listing, element("h2", {}, finding.title), element("p", {}, finding.text.advice), ...cards);
            listing.scrollTop = 0;
            cards[site]?.scrollIntoView({ block: "nearest" });
        };
    },
    keys: [],
};
