// Sizes the slide on the stage. A picture is scaled, and a slide of text gets larger type and flows again.

import { reader, stage } from "./page.js";
import { LAYER_PX } from "./text-layer.js";

const LEAST = 0.5;
const MOST = 6;
const MOST_FOR_TEXT = 3;

// "page", "width", or a multiple of the size that fits the page. Until the user chooses, the page's shape does.
let chosen = null;
let aspect = 16 / 9;

const slide = () => stage.querySelector(".slide");
const isText = () => !stage.querySelector(".drawn");
const mode = () => chosen ?? (aspect < 1 && !isText() ? "width" : "page");
// The outer size, which does not change when a scroll bar appears.
const fittingWidth = () => Math.floor(Math.min(stage.offsetWidth, stage.offsetHeight * aspect));

function factor() {
  if (mode() === "width") return isText() ? 1 : stage.clientWidth / fittingWidth();
  return mode() === "page" ? 1 : chosen;
}

/** Return how wide a picture is shown, in CSS pixels. */
export const shownWidth = () => Math.floor(fittingWidth() * factor());

/** Size the slide. Give a new picture's width divided by its height. */
export function layOut(newAspect = aspect) {
  aspect = newAspect;
  const fitsPage = mode() === "page";
  const [toWidth, toPage] = ["width", "page"].map((name) => reader.querySelector(`[data-action=fit_${name}]`));
  const hadFocus = [toWidth, toPage].includes(document.activeElement);
  [toWidth.hidden, toPage.hidden] = [!fitsPage, fitsPage];
  if (hadFocus) (fitsPage ? toWidth : toPage).focus();
  stage.dataset.fit = typeof mode() === "string" ? mode() : "";
  if (!slide()) return;
  if (isText()) {
    const across = stage.offsetWidth / 42;
    const size = Math.max(16, mode() === "width" ? across : Math.min(across, stage.offsetHeight / 23));
    slide().style.fontSize = `${(size / 16) * factor()}rem`;
  } else {
    Object.assign(slide().style, { width: `${shownWidth()}px`, height: `${Math.floor(shownWidth() / aspect)}px` });
    slide().style.setProperty("--layer-scale", shownWidth() / LAYER_PX);
  }
}

/** Fit the "page" or the "width". Without a name, change from one to the other. */
export function fit(name = mode() === "page" ? "width" : "page") {
  chosen = name;
  layOut();
}

/** Zoom by a ratio. The part of the slide at this point of the window stays there. */
export function zoomBy(ratio, point) {
  if (!slide()) return;
  const [frame, before] = [stage, slide()].map((box) => box.getBoundingClientRect());
  const { x, y } = point ?? { x: frame.x + frame.width / 2, y: frame.y + (isText() ? 0 : frame.height / 2) };
  const wanted = Math.min(Math.max(factor() * ratio, LEAST), isText() ? MOST_FOR_TEXT : MOST);
  // Zooming out stops at the whole page on its way.
  chosen = factor() > 1 && wanted < 1.001 ? "page" : wanted;
  layOut();
  const after = slide().getBoundingClientRect();
  stage.scrollBy(
    after.x + ((x - before.x) * after.width) / before.width - x,
    after.y + ((y - before.y) * after.height) / before.height - y,
  );
}

new ResizeObserver(() => layOut()).observe(stage, { box: "border-box" });
