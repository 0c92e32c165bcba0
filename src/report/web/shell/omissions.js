// What was rounded or left out to keep the page small.

import { once, readJson } from "partitur/shell/blocks.js";

/** @typedef {{view: string, text: string}} Omission */

export const loadOmissions = once(async () => /** @type {Omission[]} */ (await readJson("omissions")));
