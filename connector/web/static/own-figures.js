// A student who comes back from the reader arrives before their last report does, and before it is
// counted. So the page asks for a short while whether the figures have changed, and then replaces them.

import { leftoversSent } from "./outbox.js";

const WAITS_MS = [0, 700, 1300, 2000, 4000, 8000, 16000];
// Until then a report may still be on its way, although the server knows of nothing to count.
const ALWAYS_ASKED = 3;

let latest = 0;

async function replaceFigures() {
  const reply = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html").querySelector("#figures");
  if (!fresh) return;
  const old = document.querySelector("#figures");
  const focused = old.contains(document.activeElement) && document.activeElement.href;
  for (const fold of fresh.querySelectorAll("details[id]")) fold.open = document.getElementById(fold.id)?.open;
  old.replaceWith(fresh);
  [...fresh.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
}

async function follow() {
  const round = ++latest;
  for (const [index, wait] of WAITS_MS.entries()) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (round !== latest || document.visibilityState !== "visible") return;
    const reply = await fetch(`${document.body.dataset.home}counted`);
    if (!reply.ok) return;
    const { counted_us: counted, pending } = await reply.json();
    if (counted !== Number(document.querySelector("#figures").dataset.counted)) await replaceFigures();
    if (!pending && index + 1 >= ALWAYS_ASKED) return;
  }
}

// Without a network the figures stay as they are.
const followQuietly = () => follow().catch(() => {});

leftoversSent.then(followQuietly);
document.addEventListener("visibilitychange", followQuietly);
