// The server's time, kept going by the browser's steady timer. The device's own clock may be wrong.

const TICK_MS = 1000;
const JUMP_MS = 2000;
const ASK_MS = 3000;

export class Clock {
  #base;
  #address;
  #drift;
  #lastSure;
  #asking = null;
  #onJump = () => {};

  constructor(serverMs, address) {
    this.#address = address;
    this.#base = serverMs - (performance.getEntriesByType("navigation")[0]?.responseStart ?? 0);
    this.#mark();
  }

  // The steady timer stops while a device sleeps. That looks like a clock being set, so only the server
  // can tell the time afterwards. `onJump` gets the last moment that is sure, and a promise of the next.
  watch(onJump) {
    this.#onJump = onJump;
    setInterval(() => this.now(), TICK_MS);
  }

  // Null while the server is being asked.
  now() {
    const jump = Date.now() - performance.now() - this.#drift;
    if (Math.abs(jump) > JUMP_MS) {
      const lastSure = this.#lastSure;
      this.#base += Math.max(jump, 0);
      this.#mark();
      const asking = this.#ask().then(() => {
        if (this.#asking === asking) this.#asking = null;
      });
      this.#asking = asking;
      this.#onJump(lastSure, asking);
    }
    this.#mark();
    return this.#asking ? null : this.#lastSure;
  }

  #mark() {
    this.#drift = Date.now() - performance.now();
    this.#lastSure = Math.round(this.#base + performance.now());
  }

  async #ask() {
    try {
      const response = await fetch(this.#address, { signal: AbortSignal.timeout(ASK_MS) });
      if (response.ok) this.#base = (await response.json()) - performance.now();
    } catch {
      // With no network, a jump ahead is taken for sleep.
    }
  }
}
