// Reads the numbers of src/base/byte_stream.c.

export class NumberReader {
    /** @param {ArrayBuffer} buffer */
    constructor(buffer) {
        this.bytes = new Uint8Array(buffer);
        this.at = 0;
    }

    byte() {
        return this.bytes[this.at++];
    }

    number() {
        let value = 0;
        for (let scale = 1; ; scale *= 128) {
            const byte = this.bytes[this.at++];
            if (!(byte >= 128)) return value + byte * scale;
            value += (byte - 128) * scale;
        }
    }

    /** Gives -1 for none. */
    optional() {
        return this.number() - 1;
    }

    /** The sign is in the lowest bit. */
    difference() {
        const number = this.number();
        return number % 2 === 0 ? number / 2 : -(number + 1) / 2;
    }
}

/**
 * The first index below `count` for which `holds` is true, or `count`. It must be true for all later ones too.
 * @param {number} count
 * @param {(index: number) => boolean} holds
 */
export function firstWhere(count, holds) {
    let [low, high] = [0, count];
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (holds(middle)) high = middle;
        else low = middle + 1;
    }
    return low;
}

/**
 * Of the span that holds a time, or -1.
 * @param {{from: number, to: number}[]} spans In order.
 * @param {number} time
 */
export function indexAt(spans, time) {
    const index = firstWhere(spans.length, (at) => spans[at].to > time);
    return index < spans.length && spans[index].from <= time ? index : -1;
}

/**
 * @param {number} value
 * @param {number} least Wins if it is above `most`.
 * @param {number} most
 */
export function clamp(value, least, most) {
    return Math.max(Math.min(value, most), least);
}

/**
 * The smallest of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at least `least`.
 * @param {number} least
 */
export function roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}
