// The state, the controls that change it, and the clock.

import { Address } from "./address.js";
import { Chart } from "./chart.js";
import { unpack } from "./data.js";
import { part, setText } from "./dom.js";
import { Graph } from "./graph.js";
import { Header } from "./header.js";
import { Search } from "./search.js";
import { Timeline } from "./timeline.js";
import { Views } from "./view.js";
import { statusText } from "./words.js";

/** In milliseconds. A longer wait for a frame was a hidden tab. */
const LONGEST_FRAME = 100;
/** The part of a comparison's recording that scrubbing shows. */
const SCRUBBED_PART = 0.1;
/** On the way to a step, the clip plays this many times as fast. */
const STEPPING_SPEED = 3;

const prefersStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

class Page {
  /** @param {import("./data.js").Data} data */
  constructor(data) {
    this.data = data;
    const views = (this.views = new Views(data));
    /** @param {number} call */
    const zoomTo = (call) => this.zoomTo(call);
    this.graph = new Graph(data, zoomTo);
    this.header = new Header(views, {
      zoomTo,
      choose: (side) => this.change({ side, range: this.state.range ?? views.whole }),
    });
    this.timeline =
      data.timeline &&
      new Timeline(new Chart(data, data.timeline, views.whole), {
        scrub: (second) => this.scrub(second),
        select: (from, to) => this.select(from, to),
      });
    this.address = new Address(views, () => this.state);
    const isPlaying = data.moments.length > 1 && !prefersStill();
    /** @type {import("./view.js").State} */
    this.state = { seconds: isPlaying ? 0 : views.lastSecond, isPlaying, range: null, side: 0, zoom: 0, search: "" };
    this.search = new Search(views, "");
    /** @type {number[]} The zooms that the reader came through, each of which is an entry of the history. */
    this.levels = [];
    /** The side that the timeline was drawn for; -1 if it is out of date. */
    this.drawnSide = -1;
    this.nextFrame = 0;
    /** @type {number | null} The second of the step that the clip is on its way to. */
    this.destination = null;
    /** Whether each zoom is an entry of the history. */
    this.hasHistory = false;
    part("play").hidden = data.moments.length === 1;
    part("earlier").hidden = part("later").hidden = !data.beats.some((beat) => beat.step);
    part("time").hidden = part("select").hidden = part("scrubbing").hidden = !this.timeline;
    setText(part("key"), `width: ${data.notation ? "" : "share of "}${data.noun}`);
    this.listenToControls();
    this.listenToBrowser();
    this.apply(this.address.read());
  }

  listenToControls() {
    const search = /** @type {HTMLInputElement} */ (part("search"));
    search.addEventListener("input", () => this.change({ search: search.value }));
    part("play").addEventListener("click", () => this.togglePlay());
    part("reset").addEventListener("click", () => this.zoomOut());
    part("next").addEventListener("click", () => this.goToMatch(1));
    part("earlier").addEventListener("click", () => this.goToStep(-1));
    part("later").addEventListener("click", () => this.goToStep(1));
    part("select").addEventListener("click", () => {
      part("select").setAttribute("aria-pressed", String(part("select").getAttribute("aria-pressed") !== "true"));
    });
    search.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.goToMatch(event.shiftKey ? -1 : 1);
      if (event.key === "Escape") this.change({ search: "" });
    });
    addEventListener("keydown", (event) => {
      if (event.target === search) return;
      if (event.key === "Escape") this.escape();
      if (![" ", "/"].includes(event.key)) return;
      if (event.key === " " && event.target instanceof HTMLButtonElement) return;
      event.preventDefault();
      if (event.key === "/") search.focus();
      else this.togglePlay();
    });
  }

  listenToBrowser() {
    // Back and Forward change only the zoom. An address that the reader typed has no state.
    addEventListener("popstate", ({ state }) => {
      if (!state) return;
      const level = this.levels.lastIndexOf(state.zoom);
      if (state.zoom !== this.state.zoom) {
        this.levels = level < 0 ? [...this.levels, this.state.zoom] : this.levels.slice(0, level);
      }
      this.apply({ zoom: state.zoom });
      this.address.write();
    });
    addEventListener("hashchange", () => {
      if (location.hash === this.address.written) return;
      this.levels = [];
      this.apply(this.address.read());
    });
    // To copy the address, the reader must leave the page.
    addEventListener("blur", () => window.top === window && this.address.write());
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

  /** @param {number} zoom */
  zoomTo(zoom) {
    const before = this.state.zoom;
    if (zoom === before) return this.draw();
    this.address.write();
    this.apply({ zoom });
    // A frame shares its history with the post and its other figures, so only a page of its own adds to it.
    const isAlone = window.top === window;
    this.hasHistory = this.address.write(isAlone) && isAlone;
    this.levels.push(before);
  }

  /** To the level that the reader came from, or else to the caller. */
  zoomOut() {
    if (!this.state.zoom) return;
    const { callParents } = this.views;
    const earlier = this.levels[this.levels.length - 1];
    let zoom = callParents[this.state.zoom];
    while (earlier !== undefined && zoom > earlier) zoom = callParents[zoom];
    if (zoom !== earlier) return this.change({ zoom: callParents[this.state.zoom] });
    this.levels.pop();
    this.apply({ zoom });
    if (this.hasHistory) history.back();
  }

  escape() {
    part("select").setAttribute("aria-pressed", "false");
    if (this.state.zoom) this.zoomOut();
    else this.change({ range: null });
  }

  /**
   * Zooms to the next match, or the one before. If the span has none, it widens to the whole recording.
   * @param {number} direction
   */
  goToMatch(direction) {
    const steps = () => (this.graph.view ? this.search.steps(this.graph.view.counts[this.graph.view.side]) : []);
    if (this.search.calls.length === 0) return;
    this.apply({ isPlaying: false });
    if (steps().length === 0) this.apply({ range: this.views.whole, side: this.graph.view?.side ?? 0 });
    const calls = steps();
    const place = calls.indexOf(this.state.zoom);
    if (calls.length === 0) return;
    if (place < 0) this.zoomTo(calls[0]);
    else this.change({ zoom: calls[(place + direction + calls.length) % calls.length] });
    setText(part("spoken"), `Match ${calls.indexOf(this.state.zoom) + 1} of ${calls.length}`);
  }

  /**
   * Plays on to the tour's next step, or goes back to the one before. The whole graph is at either end.
   * @param {number} direction
   */
  goToStep(direction) {
    const { data, state, views } = this;
    const rests = [0, ...data.beats.flatMap(({ step }) => (step ? step[1] / data.fps : [])), views.lastSecond];
    const from = this.destination ?? state.seconds;
    const ahead = rests.filter((second) => (second - from) * direction > 0);
    const seconds = (direction > 0 ? ahead[0] : ahead.pop()) ?? rests[direction > 0 ? 1 : 0];
    this.change({ isPlaying: false, range: null, zoom: 0 });
    this.destination = seconds;
    this.glideFrom(performance.now());
  }

  /** @param {number} before in milliseconds */
  glideFrom(before) {
    this.nextFrame = requestAnimationFrame((now) => {
      const { state, destination } = this;
      if (destination === null) return;
      const reach = prefersStill() ? Infinity : (STEPPING_SPEED * Math.max(now - before, 0)) / 1000;
      if (Math.abs(destination - state.seconds) <= reach) return this.change({ seconds: destination });
      state.seconds += reach * Math.sign(destination - state.seconds);
      this.draw();
      this.glideFrom(now);
    });
  }

  /** @param {number} second */
  scrub(second) {
    const { whole, playsTime } = this.views;
    const reach = ((whole[1] - whole[0]) * SCRUBBED_PART) / 2;
    // A comparison's story and a tour are of totals, and have no such moment.
    if (!playsTime) return this.select(second - reach, second + reach);
    const range = this.data.isCumulative ? this.views.snapped([whole[0], second]) : null;
    this.change({ seconds: this.views.clipSecondOf(second), range, isPlaying: false });
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  select(from, to) {
    this.change({ range: this.views.snapped([from, to]), side: this.graph.view?.side ?? 0 });
  }

  /** @param {Partial<import("./view.js").State>} changes that the reader made */
  change(changes) {
    this.apply(changes);
    this.address.update();
  }

  /** @param {Partial<import("./view.js").State>} changes */
  apply(changes) {
    const state = Object.assign(this.state, changes);
    if (state.range) state.isPlaying = false;
    if (changes.search !== undefined) {
      /** @type {HTMLInputElement} */ (part("search")).value = state.search;
      this.search = new Search(this.views, state.search);
      this.drawnSide = -1;
    }
    setText(part("play"), state.isPlaying ? "Pause" : "Play");
    // A button that is disabled or hidden would drop the focus, and move its neighbours.
    part("reset").setAttribute("aria-disabled", String(!state.zoom));
    part("next").setAttribute("aria-disabled", String(this.search.calls.length === 0));
    this.draw();
    cancelAnimationFrame(this.nextFrame);
    this.destination = null;
    if (state.isPlaying) this.playFrom(performance.now());
  }

  /** @param {number} before in milliseconds */
  playFrom(before) {
    this.nextFrame = requestAnimationFrame((now) => {
      const { state, data, views } = this;
      state.seconds += Math.min(Math.max(now - before, 0), LONGEST_FRAME) / 1000;
      if (state.seconds > views.lastSecond + data.hold) {
        if (!data.loops) return this.change({ isPlaying: false });
        state.seconds = 0;
      }
      this.draw();
      // No one sees a frame's address, and a reload of the post should not leave the figure paused.
      if (window.top === window) this.address.update();
      this.playFrom(now);
    });
  }

  draw() {
    const { state, data, timeline, search } = this;
    const view = this.views.of(state, this.graph.room());
    this.graph.draw(view, search, view.beat?.functions ?? (state.range ? data.subject : []));
    const absent = state.zoom ? data.labels[data.calls.function[state.zoom]] + " did not run" : "Nothing ran";
    this.graph.element.dataset.empty = view.boxes.length === 0 ? `${absent} here` : "";
    this.header.draw(view, state.zoom, this.graph.said);
    setText(part("status"), statusText(data, view, search));
    if (!timeline) return;
    if (this.drawnSide !== view.side) timeline.chart.draw(data.sides[view.side], search);
    this.drawnSide = view.side;
    const { at } = data.windows[Math.round(this.views.momentAt(state.seconds).position)];
    timeline.showPlayhead(view.span, state.range ? view.span[1] : at, state.isPlaying);
  }
}

const unpacked = await unpack(part("data").textContent ?? "");
part("poster").remove();
part("figure").hidden = false;
new Page(unpacked);
