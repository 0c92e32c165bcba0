// The timeline: ranks, threads and streams over time.

import { once } from "partitur/shell/blocks.js";
import { dropDown, element, prepareCanvas, searchField } from "partitur/shell/dom.js";
import { countOf } from "partitur/shell/format.js";
import { getNumber, getText, setState } from "partitur/shell/state.js";
import { isDark } from "partitur/shell/theme.js";
import { isShown, showAll, showEpisode, toggleLayer, zoomTime } from "partitur/timeline/commands.js";
import { KEYS, listen } from "partitur/timeline/input.js";
import { formatSpan, formatTicks, itemAt, messageItem, stallItem } from "partitur/timeline/items.js";
import { drawAxis, drawNames } from "partitur/timeline/margins.js";
import { Navigator } from "partitur/timeline/navigator.js";
import { chooseMessages, drawCriticalHops, drawMessages, drawSelection } from "partitur/timeline/overlays.js";
import { Picture } from "partitur/timeline/picture.js";
import { fillSidebar } from "partitur/timeline/sidebar.js";
import { hasTrace, loadTrace } from "partitur/timeline/trace.js";
import { AXIS_HEIGHT, Viewport, waitOf } from "partitur/timeline/viewport.js";

/** @import { Message } from "partitur/timeline/trace.js" */

/**
 * What the state selects, or else the wait of the finding.
 * @param {Viewport} viewport
 */
function selectedItem({ trace, selected, episode, stacks }) {
    const [at, message] = [getNumber("at"), trace.messages[getNumber("message") ?? -1]];
    if (message) return messageItem(trace, message);
    if (!selected) return undefined;
    if (at !== undefined)
        return itemAt(trace, selected, trace.ticks(at), stacks.has(selected.index) ? getNumber("level") : undefined);
    if (episode?.location !== selected.location) return undefined;
    const wait = waitOf(trace, episode);
    return wait ? stallItem(trace, selected, wait) : itemAt(trace, selected, (episode.from + episode.to) / 2);
}

const prepare = once(async () => new Navigator(await loadTrace()));

export class Timeline {
    /**
     * @param {Navigator} navigator
     * @param {HTMLElement} root
     */
    constructor(navigator, root) {
        const { trace } = navigator;
        this.trace = trace;
        this.canvas = element("canvas", { id: "lanes", role: "img", "aria-label": "Lanes over time" });
        this.navigator = navigator;
        this.band = element("div", { class: "rubber-band", hidden: true });
        this.sidebar = element("aside", { class: "card", "aria-live": "polite" });
        this.status = element("span", { id: "timeline-status", class: "muted" });
        this.places = this.placeList();
        this.search = searchField("Highlight a function", (text) => setState({ highlight: text || null }));
        this.layers = {
            messages: element(
                "button",
                { title: "M", click: () => toggleLayer("messages") },
                element("i", { class: "arrow" }, "↘"),
                "Messages",
            ),
            critical: element(
                "button",
                { title: "C", click: () => toggleLayer("critical") },
                element("i", { class: "line" }),
                "Critical path",
            ),
        };
        const chart = element("div", { class: "card" }, this.navigator.canvas, this.canvas, this.band);
        root.append(this.toolbar(), element("div", { class: "chart" }, chart, this.sidebar));
        this.viewport = new Viewport(trace, this.canvas.clientWidth, this.canvas.clientHeight);
        /** @type {Message[]} Those that are drawn. */
        this.messages = [];
        /** @type {{key: string, picture: Picture} | undefined} */
        this.latest = undefined;
        listen(this, root);
    }

    placeList() {
        const { episodes, home, run } = this.trace;
        /** @type {[string, string][]} */
        const places = episodes.map(({ finding, title }) => [String(finding), `${finding + 1}. ${title}`]);
        if (home.to - home.from < run.to) places.unshift(["home", "The opening view"]);
        const list = dropDown("Go to", [["", "Go to…"], ...places], (place) => {
            if (place) showEpisode(episodes.find(({ finding }) => String(finding) === place));
            list.blur();
        });
        list.hidden = places.length === 0;
        return list;
    }

    toolbar() {
        return element(
            "div",
            { class: "toolbar" },
            element("button", { title: "0", click: () => showAll(this.viewport) }, "Whole run"),
            element(
                "button",
                { title: "Zoom out (−)", "aria-label": "Zoom out", click: () => zoomTime(this.viewport, 2) },
                "−",
            ),
            element(
                "button",
                { title: "Zoom in (+)", "aria-label": "Zoom in", click: () => zoomTime(this.viewport, 1 / 2) },
                "+",
            ),
            this.places,
            this.status,
            this.trace.messages.length > 0 && this.layers.messages,
            this.layers.critical,
            this.search,
        );
    }

    /** A selection leaves the picture as it is, which spares summing up the lanes again. */
    picture() {
        const { span, top, laneHeight, width, height, stacks } = this.viewport;
        const highlight = getText("highlight") ?? "";
        const place = [span.from, span.to].map((time) => this.viewport.inUrl(time));
        const key = [place, top, laneHeight, width, height, [...stacks], highlight, isShown("critical"), isDark()].join(
            " ",
        );
        if (this.latest?.key !== key)
            this.latest = {
                key,
                picture: new Picture(this.viewport, this.trace.paths.highlighted(highlight), isShown("critical")),
            };
        return this.latest.picture;
    }

    /** @param {number} messageCount In view. */
    showControls(messageCount) {
        const { trace, viewport, messages } = this;
        const parts = [`${formatSpan(trace, viewport.span)} (${formatTicks(trace, viewport.length)})`];
        if (messages.length < messageCount)
            parts.push(messages.length > 0 ? "messages of the selected lane only" : "zoom in for messages");
        else if (messageCount > 0) parts.push(countOf(messageCount, "message"));
        this.status.textContent = parts.join(" · ");
        this.places.value = String(viewport.episode?.finding ?? "");
        this.search.value = getText("highlight") ?? "";
        this.layers.messages.setAttribute("aria-pressed", String(isShown("messages")));
        this.layers.critical.setAttribute("aria-pressed", String(isShown("critical")));
    }

    show() {
        const { context, width, height } = prepareCanvas(this.canvas);
        const viewport = (this.viewport = new Viewport(this.trace, width, height));
        const picture = this.picture();
        const item = selectedItem(viewport);
        const { count, shown } = isShown("messages") ? chooseMessages(viewport) : { count: 0, shown: [] };
        this.messages = shown;

        /**
         * @param {number} left
         * @param {number} right
         */
        const clip = (left, right) => {
            context.beginPath();
            context.rect(left, 0, right - left, viewport.height);
            context.clip();
        };
        context.translate(viewport.left, AXIS_HEIGHT);
        drawAxis(context, viewport);
        clip(-viewport.left, width);
        drawNames(context, viewport);
        clip(0, viewport.width);
        picture.draw(context);
        if (isShown("critical")) drawCriticalHops(context, viewport);
        drawMessages(context, viewport, shown);
        if (item) drawSelection(context, viewport, item);

        this.navigator.draw(viewport);
        fillSidebar(this.sidebar, viewport, picture.columns, item);
        this.showControls(count);
    }
}

/** @type {import("partitur/shell/view.js").View} */
export const timelineView = {
    id: "timeline",
    title: "Timeline",
    isAvailable: hasTrace,
    prefetch: prepare,
    async create(root) {
        const timeline = new Timeline(await prepare(), root);
        return () => timeline.show();
    },
    keys: KEYS,
};
