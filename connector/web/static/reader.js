// Starts the reader, keeps the number of the page in view, and connects the controls to what they do.

import { stored } from "./outbox.js";
import { listen } from "./reader/input.js";
import { message, pages, reader, view } from "./reader/page.js";
import { closePanel, markPage, openPanel, togglePanel } from "./reader/panel.js";
import { continueSearch } from "./reader/search.js";
import { retry, show } from "./reader/slide.js";
import { fit, zoomBy } from "./reader/zoom.js";

const ZOOM_STEP = 1.25;
// Safari refuses to change the address as often as a held key turns pages.
const ADDRESS_MS = 100;
const NOTICE_SEEN = `lector:notice-seen:${document.body.dataset.home}${document.body.dataset.learner}`;

const byId = (id) => document.getElementById(id);
const number = byId("page");
const focusSlide = () => reader.focus({ preventScroll: true });
let page;
let addressing;

/** Go to a page. A hidden one gives way to the next, and a number past the end to the last. */
function goTo(wanted) {
  const target = pages.find((one) => one >= wanted) ?? pages.at(-1) ?? 1;
  number.value = target;
  if (target === page) return;
  if (page) {
    hide(byId("resumed"));
    hide(byId("first-visit"));
    byId("announcer").textContent = `${message("slide", { page: target, n: view.pages.length })} ${view.pages[target - 1].title}`;
  }
  page = target;
  byId("previous").setAttribute("aria-disabled", page === pages[0]);
  byId("next").setAttribute("aria-disabled", page === pages.at(-1));
  for (const link of byId("menu").querySelectorAll("[hreflang]")) link.search = `?page=${page}&lang=${link.hreflang}`;
  clearTimeout(addressing);
  addressing = setTimeout(updateAddress, ADDRESS_MS);
  markPage(page);
  show(page);
}

const titled = (title) => pages.filter((one) => view.pages[one - 1].title === title);

/** Put the page in the address, and keep beside it what finds the same slide in another revision. */
function updateAddress() {
  const { title } = view.pages[page - 1];
  history.replaceState({ revision: view.revision, title, nth: titled(title).indexOf(page) }, "", `?page=${page}`);
}

function firstPage() {
  const { revision, title, nth } = history.state ?? {};
  return (title && revision !== view.revision && titled(title)[nth]) || view.start;
}

/** Return the number in the page field, which a Japanese keyboard may have typed in wide digits. */
const typed = () => Number.parseInt(number.value.normalize("NFKC"), 10) || page;

function step(direction) {
  const from = typed();
  const target = direction < 0 ? pages.findLast((one) => one < from) : pages.find((one) => one > from);
  goTo(target ?? from);
  if (document.activeElement === number) focusSlide();
}

function hide(note) {
  if (note.contains(document.activeElement)) focusSlide();
  if (note.id === "first-visit") stored((all) => all.setItem(NOTICE_SEEN, "yes"));
  note.hidden = true;
}

function openDialog(id) {
  byId("menu").close();
  byId(id).showModal();
}

const actions = {
  previous: () => step(-1),
  next: () => step(1),
  first: () => goTo(1),
  last: () => goTo(Infinity),
  type_number(digit) {
    number.focus();
    number.value = digit;
  },
  zoom_in: () => zoomBy(ZOOM_STEP),
  zoom_out: () => zoomBy(1 / ZOOM_STEP),
  fit: () => fit(),
  fit_page: () => fit("page"),
  fit_width: () => fit("width"),
  full_screen: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.()),
  panel: togglePanel,
  close_panel: closePanel,
  thumbnails: () => openPanel("thumbnails"),
  contents: () => openPanel("contents"),
  search: () => openPanel("search"),
  menu: () => openDialog("menu"),
  keys: () => openDialog("keys"),
  recorded: () => openDialog("recorded"),
  close: (button) => (button.closest("dialog") ? button.closest("dialog").close() : hide(button.parentElement)),
  retry,
  reload() {
    updateAddress();
    location.reload();
  },
};

listen(actions);
reader.addEventListener("click", ({ target, detail: clicks }) => {
  // A click on a dialog itself is one on its backdrop.
  if (target.matches("dialog")) target.close();
  const button = target.closest("button[data-action]");
  actions[button?.dataset.action]?.(button);
  // After the mouse has used a button, the keys go on working on the slide.
  if (clicks && button === document.activeElement) focusSlide();
});

number.addEventListener("focus", () => number.select());
number.addEventListener("blur", () => goTo(typed()));
number.addEventListener("keydown", ({ key, isComposing }) => {
  if (key === "Escape") number.value = page;
  if (["Enter", "Escape"].includes(key) && !isComposing) focusSlide();
});

const fullScreen = reader.querySelector("[data-action=full_screen]");
fullScreen.hidden = !document.fullscreenEnabled;
document.addEventListener("fullscreenchange", () => fullScreen.setAttribute("aria-pressed", Boolean(document.fullscreenElement)));

document.addEventListener("go-to-page", ({ detail }) => goTo(detail.page));
document.addEventListener("new-revision", () => (byId("new-revision").hidden = false));
document.addEventListener("reading-state", ({ detail }) => {
  for (const note of reader.querySelectorAll(".warning[data-state]")) note.hidden = note.dataset.state !== detail.state;
});

byId("first-visit").hidden = Boolean(stored((all) => all.getItem(NOTICE_SEEN)));
continueSearch();
goTo(firstPage());
focusSlide();
