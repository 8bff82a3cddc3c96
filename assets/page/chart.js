// The timeline's picture: each band's load or each thread's lane, what a search finds, the key and the axis.

import { addTo, part, setText, sum } from "./dom.js";
import { timeText } from "./words.js";

const SVG = "http://www.w3.org/2000/svg";
/** In pixels. */
const ROOM_FOR_A_TICK = 80;
/** A full bar's height, as a part of its lane's. */
const LANE_BAR = 0.75;

export class Chart {
  /**
   * @param {import("./data.js").Data} data
   * @param {import("./data.js").TimelineData} timeline
   * @param {number[]} whole the first and the last second
   */
  constructor(data, timeline, whole) {
    this.data = data;
    this.timeline = timeline;
    this.whole = whole;
    const totals = data.sides.flatMap((side) => side.columns.map(({ loads }) => sum(loads)));
    this.highest = Math.max(...totals, timeline.mark?.[0] ?? 0) || 1;
    setText(part("heading"), timeline.heading);
    part("timeline").style.setProperty("--lanes", String(timeline.lanes.length));
    this.drawKey();
  }

  /**
   * In percent of the width.
   * @param {number} second
   */
  across(second) {
    return ((second - this.whole[0]) / (this.whole[1] - this.whole[0])) * 100;
  }

  /** The most important first, since those that do not fit are not seen. */
  drawKey() {
    const { bands, labels, sides } = this.data;
    const hasLoad = bands.map((_, band) => sides.some((side) => side.columns.some(({ loads }) => loads[band] > 0)));
    const shown = bands.filter((_, band) => hasLoad[band]).sort((a, b) => a.rank - b.rank);
    for (const band of shown.filter(() => shown.some((band) => band.function !== null))) {
      const name = band.function === null ? "everything else" : labels[band.function];
      addTo(part("names"), "entry", name, "span").style.setProperty("--swatch", band.color);
    }
  }

  /**
   * @param {Element} parent
   * @param {number[][]} points each a second, and a part of the height from the floor
   * @param {string} fill
   */
  addShape(parent, points, fill) {
    const shape = parent.appendChild(document.createElementNS(SVG, "polygon"));
    shape.setAttribute("points", points.map(([second, up]) => [this.across(second), 100 - up * 100]).join(" "));
    shape.style.fill = fill;
  }

  /**
   * @param {Element} parent
   * @param {import("./data.js").Column[]} columns
   * @param {number[]} loads one for each column
   * @param {string} fill
   */
  addArea(parent, columns, loads, fill) {
    const [start, end] = [columns[0].start, columns[columns.length - 1].end];
    const tops = columns.map((column, at) => [(column.start + column.end) / 2, loads[at] / this.highest]);
    const sides = [[end, tops[tops.length - 1][1]], [end, 0], [start, 0], [start, tops[0][1]]];
    this.addShape(parent, [...tops, ...sides], fill);
  }

  /** @param {Element} parent */
  addLanes(parent) {
    const { lanes } = this.timeline;
    lanes.forEach(({ name, stretches }, index) => {
      const middle = 1 - (index + 0.5) / lanes.length;
      for (const [start, end, fullness, color] of stretches) {
        const [top, bottom] = [1, -1].map((side) => middle + (side * fullness * LANE_BAR) / 2 / lanes.length);
        this.addShape(parent, [[start, top], [end, top], [end, bottom], [start, bottom]], color);
      }
      addTo(part("scale"), "", name).style.top = `${(index / lanes.length) * 100}%`;
    });
  }

  /**
   * @param {import("./data.js").Side} side
   * @param {import("./search.js").Search} search
   */
  draw({ columns, bins }, { isWithin, calls }) {
    const { lanes, mark } = this.timeline;
    const chart = part("chart");
    chart.replaceChildren();
    part("scale").replaceChildren();
    const group = chart.appendChild(document.createElementNS(SVG, "g"));
    chart.classList.toggle("searching", calls.length > 0);
    this.addLanes(group);
    // The top band is drawn first, and the lower ones over it.
    for (let band = lanes.length > 0 ? -1 : this.data.bands.length - 1; band >= 0; band--) {
      const loads = columns.map(({ loads }) => sum(loads.slice(0, band + 1)));
      this.addArea(group, columns, loads, this.data.bands[band].color);
    }
    if (calls.length > 0) {
      const found = columns.map(({ start, end, loads }) => {
        const inside = bins.filter((bin) => bin.end > start && bin.start < end);
        const matched = inside.flatMap(({ own }) => own.weight.filter((_, at) => isWithin[own.id[at]]));
        return (sum(matched) / (sum(inside.map(({ own }) => sum(own.weight))) || 1)) * sum(loads);
      });
      this.addArea(chart, columns, found, "var(--match)");
    }
    if (mark) addTo(part("scale"), "", mark[1]).style.top = `${(1 - mark[0] / this.highest) * 100}%`;
    this.drawAxis();
  }

  drawAxis() {
    const { data, whole } = this;
    const { onset } = this.timeline;
    const axis = part("axis");
    axis.replaceChildren();
    const least = ((whole[1] - whole[0]) * ROOM_FOR_A_TICK) / Math.max(axis.clientWidth, 1);
    const unit = 10 ** Math.floor(Math.log10(least));
    const step = Math.max(unit * ([1, 2, 5].find((factor) => unit * factor >= least) ?? 10), Number(data.countsFiles));
    /** @type {(second: number, className: string) => void} */
    const addTick = (second, className) => {
      if (second > whole[1] - least / 2) return;
      addTo(axis, className, timeText(data, second)).style.left = `${this.across(second)}%`;
    };
    for (let tick = Math.ceil(whole[0] / step); tick * step < whole[1]; tick++) {
      if (onset === null || Math.abs(tick * step - onset) > least * 0.6) addTick(tick * step, "tick");
    }
    if (onset !== null) addTick(Number(onset.toFixed(Math.max(0, 1 - Math.round(Math.log10(unit))))), "tick onset");
  }
}
