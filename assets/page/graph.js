// The boxes as elements, their tooltip, and the way through them by keyboard.

import { addTo, clamp, part, percent, setText } from "./dom.js";

/** @typedef {import("./layout.js").Box} GraphBox */

/** In pixels. */
const LOWEST_ROW = 22;
const HIGHEST_ROW = 34;
const NARROWEST_BOX = 2;
const NARROWEST_LABEL = 30;
const NARROWEST_GHOST = 24;
const TIP_DISTANCE = 14;
/** Rows grow once the graph has room for this many. */
const WANTED_ROWS = 10;

export class Graph {
  /**
   * @param {import("./data.js").Data} data
   * @param {(call: number) => void} zoomTo
   */
  constructor(data, zoomTo) {
    this.data = data;
    this.zoomTo = zoomTo;
    this.element = part("graph");
    this.size = { width: 1, height: 1 };
    this.rowHeight = LOWEST_ROW;
    /** @type {Map<string, HTMLElement>} */
    this.drawn = new Map();
    /** @type {import("./view.js").View | null} */
    this.view = null;
    /** @type {{x: number, y: number} | null} */
    this.pointer = null;
    /** The id of the box that the keyboard is on. */
    this.chosen = 0;
    this.functionsOfBands = new Set(data.bands.map((band) => band.function));
    this.listen();
  }

  listen() {
    /** @param {MouseEvent} event */
    const point = (event) => {
      const { left, top } = this.element.getBoundingClientRect();
      this.pointer = { x: event.clientX - left, y: event.clientY - top };
      this.chosen = 0;
      this.describe();
    };
    const forget = () => {
      this.pointer = null;
      this.chosen = 0;
      this.describe();
    };
    /** A finger cannot hover, so its first tap only describes a box. */
    let tapped = 0;
    let isTouch = false;
    this.element.addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));
    this.element.addEventListener("pointermove", point);
    this.element.addEventListener("pointerleave", (event) => event.pointerType === "touch" || forget());
    this.element.addEventListener("blur", forget);
    this.element.addEventListener("keydown", (event) => this.press(event));
    this.element.addEventListener("click", (event) => {
      point(event);
      const box = this.current();
      const isFirstTap = isTouch && box?.id !== tapped;
      tapped = box?.id ?? 0;
      if (box && !isFirstTap) this.enter(box);
    });
  }

  /** @param {GraphBox} box */
  enter({ id }) {
    const call = this.view?.tree === this.data.calls ? id : this.data.nodes.call[id];
    this.chosen &&= call;
    this.zoomTo(call);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const boxes = this.view?.boxes ?? [];
    const from = this.current();
    /** @param {number} step */
    const inRow = (step) => boxes.filter((box) => from && box.row === from.row + step);
    /** @param {GraphBox} box */
    const overlaps = (box) => {
      const inner = from && from.row > box.row ? from : box;
      const outer = inner === box ? from : box;
      const middle = inner.left + inner.width / 2;
      return outer && outer.left < middle && middle < outer.left + outer.width;
    };
    const up = this.data.inverted ? -1 : 1;
    const place = from ? inRow(0).indexOf(from) : 0;
    /** @type {Record<string, GraphBox | undefined>} */
    const targets = {
      ArrowLeft: inRow(0)[place - 1],
      ArrowRight: inRow(0)[place + 1],
      ArrowUp: inRow(up).find(overlaps),
      ArrowDown: inRow(-up).find(overlaps),
    };
    if (event.key === "Enter" && from) this.enter(from);
    if (!(event.key in targets)) return;
    event.preventDefault();
    this.pointer = null;
    this.chosen = (targets[event.key] ?? from ?? boxes[0])?.id ?? 0;
    this.describe();
    setText(part("spoken"), part("tip").innerText);
  }

  /** @param {DOMRectReadOnly} size */
  resize(size) {
    this.size = size;
    this.rowHeight = clamp(Math.floor(size.height / WANTED_ROWS), LOWEST_ROW, HIGHEST_ROW);
    this.element.style.setProperty("--row", `${this.rowHeight}px`);
  }

  room() {
    const rows = Math.max(1, Math.floor(this.size.height / this.rowHeight));
    return { rows, narrowest: NARROWEST_BOX / this.size.width };
  }

  /** @param {number} row */
  topOf(row) {
    return this.data.inverted ? row * this.rowHeight : this.size.height - (row + 1) * this.rowHeight;
  }

  /** The box under the pointer, or the keyboard's. */
  current() {
    const { pointer } = this;
    return this.view?.boxes.find((box) => {
      if (!pointer) return box.id === this.chosen;
      const across = pointer.x / this.size.width - box.left;
      const down = pointer.y - this.topOf(box.row);
      return across >= 0 && across < box.width && down >= 0 && down < this.rowHeight;
    });
  }

  /**
   * @param {import("./view.js").View} view
   * @param {boolean[]} isMatch for each function
   */
  draw(view, isMatch) {
    this.view = view;
    const { tree, beat } = view;
    const { paints, labels, calls } = this.data;
    const stale = this.drawn;
    this.drawn = new Map();
    /** @type {(key: string, box: GraphBox, className: string) => HTMLElement} */
    const place = (key, box, className) => {
      const element = stale.get(key) ?? addTo(this.element, className);
      stale.delete(key);
      this.drawn.set(key, element);
      if (element.className !== className) element.className = className;
      const { width } = this.size;
      const left = Math.round(box.left * width);
      element.style.left = `${left}px`;
      element.style.width = `${Math.round((box.left + box.width) * width) - left - 1}px`;
      element.style.top = `${this.topOf(box.row)}px`;
      return element;
    };
    for (const box of view.ghosts) {
      if (box.width * this.size.width >= NARROWEST_GHOST) place(`ghost${box.id}`, box, "ghost");
    }
    for (const box of view.boxes) {
      const id = tree.function[box.id];
      const isPointed = beat?.functions.includes(id);
      const classes = ["box", isMatch[id] && "match", isPointed && "pointed", box.isCut && "cut"];
      const key = `${tree === calls ? "call" : "node"}${box.id}`;
      const isNew = !stale.has(key);
      const element = place(key, box, classes.filter(Boolean).join(" "));
      if (isNew) {
        element.style.backgroundColor = paints[tree.paint[box.id]].fill;
        element.style.color = paints[tree.paint[box.id]].ink;
      }
      const hasFigure = this.data.sides.length === 1 && (isPointed || this.functionsOfBands.has(id));
      const label = hasFigure ? `${labels[id]}  ${percent(box.share)}` : labels[id];
      setText(element, box.width * this.size.width < NARROWEST_LABEL ? "" : label);
    }
    for (const element of stale.values()) element.remove();
    this.element.dataset.empty = view.boxes.length === 0 ? "Nothing ran here" : "";
    this.describe();
  }

  describe() {
    const { data, view, size } = this;
    const box = this.current();
    const [tip, cursor] = [part("tip"), part("cursor")];
    tip.hidden = cursor.hidden = !box;
    if (!box || !view) return;
    const id = view.tree.function[box.id];
    const folded = view.tree === data.nodes ? data.nodes.folded[box.id] : 0;
    const samples = Math.round(box.share * view.samples).toLocaleString("en");
    const facts = [
      data.countsSamples && `${samples} ${samples === "1" ? "sample" : "samples"}`,
      `${percent(box.share)} of ${this.data.noun}`,
      folded > 0 && `${folded} folded in: zoom to open`,
    ];
    setText(part("tip-name"), data.names[id] || data.labels[id]);
    setText(part("tip-facts"), facts.filter(Boolean).join(" · "));
    const top = this.topOf(box.row);
    cursor.style.left = `${box.left * size.width}px`;
    cursor.style.width = `${box.width * size.width}px`;
    cursor.style.top = `${top}px`;
    const x = this.pointer?.x ?? box.left * size.width;
    const above = top - tip.offsetHeight - TIP_DISTANCE / 2;
    tip.style.left = `${clamp(x + TIP_DISTANCE, 0, size.width - tip.offsetWidth)}px`;
    tip.style.top = `${above >= 0 ? above : top + this.rowHeight + TIP_DISTANCE / 2}px`;
  }
}
