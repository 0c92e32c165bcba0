// Sums up what one or more lanes do in each column of pixels.

import { ACTIVITY_COUNT, COMPUTATION } from "partitur/timeline/activities.js";
import { chooseSources } from "partitur/timeline/sources.js";

/** @import { Paths } from "partitur/timeline/paths.js" */
/** @import { Lane, Span } from "partitur/timeline/trace.js" */

export const NO_BOUNDARY = 2 ** 31 - 1;

export class Columns {
    /**
     * @param {Paths} paths
     * @param {Span} span
     * @param {number} count
     * @param {Uint8Array} highlighted By call path.
     */
    constructor(paths, span, count, highlighted) {
        this.paths = paths;
        this.span = span;
        this.from = span.from;
        this.count = count;
        this.scale = count / (span.to - span.from);
        this.highlighted = highlighted;

        // By column. A lane adds up to 1.
        this.shares = new Float32Array(count * ACTIVITY_COUNT);
        this.shade = new Float32Array(count);
        this.dimmed = new Float32Array(count);
        this.critical = new Float32Array(count);
        /** The share of the largest piece, and its call path. */
        this.largest = new Float32Array(count);
        this.path = new Int32Array(count);
        /** The least depth of the stack after a call or return. */
        this.boundary = new Int32Array(count);
        this.isSummary = new Uint8Array(count);
        this.clear();

        // In ticks, over all lanes so far.
        this.byActivity = new Float64Array(ACTIVITY_COUNT);
        this.byPath = new Float64Array(paths.count);
        /** Whether no summary has gone into them. */
        this.isExact = true;
    }

    clear() {
        for (const values of [this.shares, this.shade, this.dimmed, this.critical, this.largest]) values.fill(0);
        this.isSummary.fill(0);
        this.path.fill(-1);
        this.boundary.fill(NO_BOUNDARY);
    }

    /** @param {Span} span */
    markAsSummary({ from, to }) {
        this.isExact = false;
        this.isSummary.fill(1, Math.round((from - this.from) * this.scale), Math.round((to - this.from) * this.scale));
    }

    /** @param {Lane} lane */
    addLane(lane) {
        for (const part of chooseSources(lane, this.span, 1 / this.scale)) part.source?.addTo(this, part);
    }

    /**
     * @param {number} from
     * @param {number} to
     * @param {number} activity
     * @param {number} path
     * @param {number} density The fraction of that time which is spent so.
     */
    add(from, to, activity, path, density) {
        const left = (from - this.from) * this.scale;
        const right = Math.min((to - this.from) * this.scale, this.count);
        const shade = activity === COMPUTATION && path >= 0 ? this.paths.shade[path] : 0;
        const dimming = path >= 0 ? 1 - this.highlighted[path] : 0;
        this.byActivity[activity] += (to - from) * density;
        if (path >= 0) this.byPath[path] += (to - from) * density;
        for (let column = left | 0; column < right; column++) {
            const share = ((right < column + 1 ? right : column + 1) - (left > column ? left : column)) * density;
            this.shares[column * ACTIVITY_COUNT + activity] += share;
            this.shade[column] += shade * share;
            this.dimmed[column] += dimming * share;
            if (share > this.largest[column]) {
                this.largest[column] = share;
                this.path[column] = path;
            }
        }
    }

    /**
     * @param {number} from
     * @param {number} to
     * @param {number} density
     */
    addCritical(from, to, density) {
        const left = (from - this.from) * this.scale;
        const right = Math.min((to - this.from) * this.scale, this.count);
        for (let column = left | 0; column < right; column++)
            this.critical[column] += (Math.min(right, column + 1) - Math.max(left, column)) * density;
    }

    /**
     * @param {number} time
     * @param {number} path The one that begins or goes on.
     */
    addBoundary(time, path) {
        const column = ((time - this.from) * this.scale + 0.5) | 0;
        const depth = path < 0 ? 0 : this.paths.depth[path] + 1;
        if (column < this.count && depth < this.boundary[column]) this.boundary[column] = depth;
    }
}
