// The blocks of data that src/report/page/document.c puts into the page.

/** @type {Map<string, Promise<ArrayBuffer>>} */
const unpacked = new Map();

/** @param {string} name */
export function hasBlock(name) {
    return document.getElementById(`block/${name}`) !== null;
}

/** @param {string} name */
async function unpack(name) {
    const element = document.getElementById(`block/${name}`);
    if (!element) throw new Error(`The block "${name}" is missing. Was the file cut short?`);
    const text = atob(element.textContent);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const inflater = new DecompressionStream("deflate");
    const writer = inflater.writable.getWriter();
    const [, , buffer] = await Promise.all([
        writer.write(bytes),
        writer.close(),
        new Response(inflater.readable).arrayBuffer(),
    ]);
    return buffer;
}

/**
 * Unpacks a block once, and keeps it.
 * @param {string} name
 */
export function readBytes(name) {
    const buffer = unpacked.get(name) ?? unpack(name);
    unpacked.set(name, buffer);
    return buffer;
}

/**
 * @param {string} name
 * @returns {Promise<unknown>}
 */
export async function readJson(name) {
    return JSON.parse(new TextDecoder().decode(await readBytes(name)));
}

/**
 * Makes a loader that runs once, however often it is called.
 * @template T
 * @param {() => Promise<T>} load
 */
export function once(load) {
    /** @type {Promise<T> | undefined} */
    let result;
    return () => (result ??= load());
}
