// A forest whose items are numbered so that a parent comes before its children. Loops over those numbers replace
// recursion, since a call tree can be 100,000 deep.

/** @typedef {(first: number, second: number) => number} Combine */

/**
 * Zero means "not visited", and is no extreme.
 * @type {Record<"sum" | "minimum" | "maximum", Combine>}
 */
export const COMBINE = {
    sum: (first, second) => first + second,
    minimum: (first, second) => (first && second ? Math.min(first, second) : first + second),
    maximum: (first, second) => (first && second ? Math.max(first, second) : first + second),
};

/** The parent of a root, and no item. */
export const NONE = -1;

export class Forest {
    /** @param {Int32Array} parents */
    constructor(parents) {
        this.parents = parents;
        this.size = parents.length;
        this.depths = new Uint32Array(this.size);
        this.starts = new Uint32Array(this.size + 3); // of the children of item - 1
        this.children = new Uint32Array(this.size);
        for (let item = 0; item < this.size; item++) {
            this.starts[parents[item] + 3]++;
            this.depths[item] = parents[item] === NONE ? 0 : this.depths[parents[item]] + 1;
        }
        for (let i = 1; i < this.starts.length; i++) this.starts[i] += this.starts[i - 1];
        for (let item = 0; item < this.size; item++) this.children[this.starts[parents[item] + 2]++] = item;
    }

    /** @param {number} item NONE gives the roots. */
    childrenOf(item) {
        return this.children.subarray(this.starts[item + 1], this.starts[item + 2]);
    }

    /** @param {number} item */
    childCount(item) {
        return this.starts[item + 2] - this.starts[item + 1];
    }

    /** @param {number} item */
    rootOf(item) {
        while (this.parents[item] !== NONE) item = this.parents[item];
        return item;
    }

    /**
     * Each item's value together with those of all below it.
     * @param {Float64Array} own
     * @param {Combine} combine
     */
    accumulate(own, combine) {
        const { parents } = this;
        const whole = own.slice();
        for (let item = this.size - 1; item >= 0; item--)
            if (parents[item] !== NONE) whole[parents[item]] = combine(whole[parents[item]], whole[item]);
        return whole;
    }

    /**
     * Marks all that lies below a marked item.
     * @param {Uint8Array} marks
     */
    markDescendants(marks) {
        const { parents } = this;
        for (let item = 0; item < this.size; item++) if (parents[item] !== NONE) marks[item] |= marks[parents[item]];
        return marks;
    }

    /**
     * Marks all that lies above a marked item.
     * @param {Uint8Array} marks
     */
    markAncestors(marks) {
        const { parents } = this;
        for (let item = this.size - 1; item >= 0; item--)
            if (parents[item] !== NONE) marks[parents[item]] |= marks[item];
        return marks;
    }

    /**
     * Marks for these items alone.
     * @param {number[]} items NONE is ignored.
     */
    marks(...items) {
        const marks = new Uint8Array(this.size);
        for (const item of items) if (item !== NONE) marks[item] = 1;
        return marks;
    }
}
