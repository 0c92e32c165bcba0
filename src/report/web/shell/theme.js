// Light and dark, and the colours of theme.css for drawing on a canvas.

import { getText } from "partitur/shell/state.js";

export const systemPrefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @type {Map<string, string>} */
const colours = new Map();
let chosen = "";

export function isDark() {
    return document.documentElement.dataset.theme === "dark";
}

/** Follows the key `theme` of the state. A link without that key keeps the reader's choice. */
export function applyTheme() {
    chosen = getText("theme") ?? chosen;
    const theme = (chosen ? chosen === "dark" : systemPrefersDark.matches) ? "dark" : "light";
    if (theme === document.documentElement.dataset.theme) return;
    document.documentElement.dataset.theme = theme;
    colours.clear();
}

/**
 * The present value of a variable in theme.css, as #rrggbb.
 * @param {string} name Such as "text", "mpi" or "wait".
 */
export function colour(name) {
    const value = colours.get(name) ?? getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
    colours.set(name, value);
    return value;
}

/** @param {string} name */
function channels(name) {
    const value = parseInt(colour(name).slice(1), 16);
    return [value >> 16, (value >> 8) & 255, value & 255];
}

const HEAT_STEPS = 4;

/**
 * Red, green and blue on a scale whose lightness changes evenly, so that it reads without colour vision too.
 * @param {number} fraction From 0 to 1.
 */
export function heatChannels(fraction) {
    const position = Math.min(Math.max(fraction || 0, 0), 1) * HEAT_STEPS;
    const step = Math.min(Math.floor(position), HEAT_STEPS - 1);
    const high = channels(`heat-${step + 1}`);
    return channels(`heat-${step}`).map((low, i) => Math.round(low + (high[i] - low) * (position - step)));
}

/** @param {number} fraction From 0 to 1. */
export function heatColour(fraction) {
    return `rgb(${heatChannels(fraction).join()})`;
}
