// Ways to lay out the locations in a plane.

/**
 * @import { System, Topology } from "partitur/profile/system.js"
 *
 * @typedef {object} Grid
 * @property {number} columns
 * @property {number} rows
 * @property {{location: number, column: number, row: number, coordinates?: string}[]} cells
 * @property {string} axes
 */

/**
 * Processes side by side, in as many bands as make the grid wide rather than long.
 * @param {System} system
 * @returns {Grid}
 */
export function processGrid({ forest, firstProcess, firstLocation }) {
    const processes = Array.from({ length: firstLocation - firstProcess }, (_, i) =>
        forest.childrenOf(firstProcess + i),
    );
    const height = processes.reduce((most, locations) => Math.max(most, locations.length), 1);
    const band = height > 1 ? height + 1 : 1;
    const columns = Math.min(
        processes.length,
        2 ** Math.max(Math.round(Math.log2(2 * processes.length * band) / 2), 4),
    );
    const cells = processes.flatMap((locations, process) =>
        Array.from(locations, (item, thread) => ({
            location: item - firstLocation,
            column: process % columns,
            row: Math.floor(process / columns) * band + thread,
        })),
    );
    const rows = (Math.ceil(processes.length / columns) - 1) * band + height;
    return { columns, rows, cells, axes: height > 1 ? "→ process   ↓ thread" : "→ process" };
}

/**
 * The first two dimensions that are longer than 1 span a slice. The others count the slices, which lie side by side.
 * @param {Topology} topology
 * @returns {Grid}
 */
export function topologyGrid({ dimensions, points }) {
    const axes = dimensions
        .map(({ name, size }, index) => ({ name: name || `dimension ${index}`, size, index }))
        .filter(({ size }) => size > 1);
    const [across, down, ...others] = axes;
    const [width, height] = [across?.size ?? 1, down?.size ?? 1];
    const sliceCount = others.reduce((count, { size }) => count * size, 1);
    const slicesAcross = Math.min(Math.ceil(Math.sqrt((2 * sliceCount * (height + 1)) / (width + 1))), sliceCount);
    const cells = points.map(([location, text]) => {
        const point = text.trim().split(/\s+/).map(Number);
        const slice = others.reduce((sum, { size, index }) => sum * size + point[index], 0);
        return {
            location,
            column: (slice % slicesAcross) * (width + 1) + (point[across?.index] ?? 0),
            row: Math.floor(slice / slicesAcross) * (height + 1) + (point[down?.index] ?? 0),
            coordinates: point.join(", "),
        };
    });
    const words = [
        across && `→ ${across.name}`,
        down && `↓ ${down.name}`,
        others.length > 0 && `slices: ${others.map(({ name }) => name).join(", ")}`,
    ];
    return {
        columns: slicesAcross * (width + 1) - 1,
        rows: Math.ceil(sliceCount / slicesAcross) * (height + 1) - 1,
        cells,
        axes: words.filter(Boolean).join("   "),
    };
}
