/**
 * What the shell needs of a view. main.js lists the views.
 *
 * @typedef {object} View
 * @property {string} id Its name in the URL and in document_note_omission.
 * @property {string} title
 * @property {() => boolean} isAvailable Without data there is no tab.
 * @property {() => Promise<unknown>} [prefetch] Unpacks its blocks while the page is idle, so that its tab opens at once.
 * @property {(root: HTMLElement) => Promise<Show>} create Runs once, when the view is first opened. `root` is visible,
 *     and is a flex column that fills the window below the tabs.
 * @property {[keys: string, action: string][]} keys For the help.
 */

/**
 * Draws the view as the state says. Runs while the view is open: at first, and after each change of the state, the
 * theme or the window's size.
 *
 * @typedef {() => void | Promise<void>} Show
 */

/**
 * Whether this page has the view, for those that link to it.
 * @param {string} id
 */
export function hasView(id) {
    return document.getElementById(`tab-${id}`) !== null;
}
