// Describes a part of a slide by its words, and finds it again. White space is ignored, since layouts differ in it.

import { limits } from "./page.js";

const BLOCKS = "p, li, td, th, dt, dd, pre, blockquote, figcaption, h1, h2, h3, h4, h5, h6, div";
// A formula's source is in the page too, but is not shown.
const UNSEEN = "annotation, annotation-xml";

const squeezed = (text) => text.replace(/\s/g, "");

/** Return the text in `root` with a line break between blocks, and the `[node, offset]` of each of its characters. */
function readText(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  let [text, block] = ["", null];
  const places = [];
  for (let node; (node = walker.nextNode()); ) {
    if (node.parentElement.closest(UNSEEN)) continue;
    if (block !== (block = node.parentElement.closest(BLOCKS))) text += "\n";
    for (let offset = 0; offset < node.length; offset++) places[text.length + offset] = [node, offset];
    text += node.data;
  }
  return { text, places };
}

function anchor(text, start, end) {
  return {
    quote: text.slice(start, end).trim().replace(/\s+/g, " "),
    prefix: [...squeezed(text.slice(0, start))].slice(-limits.context).join(""),
    suffix: [...squeezed(text.slice(end))].slice(0, limits.context).join(""),
  };
}

/** Return `{quote, prefix, suffix}` for what is selected in `root`, or null if nothing is. */
export function selectedIn(root) {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const ranges = Array.from({ length: selection.rangeCount }, (_, index) => selection.getRangeAt(index));
  const { text, places } = readText(root);
  const inside = (place) => place && ranges.some((range) => range.isPointInRange(...place) && range.isPointInRange(place[0], place[1] + 1));
  const found = anchor(text, places.findIndex(inside), places.findLastIndex(inside) + 1);
  return found.quote ? found : null;
}

/** Return an anchor for each line in `root`. */
export function linesOf(root) {
  const { text } = readText(root);
  return [...text.matchAll(/\S.*/g)].map((line) => anchor(text, line.index, line.index + line[0].length));
}

/** Return where a quote starts in `letters`. Of several places, the one with the most familiar surroundings wins. */
function locate(letters, { quote, prefix = "", suffix = "" }) {
  const wanted = squeezed(quote);
  let [best, bestScore] = [-1, -1];
  for (let at = letters.indexOf(wanted); at >= 0; at = letters.indexOf(wanted, at + 1)) {
    let [before, after] = [0, 0];
    while (before < prefix.length && letters[at - before - 1] === prefix.at(-before - 1)) before++;
    while (after < suffix.length && letters[at + wanted.length + after] === suffix[after]) after++;
    if (before + after > bestScore) [best, bestScore] = [at, before + after];
  }
  return best;
}

/** Mark exactly these highlights in `root`, and return the ids of those whose words are not there. */
export function paint(root, highlights) {
  for (const mark of root.querySelectorAll("mark.highlighted")) mark.replaceWith(...mark.childNodes);
  for (const token of root.querySelectorAll(".highlighted")) token.classList.remove("highlighted");
  root.normalize();
  const { text, places } = readText(root);
  const indexes = [...text.matchAll(/\S/g)].map(({ index }) => index);
  const [marked, missing] = [[], new Set()];
  for (const one of highlights) {
    const at = locate(squeezed(text), one);
    if (at < 0) missing.add(one.id);
    else for (let index = indexes[at]; index <= indexes[at + squeezed(one.quote).length - 1]; index++) marked[index] = places[index];
  }
  // From the end, so that splitting a node moves no place that is still to come.
  for (let last = marked.length - 1; last >= 0; last--) {
    if (!marked[last]) continue;
    const [node, end] = marked[last];
    while (marked[last - 1]?.[0] === node) last--;
    wrap(node, marked[last][1], end + 1);
  }
  return missing;
}

function wrap(node, start, end) {
  if (node.parentElement.closest("math")) return node.data.trim() && node.parentElement.classList.add("highlighted");
  // White space between rows or items is not shown, and a mark there would be.
  if (!node.data.trim() && node.parentElement.matches("div, ul, ol, dl, table, thead, tbody, tr, blockquote")) return;
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, end);
  range.surroundContents(Object.assign(document.createElement("mark"), { className: "highlighted" }));
}
