// Lays invisible text and links over a page's picture, so that it can be selected and clicked.

import { element, message, turnOnClick, view } from "./page.js";

// The text is laid out this wide and then scaled, so that no browser's smallest font size gets in the way.
export const LAYER_PX = 2000;
const RULER_PX = 100;

const ruler = Object.assign(element("canvas").getContext("2d"), { font: `${RULER_PX}px sans-serif`, fontKerning: "none" });

export function textLayer({ width, height, lines }) {
  const heightPx = (LAYER_PX * height) / width;
  const layer = element("div", { className: "text-layer" }, ...lines.map((line) => lineOf(line, heightPx)));
  Object.assign(layer.style, { width: `${LAYER_PX}px`, height: `${heightPx}px` });
  // A screen reader gets the slide's paragraphs instead.
  layer.setAttribute("aria-hidden", "true");
  return layer;
}

function lineOf({ words, box, angle }, heightPx) {
  const quarters = Math.round(angle / 90) % 4;
  const inPixels = ([left, top, right, bottom]) => [left * LAYER_PX, top * heightPx, right * LAYER_PX, bottom * heightPx];
  // Where a box begins and ends in the direction of writing.
  const along = ([left, top, right, bottom]) => [[left, right], [-bottom, -top], [-right, -left], [top, bottom]][quarters];
  const [left, top, right, bottom] = inPixels(box);
  const size = Math.max(quarters % 2 ? right - left : bottom - top, 1);
  const extents = words.map((word) => along(inPixels(word.box)));

  const spans = words.map(({ text }, index) => {
    const [start, end] = extents[index];
    const length = Math.max(extents[index + 1]?.[0] ?? end, start) - start;
    const natural = (ruler.measureText(text).width * size) / RULER_PX;
    const span = element("span", {}, text);
    span.style.letterSpacing = `${(length - natural) / [...text].length}px`;
    return span;
  });
  const line = element("div", {}, ...spans, "\n");
  const [x, y] = [[left, top], [left, bottom], [right, bottom], [right, top]][quarters];
  Object.assign(line.style, { left: `${x}px`, top: `${y}px`, fontSize: `${size}px`, rotate: `${-90 * quarters}deg` });
  return line;
}

export function linkLayer({ links, lines }) {
  return element("div", { className: "link-layer" }, ...links.map((link) => linkOf(link, lines)));
}

function linkOf({ box: [left, top, right, bottom], url, page }, lines) {
  const isInside = ({ box: [a, b, c, d] }) => left <= (a + c) / 2 && (a + c) / 2 <= right && top <= (b + d) / 2 && (b + d) / 2 <= bottom;
  const words = lines.flatMap((line) => line.words.filter(isInside)).map((word) => word.text);
  const target = url ?? message("slide", { page, n: view.pages.length });
  const link = element("a", url ? { href: url, target: "_blank", rel: "noopener noreferrer" } : { href: `?page=${page}` });
  link.title = target;
  link.setAttribute("aria-label", words.join("").trim() || target);
  if (!url) turnOnClick(link, page);
  const percent = (fraction) => `${100 * fraction}%`;
  Object.assign(link.style, { left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top) });
  return link;
}
