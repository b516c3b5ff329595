// Lists the deck's annotations in the panel: in full for the slide in view, and as links for the others.

import { element, pages, turnOnClick } from "../reader/page.js";
import { byId, message, panel } from "./page.js";

const EXCERPT = 80;

let drawn;

function entry(one, isMissing, actions) {
  const text = element("div", { id: `annotation-${one.id}` }, element("strong", {}, message(one.kind)));
  if (one.unsaved) text.append(element("span", { className: "tag" }, message("unsaved")));
  if (one.quote) text.append(element("blockquote", {}, one.quote));
  if (isMissing) text.append(element("p", { className: "quiet" }, message("not_found")));
  if (one.note) text.append(element("p", { className: "written" }, one.note));
  function button(action, label) {
    const made = element("button", { id: `${action}-${one.id}`, onclick: () => actions[action](one) }, message(label));
    made.setAttribute("aria-describedby", text.id);
    return made;
  }
  const editing = one.note || one.quote ? button("edit", one.note ? "edit" : "add_note") : "";
  return element("li", {}, text, element("div", {}, editing, " ", button("remove", "remove")));
}

function link(one) {
  const made = element("a", { id: `go-${one.id}`, href: `?page=${one.page}` }, `${message("slide", one)} · ${message(one.kind)}`);
  turnOnClick(made, one.page);
  const letters = [...(one.note || one.quote)];
  const excerpt = letters.slice(0, EXCERPT).join("") + (letters.length > EXCERPT ? "…" : "");
  return element("li", {}, element("div", {}, made, element("div", { className: "quiet" }, excerpt)));
}

/** Draw the lists, unless they are the same already. The focus stays on its control if that is still there. */
export function drawLists(all, page, missing, actions) {
  if (drawn === (drawn = JSON.stringify([all, page, [...missing]]))) return;
  const focused = panel.contains(document.activeElement) && document.activeElement;
  const here = all.filter((one) => one.page === page);
  const elsewhere = all.filter((one) => one.page !== page && pages.includes(one.page)).sort((a, b) => a.page - b.page);
  byId("annotations-here").replaceChildren(...here.map((one) => entry(one, missing.has(one.id), actions)));
  byId("annotations-elsewhere").replaceChildren(...elsewhere.map(link));
  byId("annotation-none").hidden = here.length > 0;
  byId("annotations-elsewhere").previousElementSibling.hidden = !elsewhere.length;
  if (focused && !focused.isConnected) (byId(focused.id) ?? byId("annotation-title")).focus({ preventScroll: true });
  for (const thumbnail of document.querySelectorAll("#thumbnails [data-page]")) {
    const kinds = all.filter((one) => one.page === Number(thumbnail.dataset.page)).map((one) => message(one.kind));
    thumbnail.querySelector(".annotated")?.remove();
    if (kinds.length) thumbnail.append(element("span", { className: "annotated" }, [...new Set(kinds)].join(" · ")));
  }
}
