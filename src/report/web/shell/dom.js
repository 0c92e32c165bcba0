// Builds elements. Strings only ever become text nodes, and the page's security policy forbids innerHTML.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: never) => void)>} attributes A function
 *     listens for the event of its name; false and undefined are left out.
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
    const result = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") result.addEventListener(name, /** @type {EventListener} */ (value));
        else if (value !== false && value !== undefined) result.setAttribute(name, String(value));
    }
    fill(result, ...children);
    return result;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
    parent.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * A drop-down list.
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {(value: string) => void} choose
 */
export function dropDown(label, options, choose) {
    const list = element("select", { "aria-label": label, title: label, change: () => choose(list.value) });
    for (const [value, text] of options) list.append(element("option", { value }, text));
    return list;
}

/**
 * The field that the key `/` leads to.
 * @param {string} label
 * @param {(text: string) => void} search
 */
export function searchField(label, search) {
    const field = element("input", { type: "search", placeholder: label, "aria-label": label, spellcheck: "false" });
    field.addEventListener("input", () => search(field.value));
    return field;
}

/**
 * Clears a canvas and gives it as many pixels as it covers on the screen. Drawing is in CSS pixels. The canvas must get
 * its size from a style sheet.
 * @param {HTMLCanvasElement} canvas
 */
export function prepareCanvas(canvas) {
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = "middle";
    return { context, width, height };
}
