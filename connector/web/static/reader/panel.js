// The panel beside the slide, with the thumbnails, the contents and the search.

import { loadThumbnail, pause } from "./loading.js";
import { reader, turnOnClick, view } from "./page.js";

// A thumbnail is fetched once it has been in sight this long, so that scrolling past it costs nothing.
const IN_SIGHT_MS = 150;

const panel = document.querySelector("#panel");
const toggle = reader.querySelector("[data-action=panel]");
const lists = [...panel.querySelectorAll("#thumbnails, #contents")];
const pageOf = (link) => Number(new URL(link.href).searchParams.get("page"));
let lastList = "thumbnails";

export function openPanel(name) {
  if (name !== "search") lastList = name;
  panel.hidden = false;
  toggle.setAttribute("aria-expanded", true);
  for (const tab of panel.querySelectorAll("[data-tab]")) {
    tab.setAttribute("aria-pressed", tab.dataset.tab === name);
    document.getElementById(tab.dataset.tab).hidden = tab.dataset.tab !== name;
  }
  const start = document.getElementById(name).querySelector("input, [tabindex='0']");
  start?.focus({ preventScroll: true });
  reveal(start);
}

export function closePanel() {
  if (panel.contains(document.activeElement)) reader.focus({ preventScroll: true });
  panel.hidden = true;
  toggle.setAttribute("aria-expanded", false);
}

export const togglePanel = () => (panel.hidden ? openPanel(lastList) : closePanel());

/** Mark the entries that a page belongs to. Each list is one stop for the Tab key, at that entry. */
export function markPage(page) {
  for (const list of lists) {
    const links = [...list.querySelectorAll("a")];
    const latest = Math.max(...links.map(pageOf).filter((one) => one <= page));
    const current = links.find((link) => pageOf(link) === latest);
    for (const link of links) {
      link.setAttribute("aria-current", link === current);
      link.tabIndex = link === (current ?? links[0]) ? 0 : -1;
    }
    if (list.contains(document.activeElement)) current?.focus({ preventScroll: true });
    reveal(current);
  }
}

// `scrollIntoView` would also scroll the page that frames the reader.
function reveal(entry) {
  const list = entry?.closest(".panel-body");
  if (!list) return;
  const [inner, outer] = [entry, list].map((box) => box.getBoundingClientRect());
  list.scrollBy(0, Math.min(inner.top - outer.top - 8, 0) + Math.max(inner.bottom - outer.bottom + 8, 0));
}

for (const tab of panel.querySelectorAll("[data-tab]")) tab.addEventListener("click", () => openPanel(tab.dataset.tab));

for (const list of lists) {
  const links = [...list.querySelectorAll("a")];
  for (const link of links) turnOnClick(link, pageOf(link));
  list.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    links[links.indexOf(event.target) + step]?.focus();
  });
}

// One thumbnail is fetched at a time, which leaves the browser's other connections to the slide in view.
const requests = new Map();
let queue = Promise.resolve();

const sight = new IntersectionObserver((entries) => {
  for (const { target: link, isIntersecting } of entries) {
    requests.get(link)?.abort();
    if (!isIntersecting) continue;
    const { signal } = requests.set(link, new AbortController()).get(link);
    const fetchIt = async () => {
      link.querySelector(".miniature").append(await loadThumbnail(pageOf(link), signal));
      sight.unobserve(link);
    };
    // A thumbnail that fails keeps its slide's title, and is tried again when it next comes into sight.
    const ignore = () => {};
    pause(IN_SIGHT_MS, signal).then(() => (queue = queue.then(fetchIt).catch(ignore)), ignore);
  }
});
if (view.kind === "pictures") for (const link of lists[0].querySelectorAll("a")) sight.observe(link);
