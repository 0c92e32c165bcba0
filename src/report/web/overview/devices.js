// The overview's cards on devices, their streams and their kernels.

import { siteName } from "partitur/overview/diagnosis.js";
import { card, meter } from "partitur/overview/figures.js";
import { element } from "partitur/shell/dom.js";
import { countOf, formatPercent, formatSeconds } from "partitur/shell/format.js";

/** @import { Devices, Diagnosis } from "partitur/overview/diagnosis.js" */

const SHOWN_STREAMS = 8;

/** @param {Devices} devices */
function totals(devices) {
    /** @type {[label: string, seconds: number | null][]} */
    const rows = [
        ["Kernels", devices.kernel_seconds],
        ["Copies", devices.copy_seconds],
        ["Copies beside a kernel", devices.copy_seconds > 0 ? devices.overlap_seconds : null],
        ["The host waits for kernels", devices.kernel_wait_seconds],
        ["The host waits for copies", devices.copy_wait_seconds],
        ["Streams wait for launches", devices.late_launch_seconds],
    ];
    return rows.map(
        ([label, seconds]) =>
            seconds !== null &&
            element(
                "tr",
                {},
                element("td", { class: "wide" }, label),
                element("td", { class: "number" }, formatSeconds(seconds)),
            ),
    );
}

/** @param {Devices} devices */
function deviceCard(devices) {
    const size = `${countOf(devices.count, "device")} with ${countOf(devices.stream_count, "stream")}`;
    const busy = devices.utilisation === null ? "" : `, busy ${formatPercent(devices.utilisation)} of the run`;
    return card("devices", "Devices", element("p", {}, `${size}${busy}.`), element("table", {}, ...totals(devices)));
}

/** @param {Devices} devices */
function streamCard({ streams, stream_count: count }) {
    const rows = streams
        .slice(0, SHOWN_STREAMS)
        .map(({ name, rank, utilisation, kernel_seconds, copy_seconds }) =>
            element(
                "tr",
                {},
                element("td", { class: "wide" }, name, element("span", { class: "muted" }, ` of rank ${rank}`)),
                utilisation !== null && meter(utilisation, "device"),
                element("td", { class: "number" }, formatSeconds(kernel_seconds + copy_seconds)),
            ),
        );
    return card("streams", count > rows.length ? "Busiest streams" : "Streams", element("table", {}, ...rows));
}

/** @param {Devices} devices */
function kernelCard({ kernels }) {
    const rows = kernels.map((kernel) =>
        element(
            "tr",
            { title: kernel.critical ? `${formatSeconds(kernel.critical)} on the critical path` : "" },
            element("td", { class: "wide" }, siteName({ ...kernel, call_path: kernel.call_path.slice(-1) })),
            element("td", { class: "number muted" }, countOf(kernel.visits, "run")),
            element("td", { class: "number muted" }, formatSeconds(kernel.seconds)),
            element("td", { class: "number" }, formatPercent(kernel.share)),
        ),
    );
    return rows.length > 0 && card("kernels", "Top kernels", element("table", {}, ...rows));
}

/** @param {Diagnosis} diagnosis */
export function deviceCards({ devices }) {
    return devices ? [deviceCard(devices), streamCard(devices), kernelCard(devices)] : [];
}
