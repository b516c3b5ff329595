// What the server put in the reader's page: the deck, and the messages in the user's language.

export const reader = document.querySelector("#reader");
export const stage = document.querySelector("#stage");
export const view = JSON.parse(reader.dataset.view);
export const home = document.body.dataset.home;

/** The numbers of the pages that are not hidden. */
export const pages = view.pages.flatMap(({ hidden }, index) => (hidden ? [] : [index + 1]));

export function message(name, values = {}) {
  const text = document.querySelector("#messages").content.getElementById(name).textContent;
  return text.replace(/\{(\w+)\}/g, (_, blank) => values[blank]);
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function dispatch(name, detail) {
  document.dispatchEvent(new CustomEvent(name, { detail }));
}

/** Make a link's plain click turn to a page of this deck. With a modifier key it still opens a new tab. */
export function turnOnClick(link, page) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    dispatch("go-to-page", { page });
  });
}
