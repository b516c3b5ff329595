// Puts one slide on the stage, says when it is loading or missing, and fetches its neighbours ahead.

import { keptPicture, keptText, loadPicture, loadText, Missing, pause } from "./loading.js";
import { dispatch, element, message, pages, reader, stage, view } from "./page.js";
import { linkLayer, textLayer } from "./text-layer.js";
import { layOut, shownWidth } from "./zoom.js";

// Turns that follow each other this quickly are flicking, and fetch nothing until they stop.
const FLICK_MS = 200;
const PICTURES_AHEAD = [1, -1, 2];
// Text is small, and is what there is to read without a connection.
const TEXTS_AHEAD = [3, 4, 5];
const RETRY_S = 2;

const [loading, missing, asText] = ["loading", "missing", "as-text"].map((id) => document.getElementById(id));
const wantsPictures = () => view.kind === "pictures" && !asText.checked;

let current;
let turnedAt = -Infinity;
let requests = new AbortController();
let sharpening = new AbortController();

/** Show a page. Whatever is still being fetched for another one is cancelled. */
export function show(page) {
  const flicking = performance.now() - turnedAt < FLICK_MS;
  [current, turnedAt] = [page, performance.now()];
  dispatch("slide-hidden");
  load(flicking);
}

/** Try again to show a slide that is missing. */
export function retry() {
  if (!missing.hidden) load(false);
}

async function load(flicking) {
  requests.abort();
  sharpening.abort();
  const [page, { signal }] = [current, (requests = new AbortController())];
  try {
    let failure;
    if (!keptText(page) || (wantsPictures() && !keptPicture(page))) {
      place(null);
      if (flicking) await pause(FLICK_MS, signal);
      const picture = wantsPictures() && (keptPicture(page) ?? loadPicture(page, shownWidth(), "view", signal));
      const results = await Promise.allSettled([picture, loadText(page, "view", signal)]);
      signal.throwIfAborted();
      failure = results.find((result) => result.reason)?.reason;
    }
    if (!present(page, failure)) {
      if (failure.reason !== "busy") return;
      await pause(1000 * (failure.retryAfterS || RETRY_S) * (1 + Math.random()), signal);
      return retry();
    }
    await pause(FLICK_MS, signal);
    await fetchAhead(page, signal);
  } catch (error) {
    if (!signal.aborted && !(error instanceof Missing)) throw error;
  }
}

/** Put what there is of a page on the stage, and return whether that is the slide itself. */
function present(page, failure) {
  const [picture, text] = [wantsPictures() && keptPicture(page), keptText(page)];
  const textOnly = failure?.reason === "text_only" && Boolean(text);
  const complete = Boolean(picture) || !failure || textOnly;
  const parts = picture ? drawn(picture, text) : typeset(text?.html, view.pages[page - 1].title);
  parts.slide.setAttribute("aria-label", message("slide", { page, n: view.pages.length }));
  place(parts.slide, picture ? picture.naturalWidth / picture.naturalHeight : undefined);
  if (view.kind === "pictures") document.querySelector("#text-only").hidden = !textOnly;
  if (complete) dispatch("slide-shown", { page, ...parts });
  else explain(failure.reason);
  return complete;
}

function explain(reason) {
  const ofAnySlide = ["gone", "signed_out"].includes(reason);
  const name = ofAnySlide || wantsPictures() ? reason.replace("text_only", "failed") : "slide";
  missing.firstElementChild.textContent = message(`missing_${name}`);
  missing.hidden = false;
}

/** Replace the slide on the stage. Without one, show the sign of loading. */
function place(slide, aspect) {
  if (document.activeElement?.closest(".slide, #missing")) reader.focus({ preventScroll: true });
  missing.hidden = true;
  loading.hidden = Boolean(slide);
  stage.setAttribute("aria-busy", !slide);
  stage.replaceChildren(...(slide ? [slide] : []));
  resized.disconnect();
  layOut(aspect);
  stage.scrollTo(0, 0);
  if (aspect) resized.observe(slide);
}

function drawn(picture, { html = "", layer } = {}) {
  const text = layer ? textLayer(layer) : element("div", { className: "text-layer" });
  const spoken = paragraphs(html);
  spoken.className = "unseen";
  const slide = element("section", { className: "slide drawn" }, picture, text, spoken, layer ? linkLayer(layer) : "");
  return { slide, text };
}

function typeset(html, title) {
  const text = paragraphs(html ?? "");
  if (html === undefined) text.append(title ? element("h2", {}, title) : "");
  else if (!text.textContent.trim() && !text.querySelector("img")) {
    text.append(element("p", { className: "quiet" }, message("no_text")));
  }
  const aboutTasks = text.querySelector(".task") ? element("p", { className: "quiet" }, message("task")) : "";
  return { slide: element("section", { className: "slide typeset" }, text, aboutTasks), text };
}

/** Parse a slide's HTML, which the server has sanitised. */
function paragraphs(html) {
  const text = element("div", { className: "text", innerHTML: html });
  // Kana tell a screen reader and the choice of fonts that the slide is Japanese, whatever the page's language.
  if (/[\u3040-\u30ff]/.test(text.textContent)) text.lang = "ja";
  else if (!/\p{Script=Han}/u.test(text.textContent)) text.lang = "en";
  for (const wide of text.querySelectorAll("table, math[display=block]")) {
    const scroller = element("div", { className: "scroll", tabIndex: 0 });
    wide.replaceWith(scroller);
    scroller.append(wide);
  }
  return text;
}

async function fetchAhead(page, signal) {
  const at = (steps) => steps.map((step) => pages[pages.indexOf(page) + step]).filter(Boolean);
  for (const near of at(PICTURES_AHEAD)) {
    const picture = wantsPictures() && loadPicture(near, shownWidth(), "ahead", signal);
    await Promise.all([picture, loadText(near, "ahead", signal)]);
  }
  for (const far of at(TEXTS_AHEAD)) await loadText(far, "ahead", signal);
}

// Once the slide has stopped growing, a sharper picture takes the place of the one that it has.
const resized = new ResizeObserver(([{ target: slide }]) => {
  sharpening.abort();
  const { signal } = (sharpening = new AbortController());
  pause(FLICK_MS, signal)
    .then(() => loadPicture(current, shownWidth(), "view", signal))
    .then((picture) => signal.aborted || picture.isConnected || slide.querySelector("img").replaceWith(picture))
    .catch(() => {});
});

asText?.addEventListener("change", () => show(current));
addEventListener("online", retry);
