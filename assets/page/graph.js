// The boxes as elements, their tooltip, and the way through them by keyboard.

import { addTo, clamp, part, setText } from "./dom.js";
import { figureText, tipText } from "./words.js";

/** @typedef {import("./layout.js").Box} GraphBox */

/** In pixels. */
const LOWEST_ROW = 21;
const HIGHEST_ROW = 34;
const NARROWEST_BOX = 4;
const LABEL_PADDING = 6;
const FOLD_MARK = 22;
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
    this.pruned = new Set(data.calls.pruned);
    /** @type {Map<string, number>} */
    this.textWidths = new Map();
    this.ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
    /** Whether a box has said the beat's note, and the name and figure of a pointed box that has no room for them. */
    this.said = { hasNote: false, missing: "" };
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
    /** Where the last click was. A zoom puts another box there, which the reader has not pointed at. */
    let clicked = "";
    /** @param {MouseEvent} event */
    const placeOf = (event) => `${Math.round(event.clientX)},${Math.round(event.clientY)}`;
    const forget = () => {
      this.pointer = null;
      this.chosen = 0;
      this.describe();
    };
    /** A finger cannot hover, so its first tap only describes a box. */
    let tapped = 0;
    let isTouch = false;
    this.element.addEventListener("pointerdown", (event) => (isTouch = event.pointerType === "touch"));
    this.element.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch" && placeOf(event) !== clicked) point(event);
    });
    this.element.addEventListener("pointerleave", (event) => event.pointerType === "touch" || forget());
    this.element.addEventListener("blur", forget);
    this.element.addEventListener("keydown", (event) => this.press(event));
    this.element.addEventListener("click", (event) => {
      point(event);
      const box = this.current();
      const isFirstTap = isTouch && box?.id !== tapped;
      tapped = box?.id ?? 0;
      clicked = placeOf(event);
      if (box && !isFirstTap) this.enter(box);
    });
  }

  /** @param {GraphBox} box */
  enter({ id }) {
    const call = this.view?.tree === this.data.calls ? id : this.data.nodes.call[id];
    this.pointer = null;
    this.chosen = call;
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

  /** @param {string} text */
  widthOf(text) {
    let width = this.textWidths.get(text);
    if (width === undefined) {
      const box = this.element.querySelector(".box") ?? this.element;
      if (this.textWidths.size === 0) this.ruler.font = `bold 13px ${getComputedStyle(box).fontFamily}`;
      width = this.ruler.measureText(text).width + LABEL_PADDING;
      this.textWidths.set(text, width);
    }
    return width;
  }

  /**
   * A label is whole, or absent. Its qualifier gives way to its figure.
   * @param {number} id of a function
   * @param {string[]} extras in the order in which they are added while there is room
   * @param {number} room in pixels
   */
  label(id, extras, room) {
    const names = [this.data.labels[id], this.data.members[id]].filter(Boolean);
    for (let count = extras.length; count >= 0; count--) {
      const wordings = names.map((name) => [name, ...extras.slice(0, count)].join("  "));
      const fitting = wordings.find((words) => this.widthOf(words) <= room);
      if (fitting) return fitting;
    }
    return "";
  }

  /**
   * @param {import("./view.js").View} view
   * @param {import("./search.js").Search} search
   * @param {number[]} pointed the functions to outline
   */
  draw(view, search, pointed) {
    this.view = view;
    const { data } = this;
    const { tree, beat } = view;
    const isOfCalls = tree === data.calls;
    const holders = search.holders(view);
    const stale = this.drawn;
    this.drawn = new Map();
    const said = (this.said = { hasNote: false, missing: "" });
    let widestPointed = 0;
    for (const box of view.boxes) {
      const id = tree.function[box.id];
      const key = `${isOfCalls ? "call" : "node"}${box.id}`;
      let element = stale.get(key);
      stale.delete(key);
      if (!element) {
        element = addTo(this.element, "box");
        element.style.backgroundColor = data.paints[tree.paint[box.id]].fill;
        element.style.color = data.paints[tree.paint[box.id]].ink;
      }
      this.drawn.set(key, element);
      const left = Math.round(box.left * this.size.width);
      const width = Math.round((box.left + box.width) * this.size.width) - left - 1;
      Object.assign(element.style, { left: `${left}px`, width: `${width}px`, top: `${this.topOf(box.row)}px` });

      const isPointed = beat?.step && !isOfCalls ? beat.step[0].includes(box.id) : pointed.includes(id);
      const figure = isPointed || this.functionsOfBands.has(id) ? figureText(data, view, box.share) : "";
      /** @type {string} */
      const note = isPointed && beat?.isNote && !said.hasNote ? beat.text : "";
      const label = this.label(id, [figure, note].filter(Boolean), width);
      said.hasNote ||= note !== "" && label.endsWith(note);
      if (isPointed && box.width > widestPointed) {
        widestPointed = box.width;
        said.missing = label === "" ? `${data.labels[id]} ${figure}` : "";
      }
      setText(element, label);
      const hasRoom = label !== "" && this.widthOf(label) + FOLD_MARK <= width;
      const classes = {
        box: true,
        match: search.isMatch[id],
        holds: holders.has(box.id) && !search.isMatch[id],
        pointed: isPointed,
        narrow: width < FOLD_MARK,
        cut: box.isCut || (isOfCalls && this.pruned.has(box.id)),
        folded: hasRoom && !isOfCalls && data.nodes.folded[box.id] > 1,
      };
      const className = Object.entries(classes).flatMap(([name, isOn]) => (isOn ? name : []));
      if (element.className !== className.join(" ")) element.className = className.join(" ");
    }
    for (const element of stale.values()) element.remove();
    this.describe();
  }

  describe() {
    const { data, view, size } = this;
    const box = this.current();
    const [tip, cursor] = [part("tip"), part("cursor")];
    tip.hidden = cursor.hidden = !box;
    if (!box || !view) return;
    const id = view.tree.function[box.id];
    setText(part("tip-name"), data.names[id] || data.labels[id]);
    setText(part("tip-facts"), tipText(data, view, box));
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
