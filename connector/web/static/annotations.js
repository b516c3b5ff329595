// Connects the reader's annotation tools and panel to the slide in view.

import { edit, resume } from "./annotations/editor.js";
import { drawLists } from "./annotations/list.js";
import { byId, lengthOf, limits, message, panel } from "./annotations/page.js";
import { linesOf, paint, selectedIn } from "./annotations/quotes.js";
import { annotations, remove, save, saving, sync } from "./annotations/saving.js";
import { element, reader } from "./reader/page.js";

const TOGGLES = ["bookmark", "stuck"];

const tool = (name) => byId(`annotate-${name}`);
const [picker, told, problem] = ["picker", "told", "problem"].map((name) => byId(`annotation-${name}`));
// The slide on screen, as `{page, text}`. It is null while one is loading.
let shown = null;
let painted = { text: null };
let selectedAtPress = null;
let isFailing = false;

const onSlide = (kind) => annotations().filter((one) => one.page === shown?.page && one.kind === kind);

function draw() {
  const highlights = onSlide("highlight");
  const ids = highlights.map(({ id }) => id).join();
  // Painting would disturb a selection, so it is done only when needed.
  if (shown && (painted.text !== shown.text || painted.ids !== ids)) painted = { text: shown.text, ids, missing: paint(shown.text, highlights) };
  for (const kind of TOGGLES) tool(kind).setAttribute("aria-pressed", onSlide(kind).length > 0);
  for (const button of [...TOGGLES.map(tool), tool("highlight"), byId("annotation-add")]) button.setAttribute("aria-disabled", !shown);
  const all = annotations().map((one) => ({ ...one, unsaved: isFailing && one.unsaved }));
  tool("panel").classList.toggle("has-notes", all.some((one) => one.page === shown?.page && one.note));
  drawLists(all, shown?.page, painted.missing ?? [], { edit, remove: removeWithUndo });
}

function hide(part) {
  if (part.contains(document.activeElement)) reader.focus({ preventScroll: true });
  part.hidden = true;
}

/** Show a line under the slide, with a button if there is something to undo. */
function tell(text, undo) {
  const [line, button] = told.children;
  line.textContent = text;
  Object.assign(button, { hidden: !undo, onclick: () => (hide(told), undo()) });
  told.hidden = false;
}

function removeWithUndo({ id, ...one }) {
  remove(id);
  tell(message("removed"), () => save(one));
}

function showPanel(open) {
  if (!open && panel.contains(document.activeElement)) tool("panel").focus();
  panel.hidden = !open;
  picker.hidden = true;
  hide(told);
  tool("panel").setAttribute("aria-expanded", open);
}

function toggle(kind) {
  const present = onSlide(kind);
  hide(told);
  for (const { id } of present) remove(id);
  if (present.length) return;
  save({ kind, page: shown.page });
  if (kind === "stuck") tell(message("stuck_told"));
}

function highlight(anchor) {
  if (lengthOf(anchor.quote) > limits.quote) return tell(message("too_long", { most: limits.quote }));
  getSelection().removeAllRanges();
  hide(told);
  if (!onSlide("highlight").some((one) => one.quote === anchor.quote && one.prefix === anchor.prefix)) {
    save({ kind: "highlight", page: shown.page, ...anchor });
  }
}

/** Offer the slide's lines, for those who cannot select text. */
function pickLine() {
  const lines = linesOf(shown.text);
  if (!lines.length) return tell(message("no_text"));
  const { line } = picker.elements;
  line.replaceChildren(...lines.map(({ quote }) => element("option", {}, quote)));
  picker.onsubmit = (event) => {
    event.preventDefault();
    highlight(lines[line.selectedIndex]);
  };
  showPanel(true);
  picker.hidden = false;
  line.focus();
}

function onPress(button, action) {
  button.addEventListener("click", ({ detail: clicks }) => {
    // After the mouse has used a button, the keys go on working on the slide.
    if (clicks) reader.focus({ preventScroll: true });
    if (shown) action(clicks);
  });
}

for (const kind of TOGGLES) onPress(tool(kind), () => toggle(kind));
onPress(byId("annotation-add"), () => edit({ kind: "note", page: shown.page }));
// A tap may clear the selection before the click comes.
tool("highlight").addEventListener("pointerdown", () => (selectedAtPress = shown && selectedIn(shown.text)));
onPress(tool("highlight"), (clicks) => {
  const anchor = selectedIn(shown.text) ?? (clicks ? selectedAtPress : null);
  selectedAtPress = null;
  if (anchor) highlight(anchor);
  else pickLine();
});

tool("panel").addEventListener("click", () => {
  showPanel(panel.hidden);
  if (!panel.hidden) byId("annotation-title").focus();
});
byId("annotation-close").addEventListener("click", () => showPanel(false));
panel.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing) return;
  event.preventDefault();
  showPanel(false);
});
problem.querySelector("button").addEventListener("click", sync);

document.addEventListener("slide-hidden", () => {
  shown = null;
  hide(picker);
  hide(told);
  draw();
});
document.addEventListener("slide-shown", ({ detail }) => {
  shown = detail;
  draw();
});

saving.addEventListener("change", draw);
saving.addEventListener("synced", ({ detail }) => {
  isFailing = Boolean(detail.problem);
  const text = isFailing ? message(detail.problem, { most: limits.in_deck }) : "";
  // The same words are not written again, or a screen reader would repeat them at every retry.
  if (problem.firstElementChild.textContent !== text) problem.firstElementChild.textContent = text;
  if (isFailing) problem.hidden = false;
  else hide(problem);
  if (detail.sent && !isFailing) byId("annotation-saved").replaceChildren(message("saved"));
  draw();
});

// The messages stand under the slide, where they are seen while the panel is closed.
reader.querySelector(".viewport").append(byId("annotation-status"));
if (resume()) showPanel(true);
sync();
