// The timeline as a control: scrubbing and selecting, by pointer, finger and key.

import { clamp, part } from "./dom.js";
import { spanText } from "./words.js";

const KEY_STEPS = 40;
/** In pixels. Until a finger has moved this far sideways, it may be scrolling the post. */
const SIDEWAYS = 8;

export class Timeline {
  /**
   * @param {import("./chart.js").Chart} chart
   * @param {{scrub: (second: number) => void, select: (from: number, to: number) => void}} actions
   */
  constructor(chart, actions) {
    this.chart = chart;
    this.whole = chart.whole;
    this.length = this.whole[1] - this.whole[0];
    this.actions = actions;
    this.element = part("timeline");
    /** Where the keys go on from. */
    this.second = this.whole[0];
    /** The span on show when the reader last moved it here. While that stays, so does `second`. */
    this.ownSpan = "";
    this.isMoving = false;
    /** @type {number | null} Where the range that is being made began. */
    this.anchor = null;
    this.element.setAttribute("aria-valuemin", String(this.whole[0]));
    this.element.setAttribute("aria-valuemax", String(this.whole[1]));
    this.listenToPointers();
    this.element.addEventListener("keydown", (event) => this.press(event));
  }

  listenToPointers() {
    const { element } = this;
    /** @param {PointerEvent} event */
    const secondAt = (event) => {
      const { left, width } = element.getBoundingClientRect();
      return this.whole[0] + ((event.clientX - left) / width) * this.length;
    };
    /** @type {PointerEvent | null} */
    let pressed = null;
    let isDragging = false;
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      pressed = event;
      this.anchor = event.shiftKey || part("select").getAttribute("aria-pressed") === "true" ? secondAt(event) : null;
      isDragging = event.pointerType !== "touch";
      if (isDragging) this.moveTo(secondAt(event));
    });
    element.addEventListener("pointermove", (event) => {
      if (!pressed) return;
      const [across, down] = [event.clientX - pressed.clientX, event.clientY - pressed.clientY].map(Math.abs);
      isDragging ||= across > SIDEWAYS && across > down;
      if (isDragging) this.moveTo(secondAt(event));
    });
    element.addEventListener("pointerup", (event) => {
      if (pressed && !isDragging) this.moveTo(secondAt(event));
      pressed = null;
      this.anchor = null;
      part("select").setAttribute("aria-pressed", "false");
    });
    element.addEventListener("pointercancel", () => (pressed = null));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const step = this.length / KEY_STEPS;
    /** @type {Record<string, number>} */
    const targets = {
      ArrowLeft: this.second - step,
      ArrowDown: this.second - step,
      ArrowRight: this.second + step,
      ArrowUp: this.second + step,
      Home: this.whole[0],
      End: this.whole[1],
    };
    if (!(event.key in targets)) return;
    event.preventDefault();
    this.anchor = event.shiftKey ? (this.anchor ?? this.second) : null;
    this.moveTo(targets[event.key]);
  }

  /** @param {number} second */
  moveTo(second) {
    this.second = clamp(second, this.whole[0], this.whole[1]);
    this.isMoving = true;
    if (this.anchor === null) this.actions.scrub(this.second);
    else this.actions.select(Math.min(this.anchor, this.second), Math.max(this.anchor, this.second));
    this.isMoving = false;
  }

  /**
   * @param {number[]} span
   * @param {number} second where the clip is within it
   * @param {boolean} isPlaying
   */
  showPlayhead(span, second, isPlaying) {
    const [left, right] = span.map((end) => this.chart.across(end));
    Object.assign(part("playhead").style, { left: `${left}%`, width: `${right - left}%` });
    part("playhead").hidden = String(span) === String(this.whole);
    if (this.isMoving) this.ownSpan = String(span);
    if (isPlaying || this.ownSpan !== String(span)) this.second = clamp(second, span[0], span[1]);
    // A screen reader would speak every change of a slider that has the focus.
    if (isPlaying && document.activeElement === this.element) return;
    this.element.setAttribute("aria-valuenow", this.second.toFixed(3));
    this.element.setAttribute("aria-valuetext", spanText(this.chart.data, span));
  }
}
