// The first view: the verdict, the findings, and where the time went.

import { deviceCards } from "partitur/overview/devices.js";
import { loadDiagnosis } from "partitur/overview/diagnosis.js";
import { card, efficiencyCard, hotSpotCard, keyFigures, runCard, timeCard } from "partitur/overview/figures.js";
import { findingCard } from "partitur/overview/findings.js";
import { hasBlock } from "partitur/shell/blocks.js";
import { element } from "partitur/shell/dom.js";
import { loadOmissions } from "partitur/shell/omissions.js";
import { loadExcerpts } from "partitur/source/excerpts.js";

/**
 * @param {string} id
 * @param {string} title
 * @param {string[]} sentences
 */
function listCard(id, title, sentences) {
    return (
        sentences.length > 0 && card(id, title, element("ul", {}, ...sentences.map((text) => element("li", {}, text))))
    );
}

/** @type {import("partitur/shell/view.js").View} */
export const overviewView = {
    id: "overview",
    title: "Overview",
    isAvailable: () => hasBlock("diagnosis"),
    async create(root) {
        const [diagnosis, excerpts, omissions] = await Promise.all([loadDiagnosis(), loadExcerpts(), loadOmissions()]);
        const findings = diagnosis.findings.map((finding, index) => findingCard(finding, index, excerpts));
        const remarks = [
            listCard("notes", "Notes", diagnosis.notes),
            listCard(
                "omissions",
                "Left out to fit the page",
                omissions.map(({ text }) => text),
            ),
        ];
        const [time, efficiencies, hotSpots, run] = [timeCard, efficiencyCard, hotSpotCard, runCard].map((make) =>
            make(diagnosis),
        );
        const devices = deviceCards(diagnosis);
        const columns =
            findings.length > 0
                ? [
                      [...findings, ...remarks],
                      [time, ...devices, efficiencies, hotSpots, run],
                  ]
                : [
                      [time, hotSpots, ...remarks],
                      [...devices, efficiencies, run],
                  ];
        root.append(
            element(
                "div",
                { class: "sheet" },
                element("h1", { class: diagnosis.is_healthy ? "healthy" : "ailing" }, diagnosis.verdict),
                keyFigures(diagnosis),
                element("div", { class: "columns" }, ...columns.map((cards) => element("div", {}, ...cards))),
            ),
        );
        return () => {};
    },
    keys: [
        ["Tab", "Next finding or link"],
        ["Enter", "Open it"],
    ],
};
