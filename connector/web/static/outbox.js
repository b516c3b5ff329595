// Actions wait in the browser's storage until the server has them. Sending one twice is harmless.

const MOST_ACTIONS = 200;
const GATHER_MS = 2000;
const RETRY_MS = 5000;
const TIMEOUT_MS = 20000;
// The server will never take such a report, however often it is sent.
const HOPELESS = [400, 410, 413];
const SETTLED = ["saved", "refused"];

const { home, learner } = document.body.dataset;
const prefix = `lector:${home}:${learner}:`;

// A frame may be denied storage, and storage may be full. Then actions wait in memory alone.
export function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

// Resolves to "saved", "refused", "offline", or "ended" where the session is over.
async function send(ticket, actions) {
  try {
    const { ok, status } = await fetch(`${home}reading`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ticket, actions }),
      keepalive: true,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (ok) return "saved";
    if (HOPELESS.includes(status)) return "refused";
    return status === 401 || status === 403 ? "ended" : "offline";
  } catch {
    return "offline";
  }
}

export class Outbox {
  #key = prefix + Math.random();
  #actions = [];
  #timer = null;
  #ticket;
  #onState;

  constructor(ticket, onState) {
    this.#ticket = ticket;
    this.#onState = onState;
    addEventListener("online", () => this.flush());
  }

  add(action) {
    this.#actions.push(action);
    this.#keep();
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  async flush() {
    clearTimeout(this.#timer);
    this.#timer = null;
    const batch = this.#actions.slice(0, MOST_ACTIONS);
    if (!batch.length) return;
    const state = await send(this.#ticket, batch);
    if (SETTLED.includes(state)) this.#actions = this.#actions.filter((action) => !batch.includes(action));
    this.#keep();
    this.#onState(state);
    if (this.#actions.length) this.#timer ??= setTimeout(() => this.flush(), state === "saved" ? 0 : RETRY_MS);
  }

  #keep() {
    const report = JSON.stringify({ ticket: this.#ticket, actions: this.#actions });
    stored((all) => (this.#actions.length ? all.setItem(this.#key, report) : all.removeItem(this.#key)));
  }
}

// What pages that were closed with no network left behind, for this student and course.
async function sendLeftovers() {
  for (const [key, report] of stored(Object.entries) ?? []) {
    if (!key.startsWith(prefix)) continue;
    const { ticket, actions } = JSON.parse(report);
    for (let start = 0; start < actions.length; start += MOST_ACTIONS) {
      if (!SETTLED.includes(await send(ticket, actions.slice(start, start + MOST_ACTIONS)))) return;
    }
    stored((all) => all.getItem(key) === report && all.removeItem(key));
  }
}

sendLeftovers();
addEventListener("online", sendLeftovers);
