// The state, the controls that change it, and the clock.

import { readAddress, writeAddress } from "./address.js";
import { unpack } from "./data.js";
import { part, percent, setText } from "./dom.js";
import { Graph } from "./graph.js";
import { summed } from "./layout.js";
import { Timeline } from "./timeline.js";
import { Views } from "./view.js";

/** In milliseconds. Browsers limit how often the address may change. */
const ADDRESS_DELAY = 200;
/** A longer wait for a frame was a hidden tab. */
const LONGEST_FRAME = 100;
/** The part of a comparison's recording that scrubbing shows. */
const SCRUBBED_PART = 0.1;

class Page {
  /** @param {import("./data.js").Data} data */
  constructor(data) {
    this.data = data;
    this.views = new Views(data);
    this.graph = new Graph(data, (zoom) => this.change({ zoom }));
    this.timeline = new Timeline(data, this.views.whole, {
      scrub: (second) => this.scrub(second),
      select: (from, to) => this.select(from, to),
    });
    this.hasTime = data.sides.every((side) => side.columns.length > 0);
    const isPlaying = data.moments.length > 1 && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    /** @type {import("./view.js").State} */
    this.state = {
      seconds: isPlaying ? 0 : this.views.lastSecond,
      isPlaying,
      range: null,
      side: 0,
      zoom: 0,
      search: "",
    };
    this.matches = this.views.matches("");
    /** The side that the timeline was drawn for; -1 if it is out of date. */
    this.drawnSide = -1;
    this.addressTimer = 0;
    this.nextFrame = 0;
    part("play").hidden = data.moments.length === 1;
    part("time").hidden = part("select").hidden = !this.hasTime;
    part("sides").hidden = !this.views.isPair;
    this.listen();
    this.apply(readAddress(this.views));
  }

  listen() {
    const search = /** @type {HTMLInputElement} */ (part("search"));
    search.addEventListener("input", () => this.change({ search: search.value }));
    part("play").addEventListener("click", () => this.togglePlay());
    part("reset").addEventListener("click", () => this.change({ zoom: 0 }));
    part("select").addEventListener("click", () => {
      const isOn = part("select").ariaPressed !== "true";
      part("select").ariaPressed = String(isOn);
      if (!isOn) this.change({ range: null });
    });
    this.data.sides.forEach(({ name }, side) => {
      const button = part(`side-${side}`);
      setText(button, name);
      button.addEventListener("click", () => {
        this.change({ side, range: this.state.range ?? this.views.whole, isPlaying: false });
      });
    });
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.change(this.state.zoom ? { zoom: 0 } : { range: null });
      if (event.target === search || ![" ", "/"].includes(event.key)) return;
      if (event.key === " " && event.target instanceof HTMLButtonElement) return;
      event.preventDefault();
      if (event.key === "/") search.focus();
      else this.togglePlay();
    });
    addEventListener("hashchange", () => this.apply(readAddress(this.views)));
    new ResizeObserver(([{ contentRect }]) => {
      this.graph.resize(contentRect);
      this.drawnSide = -1;
      this.draw();
    }).observe(this.graph.element);
  }

  togglePlay() {
    const { isPlaying, seconds } = this.state;
    if (isPlaying || this.data.moments.length === 1) return this.change({ isPlaying: false });
    this.change({ isPlaying: true, range: null, seconds: seconds < this.views.lastSecond ? seconds : 0 });
  }

  /** @param {number} second */
  scrub(second) {
    const reach = (this.timeline.length * SCRUBBED_PART) / 2;
    // A comparison's story is of totals, and has no such moment.
    if (this.views.isPair) return this.select(second - reach, second + reach);
    this.change({ seconds: this.views.clipSecondOf(second), range: null, isPlaying: false });
  }

  /**
   * Widens the range to whole bins, so that its figures are exact.
   * @param {number} from
   * @param {number} to
   */
  select(from, to) {
    const side = this.graph.view?.side ?? 0;
    const bins = this.data.sides[side].bins.filter((bin) => bin.end >= from && bin.start <= to);
    if (bins.length === 0) return;
    this.change({ range: [bins[0].start, bins[bins.length - 1].end], side, isPlaying: false });
  }

  /** @param {Partial<import("./view.js").State>} changes that the reader made */
  change(changes) {
    this.apply(changes);
    clearTimeout(this.addressTimer);
    this.addressTimer = setTimeout(() => writeAddress(this.state), ADDRESS_DELAY);
  }

  /** @param {Partial<import("./view.js").State>} changes */
  apply(changes) {
    const state = Object.assign(this.state, changes);
    if (state.range) state.isPlaying = false;
    if (changes.search !== undefined) {
      /** @type {HTMLInputElement} */ (part("search")).value = state.search;
      this.matches = this.views.matches(state.search);
      this.drawnSide = -1;
    }
    setText(part("play"), state.isPlaying ? "Pause" : "Play");
    part("reset").hidden = !state.zoom;
    this.draw();
    cancelAnimationFrame(this.nextFrame);
    if (state.isPlaying) this.playFrom(performance.now());
  }

  /** @param {number} before in milliseconds */
  playFrom(before) {
    this.nextFrame = requestAnimationFrame((now) => {
      const { state, data, views } = this;
      state.seconds += Math.min(Math.max(now - before, 0), LONGEST_FRAME) / 1000;
      if (state.seconds > views.lastSecond + data.hold) {
        if (!data.loops) return this.apply({ isPlaying: false });
        state.seconds = 0;
      }
      this.draw();
      this.playFrom(now);
    });
  }

  draw() {
    const { state, data, timeline } = this;
    const view = this.views.of(state, this.graph.room());
    this.graph.draw(view, this.matches.functions);
    setText(part("beat-text"), view.beat?.text ?? "");
    setText(part("beat-more"), view.beat?.more ?? "");
    part("beat").classList.toggle("told", Boolean(view.beat?.text || view.beat?.more));
    data.sides.forEach((_, side) => (part(`side-${side}`).ariaPressed = String(side === view.side)));
    const facts = [
      this.hasTime && timeline.writeSpan(view.span),
      data.countsSamples && `${Math.round(view.samples).toLocaleString("en")} samples`,
      state.search && `${percent(this.matchedShare(view))} found`,
    ];
    setText(part("status"), facts.filter(Boolean).join(" · "));
    if (!this.hasTime) return;
    if (this.drawnSide !== view.side) timeline.draw(data.sides[view.side], this.matches.isWithin);
    this.drawnSide = view.side;
    timeline.showPlayhead(view.span, state.isPlaying);
  }

  /** @param {import("./view.js").View} view */
  matchedShare({ side, span }) {
    const { isWithin } = this.matches;
    const { own } = summed(this.data.sides[side].bins, span, isWithin.length);
    const all = own.reduce((total, weight) => total + weight, 0);
    const found = own.reduce((total, weight, call) => total + (isWithin[call] ? weight : 0), 0);
    return all > 0 ? found / all : 0;
  }
}

const unpacked = await unpack(part("data").textContent ?? "");
part("poster").remove();
part("figure").hidden = false;
new Page(unpacked);
