// Keeps this deck's annotations in step with the server. A change waits in the browser's storage until it is saved.

import { stored } from "../outbox.js";
import { home, view } from "../reader/page.js";
import { newId } from "./page.js";

const FIRST_RETRY_MS = 2000;
const LAST_RETRY_MS = 60_000;
const TIMEOUT_MS = 20_000;
// These concern one change, so the others may still be saved.
const REFUSALS = { 400: "refused", 404: "refused", 409: "full", 413: "refused" };

export const STORAGE_KEY = `lector-annotations:${home}${document.body.dataset.learner}:${view.deck}`;
const CHANGE_KEY = `${STORAGE_KEY}:change:`;
const headers = { "Content-Type": "application/json", "X-Form-Token": document.querySelector("[name=form_token]").value };

// Changes that the browser's storage would not take.
const inMemory = new Map();
let saved = [];
let lastTime = 0;
let retryMs = FIRST_RETRY_MS;
let retrying;
let running = Promise.resolve();

/** Dispatches "change", and after each exchange with the server "synced" with `{problem, sent}`. */
export const saving = new EventTarget();

/** Return the unsaved changes as `[key, change]`, oldest first. Other tabs may have added some. */
function waiting() {
  const kept = stored((all) => Object.entries(all).filter(([key]) => key.startsWith(CHANGE_KEY))) ?? [];
  return [...kept, ...inMemory].sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, json]) => [key, JSON.parse(json)]);
}

function drop(key) {
  inMemory.delete(key);
  stored((all) => all.removeItem(key));
}

function applied(list, change) {
  if (change.removed) return list.filter(({ id }) => id !== change.id);
  return list.some(({ id }) => id === change.id) ? list.map((one) => (one.id === change.id ? change : one)) : [...list, change];
}

/** Return the annotations as they will be once everything is saved. */
export const annotations = () => waiting().reduce((list, [, change]) => applied(list, { ...change, unsaved: true }), saved);

function queue(change) {
  lastTime = Math.max(Date.now(), lastTime + 1);
  const [key, json] = [`${CHANGE_KEY}${lastTime}:${newId()}`, JSON.stringify(change)];
  if (stored((all) => all.setItem(key, json)) === null) inMemory.set(key, json);
  saving.dispatchEvent(new Event("change"));
  sync();
}

/** Add an annotation, or change the note of the one with this `id`. */
export function save(annotation) {
  queue({ id: newId(), deck: view.deck, revision: view.revision, note: "", quote: "", ...annotation });
}

export function remove(id) {
  for (const [key, change] of waiting()) if (change.id === id) drop(key);
  queue({ id, removed: true });
}

const request = (path, options) => fetch(`${home}annotations${path}`, { headers, signal: AbortSignal.timeout(TIMEOUT_MS), ...options });
const problemOf = (reply, otherwise) => ([401, 403].includes(reply?.status) ? "ended" : otherwise);

async function exchange() {
  let [problem, sent] = [null, 0];
  const refused = new Set();
  for (const [key, change] of waiting()) {
    if (refused.has(change.id)) continue;
    const options = change.removed ? { method: "DELETE" } : { method: "PUT", body: JSON.stringify(change) };
    const reply = await request(`/${change.id}`, { ...options, keepalive: true }).catch(() => null);
    if (reply?.status === 204) {
      saved = applied(saved, { ...change, unsaved: false });
      drop(key);
      sent += 1;
    } else if (reply?.status in REFUSALS) {
      refused.add(change.id);
      problem = REFUSALS[reply.status];
    } else return { problem: problemOf(reply, "offline"), sent };
  }
  const reply = await request(`?deck=${view.deck}&revision=${view.revision}`).catch(() => null);
  const list = reply?.ok && (await reply.json().catch(() => null));
  saved = list || saved;
  return { problem: problem ?? (list || reply?.status === 404 ? null : problemOf(reply, "unloaded")), sent };
}

/** Send what waits, in order and from one tab at a time, and fetch what the server has. */
export function sync() {
  running = running.then(async () => {
    clearTimeout(retrying);
    // A browser that denies storage also denies locks, and its tabs then share no changes.
    const detail = await (navigator.locks?.request(STORAGE_KEY, exchange).catch(exchange) ?? exchange());
    if (detail.problem) retrying = setTimeout(sync, retryMs);
    retryMs = detail.problem ? Math.min(2 * retryMs, LAST_RETRY_MS) : FIRST_RETRY_MS;
    saving.dispatchEvent(new Event("change"));
    saving.dispatchEvent(new CustomEvent("synced", { detail }));
  });
}

addEventListener("online", sync);
document.addEventListener("visibilitychange", () => document.hidden || sync());
addEventListener("beforeunload", (event) => inMemory.size && event.preventDefault());
