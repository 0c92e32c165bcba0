// Loads the timeline's blocks, which src/report/page/timeline writes. Times are ticks since the start of the timeline.

import { loadDiagnosis } from "partitur/overview/diagnosis.js";
import { hasBlock, once, readBytes, readJson } from "partitur/shell/blocks.js";
import { NumberReader } from "partitur/timeline/numbers.js";
import { Paths } from "partitur/timeline/paths.js";
import { Band, CloseUp } from "partitur/timeline/sources.js";

/** @typedef {{from: number, to: number}} Span */
/** @typedef {{metric: string, title: string, activity: number, isPolling: boolean}} StallKind */
/** @typedef {Span & {kind: StallKind, duration: number, path: number, causer: number}} Stall A wait, fork or join. */
/** @typedef {Span & {lane: number}} CriticalSpan */
/** @typedef {Span & {sender: number, receiver: number, bytes: number, tag: number}} Message */
/** @typedef {Span & {finding: number, title: string, location: number}} Episode The worst instance of a finding. */

/**
 * @typedef {object} Description
 * @property {number} ticksPerSecond
 * @property {number} startSeconds
 * @property {Span} run
 * @property {Span} home The window of --from and --to, or else the phase in focus, or all after MPI_Init.
 * @property {import("partitur/timeline/paths.js").Region[]} regions
 * @property {string[]} names
 * @property {StallKind[]} stalls
 */

export const TAG_OF_PUT = 2 ** 32 - 2;
export const TAG_OF_GET = 2 ** 32 - 1;

export class Lane {
    /**
     * @param {NumberReader} reader
     * @param {string[]} names
     * @param {number} index
     */
    constructor(reader, names, index) {
        this.index = index;
        this.rank = reader.number();
        this.thread = reader.number();
        const inCube = reader.optional();
        /** Its name in the URL. */
        this.location = inCube >= 0 ? inCube : -1 - index;
        this.endsEarly = reader.number() === 1;
        this.name = names[reader.number()];
        this.process = names[reader.number()] || `Rank ${this.rank}`;
        this.node = names[reader.number()];
        /** @type {(Band | CloseUp)[]} The coarsest first. */
        this.sources = [];
        /** Of its deepest call path. */
        this.depth = 0;
        /** @type {Stall[]} */
        this.stalls = [];
        /** @type {CriticalSpan[]} */
        this.critical = [];
    }
}

/**
 * A list of spans in order, each followed by what `complete` reads.
 * @template T
 * @param {NumberReader} reader
 * @param {(from: number, to: number) => T} complete
 */
function readSpans(reader, complete) {
    const list = [];
    for (let left = reader.number(), time = 0; left > 0; left--) {
        const from = time + reader.number();
        time = from + reader.number();
        list.push(complete(from, time));
    }
    return list;
}

export class Trace {
    /**
     * @param {Description} description
     * @param {NumberReader} tables
     * @param {import("partitur/overview/diagnosis.js").Finding[]} findings
     */
    constructor(description, tables, findings) {
        this.ticksPerSecond = description.ticksPerSecond;
        this.startSeconds = description.startSeconds;
        this.run = description.run;
        this.home = description.home;
        this.stallKinds = description.stalls;
        /** @type {Episode[]} */
        this.episodes = findings.flatMap(({ title, episode }, finding) =>
            episode ? { ...episode, finding, title, from: this.ticks(episode.from), to: this.ticks(episode.to) } : [],
        );
        this.paths = new Paths(tables, description.regions);
        this.lanes = Array.from({ length: tables.number() }, (_, index) => new Lane(tables, description.names, index));
        this.hasThreads = this.lanes.some(({ thread }) => thread > 0);
        this.isComplete = true;
        /** @type {Message[]} */
        this.messages = [];
        /** @type {CriticalSpan[]} In order. */
        this.criticalPath = [];
    }

    /** @param {number} seconds Since the start of the trace. */
    ticks(seconds) {
        return (seconds - this.startSeconds) * this.ticksPerSecond;
    }

    /** @param {number} ticks */
    seconds(ticks) {
        return this.startSeconds + ticks / this.ticksPerSecond;
    }

    /** @param {number | undefined} location */
    laneOf(location) {
        return this.lanes.find((lane) => lane.location === location);
    }

    /** @param {Lane} lane */
    titleOf(lane) {
        return this.hasThreads ? `${lane.process}, ${lane.name}` : lane.process;
    }

    /**
     * @param {Lane} lane
     * @param {Band | CloseUp} source
     */
    addSource(lane, source) {
        const { paths } = source;
        const { depth } = this.paths;
        lane.sources.push(source);
        for (let i = 0; i < paths.length; i++)
            if (paths[i] >= 0 && depth[paths[i]] > lane.depth) lane.depth = depth[paths[i]];
    }

    /** @param {NumberReader} reader */
    readSummary(reader) {
        this.isComplete = false;
        for (const lane of this.lanes) {
            for (let left = reader.number(); left > 0; left--) this.addSource(lane, new Band(reader));
            lane.sources.sort((a, b) => b.resolution - a.resolution);
        }
    }

    /** @param {NumberReader} reader */
    readDetail(reader) {
        for (const lane of this.lanes) {
            for (let left = reader.number(); left > 0; left--) this.addSource(lane, new CloseUp(reader, lane));
            lane.stalls = readSpans(reader, (from, to) => {
                const kind = this.stallKinds[reader.number()];
                const duration = to - from - reader.number();
                return { from, to, kind, duration, path: reader.optional(), causer: reader.optional() };
            });
            lane.critical = readSpans(reader, (from, to) => ({ from, to, lane: lane.index }));
            this.readMessages(reader, lane.index);
            this.readMessages(reader, lane.index);
        }
        this.criticalPath = this.lanes.flatMap((lane) => lane.critical).sort((a, b) => a.from - b.from);
    }

    /**
     * A lane has one list of the messages that it receives, and one of its accesses to windows.
     * @param {NumberReader} reader
     * @param {number} lane
     */
    readMessages(reader, lane) {
        for (let left = reader.number(), to = 0; left > 0; left--) {
            to += reader.difference();
            const from = to - reader.difference();
            const peer = lane + reader.difference();
            const bytes = reader.number();
            const tag = reader.number();
            const isPut = tag === TAG_OF_PUT;
            this.messages.push({ from, to, sender: isPut ? lane : peer, receiver: isPut ? peer : lane, bytes, tag });
        }
    }
}

export function hasTrace() {
    return hasBlock("timeline/summary") || hasBlock("timeline/detail");
}

/** @param {string} name */
async function openBlock(name) {
    return hasBlock(name) ? new NumberReader(await readBytes(name)) : undefined;
}

export const loadTrace = once(async () => {
    const [{ findings }, description, tables, summary, detail] = await Promise.all([
        loadDiagnosis(),
        readJson("timeline/description"),
        readBytes("timeline/tables"),
        openBlock("timeline/summary"),
        openBlock("timeline/detail"),
    ]);
    const trace = new Trace(/** @type {Description} */ (description), new NumberReader(tables), findings);
    if (summary) trace.readSummary(summary);
    if (detail) trace.readDetail(detail);
    return trace;
});
