// A tree as a list of rows, of which only those in sight exist. It keeps no state but its scroll position.

import { NONE } from "partitur/profile/forest.js";
import { element, fill } from "partitur/shell/dom.js";

/**
 * @import { Forest } from "partitur/profile/forest.js"
 *
 * @typedef {object} Row
 * @property {string} name
 * @property {string | Node} text Its value.
 * @property {number} share The length of its bar, from 0 to 1.
 * @property {number} wholeShare The same with all below it.
 * @property {string} [kind] The name of a colour.
 * @property {string} [barColour] Likewise.
 *
 * @typedef {object} Tree
 * @property {Forest} forest
 * @property {Uint8Array} open Marks.
 * @property {number} selected Or NONE.
 * @property {Float64Array} [order] Siblings are sorted by these, the largest first.
 * @property {(item: number) => Row} describe
 *
 * @typedef {(selected: number, open: Uint8Array) => void} Change
 */

const ROW_HEIGHT = 24;
const INDENT = 14;
const DEEPEST_INDENT = 14;

export class TreeList {
    /**
     * @param {string} label
     * @param {Change} change Asks for another state.
     */
    constructor(label, change) {
        this.label = label;
        this.change = change;
        /** @type {Tree | undefined} */
        this.tree = undefined;
        /** @type {Uint8Array | undefined} By item: 1 for a match of the search, 2 if there is one below it. */
        this.matches = undefined;
        /** @type {number[]} */
        this.items = [];
        this.window = element("div", { class: "rows" });
        this.space = element("div", {}, this.window);
        this.element = element("div", { class: "tree", role: "tree", tabindex: 0, "aria-label": label }, this.space);
        this.element.addEventListener("scroll", () => this.drawRows());
        this.element.addEventListener("keydown", (event) => this.handleKey(event));
        this.element.addEventListener("click", (event) => this.handleClick(event));
    }

    /**
     * @param {Tree} tree
     * @param {boolean} hasNewValues They may have moved the selection out of sight.
     */
    show(tree, hasNewValues) {
        const hasMoved = tree.selected !== this.tree?.selected || tree.forest !== this.tree.forest;
        this.tree = tree;
        this.items = listItems(tree);
        this.space.style.height = `${this.items.length * ROW_HEIGHT}px`;
        if ((hasMoved || (hasNewValues && tree.order)) && tree.selected !== NONE)
            this.scrollTo(this.items.indexOf(tree.selected));
        this.drawRows();
    }

    /** @param {number} position */
    scrollTo(position) {
        const { scrollTop, clientHeight } = this.element;
        const [highest, lowest] = [position * ROW_HEIGHT, (position + 1) * ROW_HEIGHT - clientHeight];
        const isFar = scrollTop > highest + ROW_HEIGHT || scrollTop < lowest - ROW_HEIGHT;
        this.element.scrollTop = isFar ? (highest + lowest) / 2 : Math.max(Math.min(scrollTop, highest), lowest);
    }

    drawRows() {
        const { tree } = this;
        if (!tree) return;
        const first = Math.floor(this.element.scrollTop / ROW_HEIGHT);
        const items = this.items.slice(first, first + Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 1);
        // Deep in a tree, the indentation starts anew, and gets narrower if need be.
        const depths = items.map((item) => tree.forest.depths[item]);
        const base = Math.max(...depths) > DEEPEST_INDENT ? Math.min(...depths) : 0;
        const indent = INDENT * Math.min(DEEPEST_INDENT / (Math.max(...depths) - base), 1);
        this.window.style.translate = `0 ${first * ROW_HEIGHT}px`;
        fill(this.window, ...items.map((item, i) => this.drawRow(tree, item, (depths[i] - base) * indent)));
        this.element.setAttribute("aria-activedescendant", `${this.label}-${tree.selected}`);
    }

    /**
     * @param {Tree} tree
     * @param {number} item
     * @param {number} indent
     */
    drawRow({ forest, open, selected, describe }, item, indent) {
        const { name, text, share, wholeShare, kind, barColour } = describe(item);
        const match = this.matches?.[item];
        const attributes = {
            id: `${this.label}-${item}`,
            class: `row${wholeShare === 0 ? " zero" : ""}${match === 1 ? " match" : match && !open[item] ? " holds-match" : ""}`,
            role: "treeitem",
            "data-item": item,
            "aria-level": forest.depths[item] + 1,
            "aria-selected": String(item === selected),
            "aria-expanded": forest.childCount(item) > 0 && String(open[item] === 1),
            style: `padding-left: ${indent + 4}px`,
        };
        const bars = [wholeShare, share].map((length) =>
            element("span", { style: `width: ${100 * Math.min(Math.abs(length), 1)}%` }),
        );
        return element(
            "div",
            attributes,
            element("span", { class: "twisty" }),
            kind && element("span", { class: "swatch", style: `background: var(--${kind})` }),
            element("span", { class: "name", title: name }, name),
            element("span", { class: "value" }, text),
            element("span", { class: "bar", style: barColour && `--bar: var(--${barColour})` }, ...bars),
        );
    }

    /**
     * Collapsing what holds the selection selects it, as in Cube.
     * @param {Tree} tree
     * @param {number} item
     * @param {boolean} isOpen
     */
    setOpen({ forest, open, selected }, item, isOpen, withDescendants = false) {
        const subtree = forest.markDescendants(forest.marks(item));
        const changed = withDescendants ? open.map((mark, other) => mark | subtree[other]) : open.slice();
        changed[item] = Number(isOpen);
        this.change(!isOpen && subtree[selected] ? item : selected, changed);
    }

    /** @param {MouseEvent} event */
    handleClick({ target, detail, shiftKey }) {
        const { tree } = this;
        const row = target instanceof HTMLElement ? target.closest(".row") : null;
        if (!tree || !(row instanceof HTMLElement)) return;
        const item = Number(row.dataset.item);
        if (target === row.firstChild || detail === 2) this.setOpen(tree, item, shiftKey || !tree.open[item], shiftKey);
        else this.change(item, tree.open);
    }

    /** @param {KeyboardEvent} event */
    handleKey(event) {
        const { tree, items } = this;
        if (!tree || items.length === 0 || event.ctrlKey || event.metaKey || event.altKey) return;
        const { forest, open, selected } = tree;
        const position = items.indexOf(selected);
        const page = Math.floor(this.element.clientHeight / ROW_HEIGHT);
        const hasChildren = selected !== NONE && forest.childCount(selected) > 0;
        const move = (/** @type {number} */ to) =>
            this.change(items[Math.max(Math.min(to, items.length - 1), 0)], open);
        const toggle = () => hasChildren && this.setOpen(tree, selected, !open[selected]);
        /** @type {Record<string, (() => void) | undefined>} */
        const actions = {
            ArrowUp: () => move(position - 1),
            ArrowDown: () => move(position + 1),
            PageUp: () => move(position - page),
            PageDown: () => move(position + page),
            Home: () => move(0),
            End: () => move(Infinity),
            ArrowLeft: () => (hasChildren && open[selected] ? toggle() : move(items.indexOf(forest.parents[selected]))),
            ArrowRight: () => (hasChildren && !open[selected] ? toggle() : move(position + 1)),
            Enter: toggle,
            " ": toggle,
            "*": () => hasChildren && this.setOpen(tree, selected, true, true),
            Escape: () => this.change(NONE, open),
        };
        if (actions[event.key]) event.preventDefault();
        actions[event.key]?.();
    }
}

/**
 * The items that are not hidden in a collapsed one, from top to bottom.
 * @param {Tree} tree
 */
function listItems({ forest, open, order }) {
    const items = [];
    const stack = [NONE];
    for (let item; (item = stack.pop()) !== undefined;) {
        if (item !== NONE) items.push(item);
        if (item !== NONE && (!open[item] || forest.childCount(item) === 0)) continue;
        let children = forest.childrenOf(item);
        if (order && children.length > 1) children = children.slice().sort((a, b) => order[b] - order[a]);
        for (let i = children.length - 1; i >= 0; i--) stack.push(children[i]);
    }
    return items;
}
