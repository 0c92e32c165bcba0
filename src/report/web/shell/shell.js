// The frame around the views: tabs, keys, theme and help.

import { readJson } from "partitur/shell/blocks.js";
import { element, fill } from "partitur/shell/dom.js";
import { createHelp } from "partitur/shell/help.js";
import { loadOmissions } from "partitur/shell/omissions.js";
import { getText, onStateChange, setState } from "partitur/shell/state.js";
import { applyTheme, isDark, systemPrefersDark } from "partitur/shell/theme.js";
import { hideTooltip } from "partitur/shell/tooltip.js";

/** @import { Show, View } from "partitur/shell/view.js" */

/** @param {unknown} error */
function failureNotice(error) {
    console.error(error);
    return element("p", { class: "notice", role: "alert" }, `This cannot be shown. ${error}`);
}

class Tab {
    /** @param {View} view */
    constructor(view) {
        this.view = view;
        this.button = element("button", { role: "tab", id: `tab-${view.id}`, click: () => this.open() }, view.title);
        this.root = element("div", { class: "view", id: view.id, tabindex: -1 });
        this.panel = element("main", { role: "tabpanel", "aria-labelledby": this.button.id, hidden: true }, this.root);
        /** @type {Show | undefined} */
        this.show = undefined;
    }

    open() {
        setState({ view: this.view.id }, { isStep: true });
    }

    /** So that the arrow keys work at once. */
    takeKeys() {
        hideTooltip();
        const target = this.root.querySelector("[tabindex='0']");
        (target instanceof HTMLElement ? target : this.root).focus({ preventScroll: true });
    }

    async create() {
        const texts = (await loadOmissions()).filter(({ view }) => view === this.view.id).map(({ text }) => text);
        if (texts.length > 0)
            this.panel.append(
                element("footer", { class: "omissions" }, element("b", {}, "To fit the page: "), texts.join(" ")),
            );
        return this.view.create(this.root);
    }

    async draw() {
        try {
            this.show ??= await this.create();
            await this.show();
        } catch (error) {
            fill(this.root, failureNotice(error));
        }
    }
}

class Shell {
    /** @param {View[]} views */
    constructor(views) {
        this.tabs = views.map((view) => new Tab(view));
        this.help = createHelp(views);
        this.isStale = false;
        this.isDrawing = false;
    }

    get current() {
        return this.tabs.find((tab) => tab.view.id === getText("view")) ?? this.tabs[0];
    }

    /** @param {string} title */
    header(title) {
        return element(
            "header",
            { class: "top" },
            element("span", { class: "brand" }, "Partitur"),
            element("nav", { role: "tablist" }, ...this.tabs.map((tab) => tab.button)),
            element("span", { class: "subject", title }, title),
            element(
                "button",
                { id: "theme", title: "Light or dark (T)", "aria-label": "Light or dark", click: switchTheme },
                "◐",
            ),
            element(
                "button",
                { id: "help", title: "Help (?)", "aria-label": "Help", click: () => this.help.showModal() },
                "?",
            ),
        );
    }

    /** Changes that arrive while a view waits for its data are drawn together, afterwards. */
    async draw() {
        this.isStale = true;
        if (this.isDrawing) return;
        this.isDrawing = true;
        document.body.setAttribute("aria-busy", "true");
        while (this.isStale) {
            this.isStale = false;
            applyTheme();
            const { current } = this;
            const isNew = current.panel.hidden;
            for (const tab of this.tabs) {
                tab.panel.hidden = tab !== current;
                tab.button.setAttribute("aria-selected", String(tab === current));
            }
            await current.draw();
            if (isNew) current.takeKeys();
        }
        this.isDrawing = false;
        document.body.setAttribute("aria-busy", "false");
    }

    /** @param {KeyboardEvent} event */
    handleKey(event) {
        const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
        if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isTyping || this.help.open)
            return;
        const tab = this.tabs[Number(event.key) - 1];
        if (tab) tab.open();
        else if (event.key === "?") this.help.showModal();
        else if (event.key.toLowerCase() === "t") switchTheme();
        else if (event.key === "/") this.focusSearch();
        else return;
        event.preventDefault();
    }

    /** Prefers the field of the pane that the reader is in. */
    focusSearch() {
        const selector = "input[type=search]";
        const field =
            document.activeElement?.closest(".pane")?.querySelector(selector) ??
            this.current.root.querySelector(selector);
        if (field instanceof HTMLInputElement) field.focus();
    }
}

function switchTheme() {
    setState({ theme: isDark() ? "light" : "dark" });
}

/** @param {View[]} views */
async function start(views) {
    // The last block of the page.
    await loadOmissions();
    const { title } = /** @type {{title: string}} */ (await readJson("page"));
    const shell = new Shell(views.filter((view) => view.isAvailable()));
    const draw = () => void shell.draw();
    document.title = `${title} – Partitur`;
    document.body.append(shell.header(title), ...shell.tabs.map((tab) => tab.panel), shell.help);
    onStateChange(draw);
    addEventListener("resize", draw);
    systemPrefersDark.addEventListener("change", draw);
    addEventListener("keydown", (event) => shell.handleKey(event));
    await shell.draw();
    for (const { view } of shell.tabs) {
        await new Promise((resolve) => setTimeout(resolve));
        await view.prefetch?.();
    }
}

/** @param {View[]} views */
export function startShell(views) {
    document.getElementById("starting")?.remove();
    applyTheme();
    start(views).catch((error) => {
        document.body.append(failureNotice(error));
        document.body.setAttribute("aria-busy", "false");
    });
}
