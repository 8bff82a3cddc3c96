// The view as the address's fragment: `#t=3.5&range=2,8&side=1&zoom=12&search=parse`.

import { clamp } from "./dom.js";

/** In milliseconds. Safari allows the address to change 100 times in 30 seconds. */
const ADDRESS_PAUSE = 350;

/** The decimals of a second that the address keeps. */
const DECIMALS = 3;

export class Address {
  /**
   * @param {import("./view.js").Views} views
   * @param {() => import("./view.js").State} state gives the current one
   */
  constructor(views, state) {
    this.views = views;
    this.state = state;
    this.writtenAt = -ADDRESS_PAUSE;
    this.timer = 0;
    /** The fragment that this page last wrote, so that its own changes are not taken for the reader's. */
    this.written = "";
  }

  /**
   * What the address says, within what the page has. An address with a moment opens paused.
   * @returns {Partial<import("./view.js").State>}
   */
  read() {
    const { data, whole, lastSecond, isComparison } = this.views;
    const fields = new URLSearchParams(location.hash.slice(1));
    /** @type {(key: string, most: number) => number} */
    const number = (key, most) => clamp(Number(fields.get(key)) || 0, 0, most);
    const range = (fields.get("range") ?? "").split(",").map((end) => clamp(Number(end), whole[0], whole[1]));
    const isPastEnd = !isComparison && Number(fields.get("t")) > lastSecond + data.hold;
    const otherwise = isPastEnd ? whole : null;
    // Rounding must not take a tick's own time back into the tick before.
    const given = number("t", lastSecond);
    const ofTick = Math.round(given * data.fps) / data.fps;
    const seconds = Math.abs(ofTick - given) < 10 ** -DECIMALS ? ofTick : given;
    return {
      ...(fields.has("t") && { seconds, isPlaying: false }),
      range: range.length === 2 && range[0] <= range[1] ? range : otherwise,
      side: Math.floor(number("side", data.sides.length - 1)),
      zoom: Math.floor(number("zoom", data.calls.depth.length - 1)),
      search: fields.get("search") ?? "",
    };
  }

  /** Writes it now if the browser allows that, and else soon. */
  update() {
    clearTimeout(this.timer);
    const wait = this.writtenAt + ADDRESS_PAUSE - performance.now();
    if (wait > 0) this.timer = setTimeout(() => this.write(), wait);
    else this.write();
  }

  /**
   * @param {boolean} isNewEntry whether Back should return to the address before
   * @returns {boolean} false in a sandboxed frame, which may have no address to change
   */
  write(isNewEntry = false) {
    const { seconds, range, side, zoom, search } = this.state();
    const t = Math.min(seconds, this.views.lastSecond).toFixed(DECIMALS);
    const fields = Object.entries({ t, range: range?.join(","), side: range && side, zoom, search });
    const given = fields.filter(([, value]) => value).map(([key, value]) => [key, String(value)]);
    this.writtenAt = performance.now();
    try {
      history[isNewEntry ? "pushState" : "replaceState"]({ zoom }, "", `#${new URLSearchParams(given)}`);
    } catch {
      return false;
    }
    this.written = location.hash;
    return true;
  }
}
