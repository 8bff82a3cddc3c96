// The load of each phase through time, with the playhead, and what a search finds.

import { addTo, clamp, part } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
/** In pixels. */
const ROOM_FOR_A_TICK = 80;
const ROOM_BETWEEN_NAMES = 10;
const KEY_STEPS = 40;

export class Timeline {
  /**
   * @param {import("./data.js").Data} data
   * @param {number[]} whole the first and the last second
   * @param {{scrub: (second: number) => void, select: (from: number, to: number) => void}} actions
   */
  constructor(data, whole, actions) {
    this.data = data;
    this.whole = whole;
    this.length = whole[1] - whole[0];
    this.actions = actions;
    this.element = part("timeline");
    /** Where the reader last put it. */
    this.second = whole[0];
    /** @type {number | null} Where the range that is being made began. */
    this.anchor = null;
    const totals = data.sides.flatMap((side) => side.columns.map(({ loads }) => sum(loads)));
    this.highest = Math.max(...totals) || 1;
    this.element.setAttribute("aria-valuemin", String(whole[0]));
    this.element.setAttribute("aria-valuemax", String(whole[1]));
    this.listen();
  }

  listen() {
    const { element } = this;
    /** @param {PointerEvent} event */
    const secondAt = (event) => {
      const { left, width } = element.getBoundingClientRect();
      return this.whole[0] + ((event.clientX - left) / width) * this.length;
    };
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      const isSelecting = event.shiftKey || part("select").ariaPressed === "true";
      this.anchor = isSelecting ? secondAt(event) : null;
      this.moveTo(secondAt(event));
    });
    element.addEventListener("pointermove", (event) => {
      if (element.hasPointerCapture(event.pointerId)) this.moveTo(secondAt(event));
    });
    element.addEventListener("keydown", (event) => {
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
    });
  }

  /** @param {number} second */
  moveTo(second) {
    this.second = clamp(second, this.whole[0], this.whole[1]);
    if (this.anchor === null) this.actions.scrub(this.second);
    else this.actions.select(Math.min(this.anchor, this.second), Math.max(this.anchor, this.second));
  }

  /** @param {number} second */
  across(second) {
    return ((second - this.whole[0]) / this.length) * 100;
  }

  /** @param {number} second */
  write(second) {
    const digits = clamp(2 - Math.floor(Math.log10(this.length)), 0, 6);
    const number = Number(second.toFixed(digits));
    return this.data.countsFiles ? String(number) : `${number} s`;
  }

  /** @param {number[]} span */
  writeSpan([start, end]) {
    if (!this.data.countsFiles) return `${this.write(start)} – ${this.write(end)}`;
    return `profiles ${Math.round(start) + 1} – ${Math.round(end)}`;
  }

  /**
   * @param {import("./data.js").Side} side
   * @param {boolean[]} isWithin for each call, whether the search finds it or a caller
   */
  draw({ columns, bins }, isWithin) {
    const chart = part("chart");
    chart.replaceChildren();
    const phases = chart.appendChild(document.createElementNS(SVG, "g"));
    /** @type {(parent: Element, points: number[][], fill: string) => void} */
    const addArea = (parent, points, fill) => {
      const area = parent.appendChild(document.createElementNS(SVG, "polygon"));
      const outline = [[points[0][0], 0], ...points, [points[points.length - 1][0], 0]];
      const placed = outline.map(([second, load]) => [this.across(second), 100 - (load / this.highest) * 100]);
      area.setAttribute("points", placed.join(" "));
      area.style.fill = fill;
    };
    /** @param {(loads: number[]) => number} height */
    const profileOf = (height) => [
      [columns[0].start, height(columns[0].loads)],
      ...columns.map(({ start, end, loads }) => [(start + end) / 2, height(loads)]),
      [columns[columns.length - 1].end, height(columns[columns.length - 1].loads)],
    ];
    const isSearching = isWithin.includes(true);
    chart.classList.toggle("searching", isSearching);
    // The top band is drawn first, and the lower ones over it.
    for (let band = this.data.bands.length - 1; band >= 0; band--) {
      addArea(phases, profileOf((loads) => sum(loads.slice(0, band + 1))), this.data.bands[band].color);
    }
    if (isSearching) {
      const found = columns.map(({ start, end, loads }) => {
        const inside = bins.filter((bin) => bin.end > start && bin.start < end);
        const matched = inside.flatMap(({ own }) => own.weight.filter((_, at) => isWithin[own.id[at]]));
        const all = sum(inside.map(({ own }) => sum(own.weight)));
        return [(start + end) / 2, all > 0 ? (sum(matched) / all) * sum(loads) : 0];
      });
      addArea(chart, found, "var(--match)");
    }
    this.drawNames(columns);
    this.drawAxis();
  }

  /**
   * Each name is over the middle of its band's work, and is pushed aside where two would meet.
   * The least important go if room is short.
   * @param {import("./data.js").Column[]} columns
   */
  drawNames(columns) {
    const strip = part("names");
    strip.replaceChildren();
    const width = strip.clientWidth;
    const names = [];
    let needed = -ROOM_BETWEEN_NAMES;
    for (const [index, band] of [...this.data.bands.entries()].sort(([, a], [, b]) => a.rank - b.rank)) {
      const loads = columns.map((column) => column.loads[index]);
      const median = columns.find((_, at) => 2 * sum(loads.slice(0, at + 1)) > sum(loads));
      if (band.function === null || !median) continue;
      const element = addTo(strip, "name", this.data.labels[band.function]);
      element.style.color = band.textColor;
      const size = element.offsetWidth;
      if (needed + ROOM_BETWEEN_NAMES + size > width) {
        element.remove();
        continue;
      }
      needed += ROOM_BETWEEN_NAMES + size;
      names.push({ element, size, middle: (this.across((median.start + median.end) / 2) / 100) * width });
    }
    let free = 0;
    for (const { element, size, middle } of names.sort((a, b) => a.middle - b.middle)) {
      const left = clamp(middle - size / 2, free, width - needed);
      element.style.left = `${left}px`;
      free = left + size + ROOM_BETWEEN_NAMES;
      needed -= size + ROOM_BETWEEN_NAMES;
    }
  }

  drawAxis() {
    const axis = part("axis");
    axis.replaceChildren();
    const least = (this.length * ROOM_FOR_A_TICK) / Math.max(axis.clientWidth, 1);
    const unit = 10 ** Math.floor(Math.log10(least));
    const step = unit * ([1, 2, 5].find((factor) => unit * factor >= least) ?? 10);
    for (let tick = Math.ceil(this.whole[0] / step); tick * step < this.whole[1] - least / 2; tick++) {
      addTo(axis, "name", this.write(tick * step)).style.left = `${this.across(tick * step)}%`;
    }
  }

  /**
   * @param {number[]} span
   * @param {boolean} follows whether the keys should go on from here
   */
  showPlayhead([start, end], follows) {
    const { style } = part("playhead");
    style.left = `${this.across(start)}%`;
    style.width = `${this.across(end) - this.across(start)}%`;
    if (follows) this.second = (start + end) / 2;
    // A screen reader would speak every change of a slider that has the focus.
    if (follows && document.activeElement === this.element) return;
    this.element.setAttribute("aria-valuenow", this.second.toFixed(3));
    this.element.setAttribute("aria-valuetext", this.writeSpan([start, end]));
  }
}

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}
