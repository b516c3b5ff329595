// Shows one slide at a time, turned by buttons, keys and swipes.

const SWIPE_PX = 50;

const reader = document.querySelector("#reader");
const slides = [...reader.querySelectorAll(".slide")];
const [previous, next, number, announcer] = ["previous", "next", "page", "announcer"].map((id) =>
  document.getElementById(id),
);
let page = Number(number.value);

document.addEventListener("reading-state", ({ detail: { state } }) => {
  for (const note of document.querySelectorAll("[data-state]")) {
    note.hidden = !note.dataset.state.split(" ").includes(state);
  }
});

function announceSlide() {
  const slide = slides[page - 1];
  const picture = slide.querySelector("img");
  const detail = { page, slide, text: slide.querySelector(".text") };
  const shown = !picture || (picture.complete && picture.naturalWidth);
  document.dispatchEvent(new CustomEvent(shown ? "slide-shown" : "slide-hidden", { detail }));
}

function turnTo(wanted) {
  const target = Math.min(Math.max(Math.trunc(wanted) || 1, 1), slides.length);
  if (target !== page) {
    page = target;
    announcer.textContent = slides[page - 1].getAttribute("aria-label");
  }
  show();
}

function show() {
  slides.forEach((slide, index) => (slide.hidden = index !== page - 1));
  number.value = page;
  previous.setAttribute("aria-disabled", page === 1);
  next.setAttribute("aria-disabled", page === slides.length);
  // The pages around this one are fetched ahead, and so outlast a short loss of network.
  for (const slide of slides.slice(Math.max(page - 2, 0), page + 2)) {
    const picture = slide.querySelector("img");
    if (!picture) continue;
    picture.loading = "eager";
    if (slide.classList.contains("undrawn")) picture.srcset = `${picture.srcset}`;
  }
  for (const link of document.querySelectorAll("a[hreflang]")) link.search = `?page=${page}&lang=${link.hreflang}`;
  history.replaceState(null, "", `?page=${page}`);
  announceSlide();
}

for (const picture of reader.querySelectorAll("img")) {
  const mark = () => picture.closest(".slide").classList.toggle("undrawn", !picture.naturalWidth);
  picture.addEventListener("error", mark);
  picture.addEventListener("load", mark);
  picture.addEventListener("load", announceSlide);
  if (picture.complete && picture.loading === "eager") mark();
}
addEventListener("online", show);

previous.addEventListener("click", () => turnTo(page - 1));
next.addEventListener("click", () => turnTo(page + 1));
number.addEventListener("change", () => turnTo(Number(number.value) || page));
document.querySelector("#as-text")?.addEventListener("change", (event) => {
  reader.classList.toggle("as-text", event.target.checked);
});

addEventListener("keydown", (event) => {
  if (event.target === number || event.altKey || event.ctrlKey || event.metaKey) return;
  const targets = { ArrowLeft: page - 1, PageUp: page - 1, ArrowRight: page + 1, PageDown: page + 1 };
  const target = { ...targets, Home: 1, End: slides.length }[event.key];
  if (target === undefined) return;
  event.preventDefault();
  turnTo(target);
});

let touched = null;
const stage = reader.querySelector(".stage");
stage.addEventListener("touchstart", ({ touches }) => (touched = touches.length === 1 ? touches[0] : null), {
  passive: true,
});
stage.addEventListener("touchend", ({ changedTouches: [end] }) => {
  // On a page that is zoomed in, a swipe pans.
  if (!touched || visualViewport.scale > 1.05) return;
  const across = end.clientX - touched.clientX;
  if (Math.abs(across) > Math.max(SWIPE_PX, 2 * Math.abs(end.clientY - touched.clientY))) {
    turnTo(page - Math.sign(across));
  }
});

show();
reader.focus({ preventScroll: true });
