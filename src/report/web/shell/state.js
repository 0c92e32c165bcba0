// All that says what is shown lives in the URL's fragment, as in #view=trees&metric=time&path=12.
//
// The views share one state, so a selection follows the reader from tab to tab. Keys with one meaning everywhere:
// view; metric (a unique name); path and location (ids in the .cubex file); from and to (seconds into the trace);
// finding (an index into the findings).

/** @typedef {Record<string, string | number | null | undefined>} Changes Null and undefined remove a key. */

/** Browsers refuse too many changes of the history, so a drag writes the URL only when it pauses. */
const URL_DELAY_MS = 150;

let state = new URLSearchParams(location.hash.slice(1));
let pendingWrite = 0;
/** @type {(() => void)[]} */
const listeners = [];

/**
 * @param {URLSearchParams} base
 * @param {Changes} changes
 */
function changed(base, changes) {
    const result = new URLSearchParams(base);
    for (const [key, value] of Object.entries(changes)) {
        if (value === null || value === undefined) result.delete(key);
        else result.set(key, String(value));
    }
    return result;
}

function writeUrl() {
    clearTimeout(pendingWrite);
    pendingWrite = 0;
    history.replaceState(null, "", `#${state}`);
}

function notify() {
    for (const listener of listeners) listener();
}

/** @param {string} key */
export function getText(key) {
    return state.get(key) ?? undefined;
}

/**
 * Undefined unless the value is a finite number.
 * @param {string} key
 */
export function getNumber(key) {
    const value = Number(state.get(key) || NaN);
    return Number.isFinite(value) ? value : undefined;
}

/**
 * Changes some keys and shows the result. With `isStep`, the browser's Back button undoes the change.
 * @param {Changes} changes
 */
export function setState(changes, { isStep = false } = {}) {
    if (isStep && pendingWrite) writeUrl();
    state = changed(state, changes);
    clearTimeout(pendingWrite);
    if (isStep) history.pushState(null, "", `#${state}`);
    pendingWrite = isStep ? 0 : setTimeout(writeUrl, URL_DELAY_MS);
    notify();
}

/**
 * The `href` of a link that opens a view with just these keys.
 * @param {string} view
 * @param {Changes} keys
 */
export function linkTo(view, keys = {}) {
    return `#${changed(new URLSearchParams({ view }), keys)}`;
}

/** @param {() => void} listener */
export function onStateChange(listener) {
    listeners.push(listener);
}

addEventListener("hashchange", () => {
    clearTimeout(pendingWrite);
    pendingWrite = 0;
    state = new URLSearchParams(location.hash.slice(1));
    notify();
});
