// What the server put in the page for annotations: the panel, the limits and the messages.

export const byId = (id) => document.getElementById(id);
export const panel = byId("annotation-panel");
export const limits = JSON.parse(panel.dataset.limits);

export function message(name, values = {}) {
  const text = byId("annotation-messages").content.getElementById(name).textContent;
  return text.replace(/\{(\w+)\}/g, (_, blank) => values[blank]);
}

/** Count characters as the server does, for which an emoji is one. */
export const lengthOf = (text) => [...text].length;

/** Return a UUID. `crypto.randomUUID` is missing on a site without HTTPS. */
export function newId() {
  const digits = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0"));
  return digits.join("").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
