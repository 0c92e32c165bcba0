// Values by location, in the encoding of src/report/page/row_codec.h and distributions.h.

const WIDTH_MASK = 0x0f;
const WIDTH_EVEN = 0;
const WIDTH_COARSE = 1;
const WIDTH_FINE = 2;
const WIDTH_EXACT = 8;
const WIDTH_LEFT_OUT = 15;
const ROW_SPARSE = 0x10;
const ROW_ROUNDED = 0x20;

const BITS_IN_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => byte.toString(2).replaceAll("0", "").length);

/** Walks through a metric's block, one row at a time. */
export class RowReader {
    /**
     * @param {ArrayBuffer} block
     * @param {number} length The number of locations.
     */
    constructor(block, length) {
        this.bytes = new Uint8Array(block);
        this.view = new DataView(block);
        this.row = new Float64Array(length);
        this.end = 0; // of the present row
        this.flags = 0;
        this.bitmapStart = 0;
        this.valuesStart = 0;
        this.count = 0;
    }

    get width() {
        return this.flags & WIDTH_MASK;
    }

    get isLeftOut() {
        return this.width === WIDTH_LEFT_OUT;
    }

    get isRounded() {
        return (this.flags & ROW_ROUNDED) !== 0;
    }

    nextRow() {
        this.flags = this.bytes[this.end++];
        if (this.isLeftOut) return;
        this.bitmapStart = this.end;
        this.count = this.row.length;
        if (this.flags & ROW_SPARSE) {
            this.end += Math.ceil(this.row.length / 8);
            this.count = 0;
            for (let at = this.bitmapStart; at < this.end; at++) this.count += BITS_IN_BYTE[this.bytes[at]];
        }
        this.valuesStart = this.end;
        const { width } = this;
        this.end += this.count * width + (width === WIDTH_COARSE || width === WIDTH_FINE ? 16 : 0);
    }

    /** After the rows of all cells. Undefined at the end. */
    nextRemainder() {
        if (this.end >= this.bytes.length) return undefined;
        const remainder = {
            node: this.view.getUint32(this.end, true),
            total: this.view.getFloat64(this.end + 4, true),
        };
        this.end += 12;
        this.nextRow();
        return remainder;
    }

    /**
     * The present row, valid until the next is read.
     * @param {number} total
     * @param {boolean} isSum Otherwise the total is an extreme.
     */
    read(total, isSum) {
        const { bytes, view, row, count, width, valuesStart: start } = this;
        if (width === WIDTH_EVEN) {
            row.fill(isSum ? total / count : total, 0, count);
        } else if (width === WIDTH_EXACT) {
            for (let i = 0; i < count; i++) row[i] = view.getFloat64(start + 8 * i, true);
        } else {
            const [base, step, first] = [view.getFloat64(start, true), view.getFloat64(start + 8, true), start + 16];
            if (width === WIDTH_COARSE) for (let i = 0; i < count; i++) row[i] = base + step * bytes[first + i];
            else for (let i = 0; i < count; i++) row[i] = base + step * view.getUint16(first + 2 * i, true);
        }
        if (this.flags & ROW_SPARSE)
            for (let i = row.length - 1, next = count; i >= 0; i--)
                row[i] = bytes[this.bitmapStart + (i >> 3)] & (1 << (i & 7)) ? row[--next] : 0;
        return row;
    }
}
