// What the three panes share: a heading, a search, a choice of absolute or percent, a tree, and details below it.

import { NONE } from "partitur/profile/forest.js";
import { dropDown, element, fill, searchField } from "partitur/shell/dom.js";
import { formatCount, formatPercent, formatValue } from "partitur/shell/format.js";
import { getText, setState } from "partitur/shell/state.js";
import { formatExpansion, parseExpansion } from "partitur/trees/expansion.js";
import { TreeList } from "partitur/trees/tree_list.js";

/**
 * @import { Forest } from "partitur/profile/forest.js"
 * @import { Changes } from "partitur/shell/state.js"
 * @import { Tree } from "partitur/trees/tree_list.js"
 *
 * @typedef {object} Content
 * @property {Tree} tree
 * @property {string} caption What the values are.
 * @property {(text: string) => Uint8Array} search Marks the items that match.
 * @property {(item: number) => Changes} keysOf The state that selects an item, or NONE.
 */

/** A drop-down list for a key of the state. The first option is the default. */
export class Choice {
    /**
     * @param {string} key
     * @param {string} label
     * @param {[value: string, text: string][]} options
     */
    constructor(key, label, options) {
        this.key = key;
        this.values = options.map(([value]) => value);
        this.element = dropDown(label, options, (value) =>
            setState({ [key]: value === this.values[0] ? null : value }),
        );
        this.element.name = key;
    }

    /** Also brings the list up to date. */
    read() {
        this.element.value = this.values.find((value) => value === getText(this.key)) ?? this.values[0];
        return this.element.value;
    }
}

export class Pane {
    /**
     * @param {string} id
     * @param {string} title
     * @param {[value: string, text: string][]} percentages What values can be a percentage of.
     * @param {HTMLElement[]} controls Go beside the title.
     */
    constructor(id, title, percentages, ...controls) {
        this.openKey = `${id}-open`;
        /** @type {Content | undefined} */
        this.content = undefined;
        this.mode = new Choice(`${id}-values`, "Values", [["absolute", "Absolute"], ...percentages]);
        this.list = new TreeList(id, (selected, open) => this.change(selected, open));
        this.field = searchField("Search", () => {
            this.markMatches();
            this.list.drawRows();
        });
        this.field.addEventListener("keydown", (event) => this.handleSearchKey(event));
        this.matchCount = element("output", { class: "muted" });
        this.caption = element("p", { class: "caption" });
        this.details = element("div", { class: "details" });
        this.element = element(
            "section",
            { class: "pane card", id },
            element("header", {}, element("h2", {}, title), ...controls),
            element("header", {}, this.field, this.matchCount, this.mode.element),
            this.caption,
            this.list.element,
            this.details,
        );
    }

    /**
     * The items that are expanded: those in the URL, and all above the selection.
     * @param {Forest} forest
     * @param {number} selected
     * @param {() => Uint8Array} byDefault
     */
    expansion(forest, selected, byDefault = () => forest.marks()) {
        const text = getText(this.openKey);
        const open = text === undefined ? byDefault() : parseExpansion(forest, text);
        if (selected !== NONE && forest.parents[selected] !== NONE) open[forest.parents[selected]] = 1;
        return forest.markAncestors(open);
    }

    /** @param {Content} content */
    show(content) {
        const hasNewValues = content.caption !== this.content?.caption;
        this.content = content;
        fill(this.caption, content.caption);
        this.caption.title = content.caption;
        this.markMatches();
        this.list.show(content.tree, hasNewValues);
    }

    /**
     * @param {number} selected
     * @param {Uint8Array} open
     */
    change(selected, open) {
        if (!this.content) return;
        const { forest } = this.content.tree;
        const isFlat = forest.childCount(NONE) === forest.size;
        setState({
            ...this.content.keysOf(selected),
            ...(isFlat ? {} : { [this.openKey]: formatExpansion(forest, open) }),
        });
    }

    markMatches() {
        const { content } = this;
        const matches = content && this.field.value ? content.search(this.field.value) : undefined;
        const holders = matches && content?.tree.forest.markAncestors(matches.slice());
        this.list.matches = holders?.map((holds, item) => matches?.[item] || 2 * holds);
        fill(this.matchCount, matches && `${formatCount(matches.reduce((count, match) => count + match, 0))} found`);
    }

    /** @param {KeyboardEvent} event */
    handleSearchKey(event) {
        if (event.key === "ArrowDown" || (event.key === "Escape" && !this.field.value)) this.list.element.focus();
        if (event.key !== "Enter" || !this.content || !this.list.matches) return;
        const { selected, open, order } = this.content.tree;
        const found = [...this.list.matches.keys()].filter((item) => this.list.matches?.[item] === 1);
        if (order) found.sort((a, b) => order[b] - order[a]);
        const position = found.indexOf(selected);
        const next = found.at(event.shiftKey ? Math.max(position, 0) - 1 : (position + 1) % found.length);
        if (next !== undefined) this.change(next, open);
    }
}

/**
 * A value as a row shows it.
 * @param {number} value
 * @param {string} unit
 * @param {number | undefined} reference What is 100%; undefined for the value itself.
 */
export function formatCell(value, unit, reference, digits = 4) {
    if (value === 0) return "0";
    return reference === undefined ? formatValue(value, unit, digits) : formatPercent(value / reference, 2);
}

/**
 * @param {number} value
 * @param {number} whole
 */
export function shareOf(value, whole) {
    return value === 0 ? 0 : value / (whole || value);
}

/** @param {[label: string, value: string][]} facts Those without a value are left out. */
export function factList(facts) {
    const rows = facts
        .filter(([, value]) => value)
        .flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]);
    return element("dl", {}, ...rows);
}
