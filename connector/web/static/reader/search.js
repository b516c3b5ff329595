// Searches the course's decks as the user types, lists the slides found, and marks the words on the slide.

import { pause } from "./loading.js";
import { element, home, message, turnOnClick, view } from "./page.js";
import { openPanel } from "./panel.js";

const TYPING_MS = 300;

const [form, status, list] = document.querySelector("#search").children;
let request = new AbortController();
let slideText = null;

async function search(afterMs) {
  request.abort();
  const [q, { signal }] = [form.elements.q.value.trim(), (request = new AbortController())];
  try {
    await pause(afterMs, signal);
    list.replaceChildren();
    markOnSlide();
    status.textContent = q && message("searching");
    if (!q) return;
    const reply = await fetch(`${home}search.json?${new URLSearchParams({ q })}`, { signal });
    const found = await reply.json();
    const here = (one) => Number(one.deck === view.deck);
    list.replaceChildren(...found.sort((a, b) => here(b) - here(a)).map((one) => result(one, q)));
    status.textContent = message(found.length ? "found" : "not_found", { n: found.length });
  } catch {
    if (!signal.aborted) status.textContent = message("search_failed");
  }
}

function result({ deck, deck_title, page, title, snippet, url }, q) {
  const place = element("span", { className: "quiet" }, message("place", { deck: deck_title, page }));
  const link = element("a", { href: `${url}&${new URLSearchParams({ q })}` }, element("strong", {}, ...marked(title, q)), place, element("span", {}, ...marked(snippet, q)));
  if (deck === view.deck) turnOnClick(link, page);
  return element("li", {}, link);
}

function anyWordOf(q) {
  const words = q.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`(${words.join("|")})`, "gi");
}

function marked(text, q) {
  return text.split(anyWordOf(q)).map((part, index) => (index % 2 ? element("mark", {}, part) : part));
}

/** Mark the words on the slide for as long as the search is in sight. */
function markOnSlide() {
  const q = form.elements.q.value.trim();
  CSS.highlights?.delete("found");
  if (!q || !slideText || !form.offsetParent) return;
  // Each character's place, since a word may run over several nodes.
  const places = [];
  for (const nodes = document.createTreeWalker(slideText, NodeFilter.SHOW_TEXT); nodes.nextNode(); ) {
    for (let at = 0; at < nodes.currentNode.length; at++) places.push([nodes.currentNode, at]);
  }
  const ranges = [...slideText.textContent.matchAll(anyWordOf(q))].map(({ 0: word, index }) => {
    const [[startContainer, startOffset], [endContainer, last]] = [places[index], places[index + word.length - 1]];
    return new StaticRange({ startContainer, startOffset, endContainer, endOffset: last + 1 });
  });
  CSS.highlights?.set("found", new Highlight(...ranges));
}

/** Go on with the search that led here from another deck. */
export function continueSearch() {
  form.elements.q.value = new URLSearchParams(location.search).get("q") ?? "";
  if (!form.elements.q.value) return;
  openPanel("search");
  search(0);
}

new ResizeObserver(markOnSlide).observe(form);
document.addEventListener("slide-shown", ({ detail }) => {
  slideText = detail.text;
  markOnSlide();
});
form.addEventListener("input", ({ isComposing }) => isComposing || search(TYPING_MS));
form.addEventListener("compositionend", () => search(TYPING_MS));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  search(0);
});
