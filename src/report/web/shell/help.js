// The dialog that lists the keys.

import { element } from "partitur/shell/dom.js";

/** @type {[string, string][]} */
const KEYS_EVERYWHERE = [
    ["1 … 9", "Open a view"],
    ["/", "Search"],
    ["T", "Light or dark"],
    ["?", "This help"],
];

/**
 * @param {string} title
 * @param {[string, string][]} keys
 */
function keyList(title, keys) {
    const rows = keys.flatMap(([key, action]) => [
        element("dt", {}, element("kbd", {}, key)),
        element("dd", {}, action),
    ]);
    return keys.length > 0 && element("section", {}, element("h3", {}, title), element("dl", {}, ...rows));
}

/** @param {import("partitur/shell/view.js").View[]} views */
export function createHelp(views) {
    const dialog = element(
        "dialog",
        { class: "help", "aria-label": "Help" },
        element("header", {}, element("h2", {}, "Keys"), element("button", { click: () => dialog.close() }, "Close")),
        element(
            "div",
            {},
            keyList("Everywhere", KEYS_EVERYWHERE),
            ...views.map((view) => keyList(view.title, view.keys)),
        ),
        element(
            "p",
            { class: "muted" },
            "The address holds what you see. Send it with the file to show the same view.",
        ),
    );
    return dialog;
}
