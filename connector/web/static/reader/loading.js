// Fetches the pictures and the text of this revision's slides, and keeps the latest in memory.

import { dispatch, element, home, view } from "./page.js";

const WIDTHS_PX = [1000, 1600, 2400];
const THUMBNAIL_PX = 400;
const PICTURES_KEPT = 24;
const RUN_PAGES = 16;
const REASONS = { 401: "signed_out", 403: "signed_out", 404: "gone", 409: "gone", 422: "text_only", 429: "busy", 503: "busy" };

const texts = new Map();
const runs = new Map();
const pictures = new Map();

/** `reason` is "offline", "failed" or one of REASONS. */
export class Missing extends Error {
  constructor(reason, retryAfterS = 0) {
    super(reason);
    Object.assign(this, { reason, retryAfterS });
  }
}

async function get(file, query, signal, read) {
  const address = `${home}decks/${view.deck}/${view.revision}/${file}?${new URLSearchParams(query)}`;
  let reply;
  try {
    reply = await fetch(address, { signal, priority: query.priority === "view" ? "high" : "low" });
    if (reply.ok) return await read(reply);
  } catch {
    throw new Missing(reply ? "failed" : "offline");
  }
  if (reply.status === 409) dispatch("new-revision");
  throw new Missing(REASONS[reply.status] ?? "failed", Number(reply.headers.get("Retry-After")));
}

async function decoded(reply) {
  const image = element("img", { alt: "", draggable: false, src: URL.createObjectURL(await reply.blob()) });
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
  return image;
}

/** Return a page's `{html, layer}` if it is in memory. */
export const keptText = (page) => texts.get(page);

/** Return the sharpest picture of a page that is in memory. */
export const keptPicture = (page) => pictures.get(page)?.image;

/** Text that is wanted ahead comes in runs of pages. The page in view waits for no other. */
export async function loadText(page, priority, signal) {
  if (!texts.has(page) && priority === "ahead") await loadRun(page - ((page - 1) % RUN_PAGES));
  if (!texts.has(page)) texts.set(page, await get(`${page}.json`, { priority }, signal, (reply) => reply.json()));
  return texts.get(page);
}

/** Fetch a run once. A turn does not cancel it, and a large one lacks its last pages. */
async function loadRun(first) {
  if (!runs.has(first)) runs.set(first, get(`${first}-${first + RUN_PAGES - 1}.json`, {}, null, (reply) => reply.json()));
  try {
    for (const [page, text] of Object.entries(await runs.get(first))) texts.set(Number(page), text);
  } catch (error) {
    runs.delete(first);
    throw error;
  }
}

/** Return a picture that is sharp when shown this many CSS pixels wide, or the sharpest that there is. */
export async function loadPicture(page, shownPx, priority, signal) {
  const width = WIDTHS_PX.find((one) => one >= 0.95 * shownPx * devicePixelRatio) ?? WIDTHS_PX.at(-1);
  if ((pictures.get(page)?.width ?? 0) < width) {
    const image = await get(`${page}.webp`, { width, priority }, signal, decoded);
    forget(page);
    pictures.set(page, { image, width });
    if (pictures.size > PICTURES_KEPT) forget(pictures.keys().next().value);
  }
  return keptPicture(page);
}

function forget(page) {
  if (pictures.has(page)) URL.revokeObjectURL(keptPicture(page).src);
  pictures.delete(page);
}

export function loadThumbnail(page, signal) {
  return get(`${page}.webp`, { width: THUMBNAIL_PX, priority: "thumbnail" }, signal, decoded);
}

/** Resolve after this long, or reject once the signal aborts. */
export function pause(ms, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    setTimeout(resolve, ms);
    signal.addEventListener("abort", () => reject(signal.reason), { once: true });
  });
}
