// Paints columns as pixels. The activities in a column are stacked, or dithered where the row is too thin for that.

import { colour } from "partitur/shell/theme.js";
import { ACTIVITIES, ACTIVITY_COUNT, COMPUTATION, MPI } from "partitur/timeline/activities.js";

/** @import { Columns } from "partitur/timeline/columns.js" */

/** How much lighter or darker a function may be, of 255. */
const SHADE_RANGE = 22;
const LOWEST_STACK = 4;
/** Steps that spread thresholds evenly over a plane: the inverse plastic number and its square. */
const [DITHER_X, DITHER_Y] = [0.7548777, 0.5698403];
export const DIMMED_OPACITY = 0.22;

/** @param {string} name */
function channelsOf(name) {
    const value = parseInt(colour(name).slice(1), 16);
    return [value >> 16, (value >> 8) & 255, value & 255];
}

/**
 * MPI and waiting meet in every lane, so they differ in lightness as well as in hue.
 * @param {number} activity
 * @param {number} shade From -1 to 1.
 */
function shadedChannels(activity, shade = 0) {
    const change = SHADE_RANGE * (activity === MPI ? 1.4 : shade);
    return channelsOf(ACTIVITIES[activity].colour).map((value) => Math.min(value + change, 255));
}

/**
 * @param {number} activity
 * @param {number} [shade]
 */
export function shadedColour(activity, shade) {
    return `rgb(${shadedChannels(activity, shade)})`;
}

export class Raster {
    /**
     * @param {number} width
     * @param {number} height
     */
    constructor(width, height) {
        this.image = new ImageData(Math.max(width, 1), Math.max(height, 1));
        this.palette = Float32Array.from(ACTIVITIES.flatMap((_, activity) => shadedChannels(activity)));
        this.ink = channelsOf("text");
        /** Red, green, blue and coverage of each pixel in one column, from the bottom. */
        this.sums = new Float32Array(4 * (this.image.height + 2));
    }

    /**
     * Idle time stays transparent.
     * @param {Columns} columns
     * @param {number} laneCount How many lanes they hold.
     * @param {number} top
     * @param {number} height At most the image's.
     */
    paint(columns, laneCount, top, height) {
        if (height < LOWEST_STACK) return this.dither(columns, laneCount, top, height);
        const { data, width } = this.image;
        const { sums } = this;
        for (let column = 0; column < width; column++) {
            const filled = this.stack(columns, column, height / laneCount, height);
            const dimming = filled > 0 ? (columns.dimmed[column] * height) / laneCount / filled : 0;
            const opacity = 255 * (1 - dimming * (1 - DIMMED_OPACITY));
            for (let pixel = 0; pixel < filled; pixel++) {
                const y = top + height - 1 - pixel;
                const [from, at] = [4 * pixel, 4 * (y * width + column)];
                const coverage = sums[from + 3];
                if (y >= 0 && at < data.length) {
                    data[at] = sums[from] / coverage;
                    data[at + 1] = sums[from + 1] / coverage;
                    data[at + 2] = sums[from + 2] / coverage;
                    data[at + 3] = coverage * opacity;
                }
                sums[from] = sums[from + 1] = sums[from + 2] = sums[from + 3] = 0;
            }
        }
    }

    /**
     * Each pixel gets one activity, since a blend of two would look like a third.
     * @param {Columns} columns
     * @param {number} laneCount
     * @param {number} top
     * @param {number} height
     */
    dither({ shares, shade, dimmed }, laneCount, top, height) {
        const { data, width } = this.image;
        const { palette } = this;
        for (let y = Math.max(top, 0); y < Math.min(top + height, this.image.height); y++)
            for (let column = 0, at = 4 * y * width; column < width; column++, at += 4) {
                const threshold = column * DITHER_X + y * DITHER_Y;
                let rest = (threshold - Math.floor(threshold)) * laneCount;
                let activity = 0;
                while (activity < ACTIVITY_COUNT && (rest -= shares[column * ACTIVITY_COUNT + activity]) >= 0)
                    activity++;
                if (activity === ACTIVITY_COUNT) continue;
                const change = activity === COMPUTATION ? (SHADE_RANGE * shade[column]) / laneCount : 0;
                data[at] = palette[3 * activity] + change;
                data[at + 1] = palette[3 * activity + 1] + change;
                data[at + 2] = palette[3 * activity + 2] + change;
                data[at + 3] = 255 * (1 - (dimmed[column] / laneCount) * (1 - DIMMED_OPACITY));
            }
    }

    /**
     * Fills `sums`, and returns how high.
     * @param {Columns} columns
     * @param {number} column
     * @param {number} scale Pixels for a share of 1.
     * @param {number} height
     */
    stack(columns, column, scale, height) {
        const { sums, palette } = this;
        let bottom = 0;
        for (let activity = 0; activity < ACTIVITY_COUNT; activity++) {
            const share = columns.shares[column * ACTIVITY_COUNT + activity];
            if (share === 0) continue;
            const top = Math.min(bottom + share * scale, height);
            const shade = activity === COMPUTATION ? (SHADE_RANGE * columns.shade[column]) / share : 0;
            for (let pixel = bottom | 0; pixel < top; pixel++) {
                const coverage = (top < pixel + 1 ? top : pixel + 1) - (bottom > pixel ? bottom : pixel);
                sums[4 * pixel] += coverage * (palette[3 * activity] + shade);
                sums[4 * pixel + 1] += coverage * (palette[3 * activity + 1] + shade);
                sums[4 * pixel + 2] += coverage * (palette[3 * activity + 2] + shade);
                sums[4 * pixel + 3] += coverage;
            }
            bottom = top;
        }
        return bottom;
    }

    /**
     * A line that is as strong as the lanes' part in the critical path.
     * @param {Columns} columns
     * @param {{top: number, height: number}} line
     */
    paintCritical(columns, { top, height }) {
        const { data, width } = this.image;
        for (let y = Math.max(top, 0); y < Math.min(top + height, this.image.height); y++)
            for (let column = 0; column < width; column++) {
                const strength = Math.min(columns.critical[column], 1);
                if (strength === 0) continue;
                const at = 4 * (y * width + column);
                const opacity = data[at + 3] + (255 - data[at + 3]) * strength;
                for (let i = 0; i < 3; i++) data[at + i] += ((this.ink[i] - data[at + i]) * strength * 255) / opacity;
                data[at + 3] = opacity;
            }
    }

    /** To be drawn with drawImage, which unlike putImageData blends and scales. */
    toCanvas() {
        const canvas = document.createElement("canvas");
        canvas.width = this.image.width;
        canvas.height = this.image.height;
        canvas.getContext("2d")?.putImageData(this.image, 0, 0);
        return canvas;
    }
}
