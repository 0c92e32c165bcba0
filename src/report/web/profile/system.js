// The machine, its nodes, processes and locations, as one forest. The locations are its last items.

import { Forest, NONE } from "partitur/profile/forest.js";

/**
 * @typedef {[name: string, parent: number]} Part
 *
 * @typedef {object} Topology
 * @property {string | null} name
 * @property {{name: string | null, size: number}[]} dimensions
 * @property {[location: number, coordinates: string][]} points
 *
 * @typedef {{nodes: Part[], processes: Part[], locations: Part[], topologies: Topology[]}} SystemDescription
 */

export class System {
    /** @param {SystemDescription} description */
    constructor({ nodes, processes, locations, topologies }) {
        this.firstProcess = nodes.length;
        this.firstLocation = nodes.length + processes.length;
        this.locationCount = locations.length;
        this.topologies = topologies;
        const parts = nodes.concat(processes, locations);
        this.names = parts.map(([name]) => name);
        this.forest = new Forest(
            Int32Array.from(parts, ([, parent], item) =>
                parent !== NONE && item >= this.firstLocation ? this.firstProcess + parent : parent,
            ),
        );
    }

    /**
     * As in "MPI Rank 3, OMP thread 1".
     * @param {number} location
     */
    locationName(location) {
        const item = this.firstLocation + location;
        const process = this.forest.parents[item];
        return this.forest.childCount(process) > 1
            ? `${this.names[process]}, ${this.names[item]}`
            : this.names[process];
    }
}
