// Turns what the student sees into openings, page turns and closings.

import { Clock } from "./clock.js";
import { Outbox, stored } from "./outbox.js";

const LAST_CLOSING = "lector:closed";
// Two tabs' clocks differ by the network's delay. An opening waits to see the other tab's closing, and
// is dated after it: the other order would end the new reading session as soon as it began.
const HANDOVER_MS = 300;
const CLOCKS_DIFFER_MS = 5000;

export class ReadingSession {
  #clock;
  #outbox;
  #page;
  #open = false;
  #openedAt = null;
  #last = 0;

  constructor({ ticket, now }, page, onState) {
    this.#page = page;
    this.#outbox = new Outbox(ticket, onState);
    this.#clock = new Clock(Number(now), `${document.body.dataset.home}clock`);
    this.#clock.watch((lastSure, known) => {
      this.#close(lastSure);
      known.then(() => this.#follow());
    });
    document.addEventListener("visibilitychange", () => this.#follow());
    addEventListener("pageshow", () => this.#follow());
    addEventListener("pagehide", () => this.#close(this.#clock.now()));
    this.#follow();
  }

  turn(page) {
    const at = this.#clock.now();
    if (this.#open) this.#add({ kind: "turn", left: this.#page, shown: page }, at);
    this.#page = page;
  }

  #follow() {
    const at = this.#clock.now();
    if (document.visibilityState === "hidden") this.#close(at);
    else if (!this.#open && at !== null) {
      this.#open = true;
      this.#openedAt = at;
      setTimeout(() => this.#reportOpening(), HANDOVER_MS);
    }
  }

  #reportOpening() {
    const at = this.#openedAt;
    if (at === null) return;
    this.#openedAt = null;
    const closed = Number(stored((all) => all.getItem(LAST_CLOSING)));
    this.#add({ kind: "open" }, closed >= at && closed < at + CLOCKS_DIFFER_MS ? closed + 1 : at);
  }

  #close(at) {
    if (!this.#open) return;
    this.#open = false;
    this.#add({ kind: "close", left: this.#page }, at);
    stored((all) => all.setItem(LAST_CLOSING, this.#last));
    this.#outbox.flush();
  }

  #add(action, at) {
    this.#reportOpening();
    this.#last = Math.max(at, this.#last + 1);
    this.#outbox.add({ ...action, at: this.#last });
  }
}
