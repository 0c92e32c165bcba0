// What the flame graph draws of a metric.

/** @import { Profile } from "partitur/profile/profile.js" */

/**
 * Marks the calls that start and end MPI. They would fill the picture of a short run.
 * @param {import("partitur/profile/calls.js").Calls} calls
 */
export function markStartup({ regions, regionIds, forest }) {
    const isStartup = regions.map(({ name }) => /^MPI_(Init|Init_thread|Finalize)$/.test(name));
    return forest.markDescendants(forest.marks().map((_, node) => Number(isStartup[regionIds[node]])));
}

export class FlameValues {
    /**
     * @param {Profile} profile
     * @param {number} metric
     * @param {Uint8Array | undefined} ignored Marks nodes.
     */
    constructor(profile, metric, ignored) {
        this.profile = profile;
        this.metric = metric;
        this.ignored = ignored;
        this.unit = profile.metrics[metric].unit;
        const parts = profile.partsOf(metric, true);
        const { own, whole } = profile.valuesByNode(parts, ignored);
        this.own = own;
        this.whole = whole;
        this.total = this.sumOf(() => true);

        /** @type {(kind: string, label: string, belongs: (part: number) => boolean) => {kind: string, label: string, whole: Float64Array}[]} */
        const stripe = (kind, label, belongs) => {
            const members = new Set(
                parts
                    .slice(1)
                    .filter(belongs)
                    .flatMap((part) => profile.partsOf(part, true)),
            );
            const hasValues = [...members].some((part) => profile.ownTotals[part] > 0);
            return hasValues ? [{ kind, label, whole: profile.valuesByNode([...members], ignored).whole }] : [];
        };
        /** The parts of the metric that a line along each frame shows. */
        this.stripes = [
            ...stripe("wait", "Waiting", (part) => profile.metrics[part].isWaitState),
            ...stripe("muted", "Idle threads", (part) => profile.metrics[part].name === "omp_idle_threads"),
        ];
    }

    /** @param {(node: number) => boolean} counts */
    sumOf(counts) {
        const { isRepeated } = this.profile.calls;
        let sum = 0;
        for (let node = 0; node < this.own.length; node++) if (!isRepeated[node] && counts(node)) sum += this.own[node];
        return sum;
    }
}
