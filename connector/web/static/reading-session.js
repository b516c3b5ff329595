// Turns what the student sees into openings, page turns and closings.
//
// A reading session lasts while a slide is on screen, the window is visible, and no other window of this
// browser has been used since. It learns of slides from the events `slide-shown` and `slide-hidden`.

import { Clock } from "./clock.js";
import { Outbox, stored } from "./outbox.js";

// A slide that appears this soon after the last one went is a page turn. A longer wait is nobody's time.
const TURN_MS = 500;
const LAST_CLOSING = "lector:closed";
// Two windows' clocks differ by the network's delay. An opening waits to see the other window's closing,
// and is dated after it: the other order would end the new reading session as soon as it began.
const HANDOVER_MS = 300;
const CLOCKS_DIFFER_MS = 5000;

class ReadingSession {
  #clock;
  #outbox;
  #windows = new BroadcastChannel("lector:reading");
  #page = null;
  #onScreen = false;
  #goneAt = null;
  #turnTimer = null;
  // When this window last took over the counting, or null if it is not the one that counts.
  #claim = null;
  #left = false;
  #open = false;
  #openedAt = null;
  #last = 0;

  constructor({ ticket, now, revision }) {
    this.#outbox = new Outbox(ticket, revision);
    this.#clock = new Clock(now, `${document.body.dataset.home}clock`);
    this.#clock.watch((lastSure, known) => {
      this.#close(lastSure);
      known.then(() => this.#takeOver());
    });
    document.addEventListener("slide-shown", ({ detail }) => this.#slideShown(detail.page));
    document.addEventListener("slide-hidden", () => this.#slideHidden());
    document.addEventListener("visibilitychange", () => {
      if (document.visibilityState === "hidden") this.#stop();
      else this.#takeOver();
    });
    for (const use of ["focus", "pointerdown", "keydown", "wheel"]) {
      addEventListener(use, () => this.#takeOver(), { capture: true, passive: true });
    }
    // A page that the browser brings back is loaded again, so leaving is final.
    for (const leaving of ["pagehide", "signing-out"]) {
      addEventListener(leaving, () => {
        this.#left = true;
        this.#stop();
      });
    }
    this.#windows.onmessage = ({ data }) => this.#otherWindow(data.claim);
  }

  #slideShown(page) {
    const at = this.#clock.now();
    if (this.#goneAt !== null && at - this.#goneAt > TURN_MS) this.#close(at);
    const turned = page !== this.#page;
    if (this.#open && turned) this.#add({ kind: "turn", left: this.#page, shown: page }, this.#goneAt ?? at);
    clearTimeout(this.#turnTimer);
    this.#goneAt = null;
    this.#page = page;
    this.#onScreen = true;
    if (turned || this.#claim !== null) this.#takeOver();
  }

  #slideHidden() {
    const at = this.#clock.now();
    this.#onScreen = false;
    if (!this.#open || this.#goneAt !== null) return;
    this.#goneAt = at;
    this.#turnTimer = setTimeout(() => this.#close(at), TURN_MS);
  }

  #takeOver() {
    const at = this.#clock.now();
    if (at === null || this.#left || document.visibilityState === "hidden") return;
    if (this.#claim === null) {
      // The fraction decides between windows that take over in the same millisecond.
      this.#claim = at + Math.random();
      this.#windows.postMessage({ claim: this.#claim });
    }
    if (this.#open || !this.#onScreen) return;
    this.#open = true;
    this.#openedAt = at;
    setTimeout(() => this.#reportOpening(), HANDOVER_MS);
  }

  #otherWindow(claim) {
    if (claim === null) this.#takeOver();
    else if (this.#claim !== null && claim > this.#claim) {
      this.#claim = null;
      // An opening that is still unreported was overtaken at once, and would only split the other's.
      if (this.#openedAt !== null) [this.#open, this.#openedAt] = [false, null];
      this.#close(Math.floor(claim) - 1);
    } else if (this.#claim !== null) this.#windows.postMessage({ claim: this.#claim });
  }

  #stop() {
    this.#close(this.#clock.now());
    this.#outbox.flush();
    if (this.#claim !== null) this.#windows.postMessage({ claim: null });
    this.#claim = null;
  }

  #reportOpening() {
    const at = this.#openedAt;
    if (at === null) return;
    this.#openedAt = null;
    const closed = Number(stored((all) => all.getItem(LAST_CLOSING)));
    this.#add({ kind: "open" }, closed >= at && closed < at + CLOCKS_DIFFER_MS ? closed + 1 : at);
  }

  #close(at) {
    const end = Math.min(at, this.#goneAt ?? at);
    clearTimeout(this.#turnTimer);
    this.#goneAt = null;
    if (!this.#open) return;
    this.#open = false;
    this.#add({ kind: "close", left: this.#page }, end);
    stored((all) => all.setItem(LAST_CLOSING, this.#last));
  }

  #add(action, at) {
    this.#reportOpening();
    this.#last = Math.max(at, this.#last + 1);
    this.#outbox.add({ ...action, at: this.#last });
  }
}

const view = JSON.parse(document.querySelector("#reader").dataset.view);
if (view.ticket) new ReadingSession(view);
