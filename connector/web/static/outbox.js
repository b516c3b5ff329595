// Actions wait in the browser's storage until the server has them. Sending one twice is harmless.

const MOST_ACTIONS = 200;
const GATHER_MS = 2000;
const RETRY_MS = 5000;
const TIMEOUT_MS = 20000;
const SIGN_OUT_MS = 3000;
// The server will never take such a report, however often it is sent.
const HOPELESS = [400, 410, 413];
const SETTLED = ["saved", "refused"];

const { home, learner, holder } = document.body.dataset;
const prefix = `lector:${home}:${learner}:`;
const outboxes = new Map();
let anyRefused = false;

// A frame may be denied storage, and storage may be full. Then actions wait in memory alone.
export function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

// The state is "saved", "refused", "offline", or "ended" where the session is over or is another person's.
async function send(ticket, actions) {
  try {
    const reply = await fetch(`${home}reading`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ticket, actions }),
      keepalive: true,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (HOPELESS.includes(reply.status)) return { state: "refused" };
    if (!reply.ok) return { state: reply.status === 401 || reply.status === 403 ? "ended" : "offline" };
    const { recorded, revision } = await reply.json();
    return { state: recorded < actions.length ? "refused" : "saved", revision };
  } catch {
    return { state: "offline" };
  }
}

// A refusal stays on the page, although later reports are saved.
function tell(state) {
  anyRefused ||= state === "refused";
  document.querySelector("#reading-refused")?.toggleAttribute("hidden", !anyRefused);
  const detail = { state: anyRefused && state === "saved" ? "refused" : state };
  document.dispatchEvent(new CustomEvent("reading-state", { detail }));
}

export class Outbox {
  #key = prefix + Math.random();
  #actions = [];
  #timer = null;
  #underWay = null;
  #ticket;
  #revision;

  constructor(ticket, revision) {
    this.#ticket = ticket;
    this.#revision = revision;
    outboxes.set(this.#key, this);
    addEventListener("online", () => this.flush());
  }

  add(action) {
    this.#actions.push(action);
    this.#keep();
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  // Actions that are on their way are not sent again, unless a newer one has to go now.
  async flush() {
    clearTimeout(this.#timer);
    this.#timer = null;
    const batch = this.#actions.slice(0, MOST_ACTIONS);
    if (!batch.length) return;
    if (this.#underWay?.last !== batch.at(-1)) this.#underWay = { last: batch.at(-1), sent: this.#send(batch) };
    await this.#underWay.sent;
  }

  async #send(batch) {
    const { state, revision } = await send(this.#ticket, batch);
    if (this.#underWay?.last === batch.at(-1)) this.#underWay = null;
    if (SETTLED.includes(state)) this.#actions = this.#actions.filter((action) => !batch.includes(action));
    this.#keep();
    tell(state);
    if (revision && revision !== this.#revision) {
      this.#revision = revision;
      document.dispatchEvent(new CustomEvent("new-revision", { detail: { revision } }));
    }
    if (SETTLED.includes(state) && batch.length === MOST_ACTIONS) await this.flush();
    else if (this.#actions.length) this.#timer ??= setTimeout(() => this.flush(), RETRY_MS);
  }

  #keep() {
    const report = JSON.stringify({ holder, ticket: this.#ticket, actions: this.#actions });
    stored((all) => (this.#actions.length ? all.setItem(this.#key, report) : all.removeItem(this.#key)));
  }
}

// A restored store may number this student or course differently, but `holder` stays the same.
const isOurs = (key, report) =>
  key.startsWith(prefix) || (key.startsWith("lector:/") && holder && JSON.parse(report).holder === holder);

async function sendLeftover(key, report) {
  const { ticket, actions } = JSON.parse(report);
  for (let start = 0; start < actions.length; start += MOST_ACTIONS) {
    const { state } = await send(ticket, actions.slice(start, start + MOST_ACTIONS));
    if (!SETTLED.includes(state)) return;
    if (state === "refused") tell(state);
  }
  stored((all) => all.getItem(key) === report && all.removeItem(key));
}

// Sends what other pages left behind for this student and course.
async function sendLeftovers() {
  for (const [key, report] of stored(Object.entries) ?? []) {
    if (!outboxes.has(key) && isOurs(key, report)) await sendLeftover(key, report);
  }
}

// The form waits a little for the last reports. What they could not deliver stays for the next sign-in.
addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.getAttribute("action") !== `${home}leave`) return;
  event.preventDefault();
  dispatchEvent(new Event("signing-out"));
  const sent = Promise.allSettled([sendLeftovers(), ...[...outboxes.values()].map((one) => one.flush())]);
  await Promise.race([sent, new Promise((resolve) => setTimeout(resolve, SIGN_OUT_MS))]);
  form.submit();
});

// By then every module of the page listens for `reading-state`.
export const leftoversSent = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve)).then(sendLeftovers);
addEventListener("online", sendLeftovers);
