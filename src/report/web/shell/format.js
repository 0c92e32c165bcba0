// Numbers as people read them.

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value */
export function formatCount(value) {
    return wholeNumbers.format(value);
}

/**
 * Rounds to significant digits, but never before the decimal point.
 * @param {number} value
 */
function formatNumber(value, digits = 3) {
    const rounded = Math.abs(Number(value.toPrecision(digits)));
    if (value === 0 || rounded >= 10 ** (digits - 1)) return formatCount(value);
    return value.toPrecision(digits).replace(/\d{4,}(?=\.)/, (whole) => formatCount(Number(whole)));
}

/**
 * In the largest unit that leaves a digit before the point.
 * @param {number} value
 * @param {[size: number, name: string][]} units Largest first.
 * @param {number} digits
 */
function formatScaled(value, units, digits) {
    const magnitude = Math.abs(Number(value.toPrecision(digits)));
    const [size, name] = units.find(([candidate]) => magnitude >= candidate) ?? units[units.length - 1];
    return `${formatNumber(value / size, digits)} ${name}`;
}

/** @param {number} seconds */
export function formatSeconds(seconds, digits = 3) {
    // prettier-ignore
    return seconds === 0 ? "0 s" : formatScaled(seconds, [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]], digits);
}

/** @param {number} bytes */
export function formatBytes(bytes, digits = 3) {
    if (Math.abs(bytes) < 1e3) return `${formatCount(bytes)} B`;
    // prettier-ignore
    return formatScaled(bytes, [[1e15, "PB"], [1e12, "TB"], [1e9, "GB"], [1e6, "MB"], [1e3, "kB"]], digits);
}

/** @param {number} fraction 1 is 100%. */
export function formatPercent(fraction, decimals = 1) {
    return Number.isFinite(fraction) ? `${(100 * fraction).toFixed(decimals)}%` : "–";
}

/**
 * @param {number} value
 * @param {string} unit As in a .cubex file: "sec", "bytes", "occ" or another.
 */
export function formatValue(value, unit, digits = 3) {
    if (unit === "sec") return formatSeconds(value, digits);
    if (unit === "bytes") return formatBytes(value, digits);
    return Number.isInteger(value) ? formatCount(value) : formatNumber(value, digits);
}

/**
 * As in "1 rank" and "4,096 ranks".
 * @param {number} count
 * @param {string} singular
 */
export function countOf(count, singular, plural = `${singular}s`) {
    return `${formatCount(count)} ${count === 1 ? singular : plural}`;
}
