// The one tooltip of the page.

import { element, fill } from "partitur/shell/dom.js";

const GAP = 14;
const tooltip = element("div", { class: "tooltip", role: "tooltip", hidden: true });
document.body.append(tooltip);

/**
 * @param {{clientX: number, clientY: number}} point A pointer event will do.
 * @param {string} title
 * @param {[label: string, value: string][]} facts
 */
export function showTooltip({ clientX, clientY }, title, facts = []) {
    const rows = facts.flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]);
    fill(tooltip, element("strong", {}, title), rows.length > 0 && element("dl", {}, ...rows));
    tooltip.hidden = false;
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const left = clientX + GAP + width < innerWidth ? clientX + GAP : clientX - GAP - width;
    const top = clientY + GAP + height < innerHeight ? clientY + GAP : clientY - GAP - height;
    tooltip.style.translate = `${Math.max(left, 0)}px ${Math.max(top, 0)}px`;
}

export function hideTooltip() {
    tooltip.hidden = true;
}
