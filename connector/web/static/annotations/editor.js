// The form in which a note is written. What is typed is kept in the browser's storage until it is saved or discarded.

import { stored } from "../outbox.js";
import { view } from "../reader/page.js";
import { byId, lengthOf, limits, message, newId } from "./page.js";
import { save, STORAGE_KEY } from "./saving.js";

const DRAFT_KEY = `${STORAGE_KEY}:draft:`;

const form = byId("annotation-editor");
const field = form.elements.note;
let draft = null;
let isStored = true;

const isChanged = () => draft && field.value !== draft.was;

function remember() {
  const used = lengthOf(field.value);
  byId("annotation-length").textContent = message("length", { used, most: limits.note });
  field.setCustomValidity(used > limits.note ? message("note_too_long", { most: limits.note }) : "");
  const [key, json] = [DRAFT_KEY + draft.id, JSON.stringify({ ...draft, note: field.value })];
  isStored = stored((all) => (isChanged() ? all.setItem(key, json) : all.removeItem(key))) !== null;
}

function show(annotation) {
  draft = annotation;
  form.querySelector("label span").textContent = message("note_on", draft);
  Object.assign(field, { value: draft.note, required: draft.kind === "note" });
  form.hidden = false;
  byId("annotation-add").hidden = true;
  remember();
}

function close() {
  stored((all) => all.removeItem(DRAFT_KEY + draft.id));
  draft = null;
  form.hidden = true;
  byId("annotation-add").hidden = false;
  byId("annotation-add").focus();
}

/** Save and close, and return true; or else point out what is wrong with the text. */
function finish() {
  if (!field.value.trim()) field.value = "";
  if (!form.reportValidity()) return false;
  if (isChanged()) save({ ...draft, note: field.value.toWellFormed?.() ?? field.value });
  close();
  return true;
}

/** Edit an annotation's note, or write a new one. A note that is being written is saved first. */
export function edit({ id = newId(), note = "", revision = view.revision, ...rest }) {
  if (draft?.id !== id) {
    if (isChanged() && !finish()) return;
    show({ ...rest, id, revision, note, was: note });
  }
  field.focus();
}

/** Take up a note that an earlier visit left unfinished, and return whether there is one. */
export function resume() {
  const [, json] = stored((all) => Object.entries(all).find(([key]) => key.startsWith(DRAFT_KEY))) ?? [];
  if (json) show(JSON.parse(json));
  return Boolean(json);
}

field.addEventListener("input", remember);
field.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && form.requestSubmit());
form.addEventListener("reset", close);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (finish()) resume();
});
addEventListener("beforeunload", (event) => isChanged() && !isStored && event.preventDefault());
