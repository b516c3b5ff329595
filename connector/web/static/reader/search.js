// Searches the course's decks as the user types, and lists the slides found.

import { pause } from "./loading.js";
import { element, home, message, turnOnClick, view } from "./page.js";

const TYPING_MS = 300;

const [form, status, list] = document.querySelector("#search").children;
let request = new AbortController();

async function search(afterMs) {
  request.abort();
  const [q, { signal }] = [form.elements.q.value.trim(), (request = new AbortController())];
  try {
    await pause(afterMs, signal);
    list.replaceChildren();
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
  const link = element("a", { href: url }, element("strong", {}, ...marked(title, q)), place, element("span", {}, ...marked(snippet, q)));
  if (deck === view.deck) turnOnClick(link, page);
  return element("li", {}, link);
}

function marked(text, q) {
  const words = q.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const parts = text.split(new RegExp(`(${words.join("|")})`, "i"));
  return parts.map((part, index) => (index % 2 ? element("mark", {}, part) : part));
}

form.addEventListener("input", ({ isComposing }) => isComposing || search(TYPING_MS));
form.addEventListener("compositionend", () => search(TYPING_MS));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  search(0);
});
