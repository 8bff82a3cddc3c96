// What is to be seen in a given state: the story's moment, or the reader's range or zoom.
//
// A span always begins and ends on the edges of bins, and its figures are the sums of those bins. Only
// the boxes of a moving picture are blended from windows.

import { between, clamp } from "./dom.js";
import { blended, boxesOf, parentsOf, summed, withCallees } from "./layout.js";

/**
 * @typedef {object} State
 * @property {number} seconds into the clip
 * @property {boolean} isPlaying
 * @property {number[] | null} range of the recording, shown in place of the story
 * @property {number} side of a comparison, for the range
 * @property {number} zoom a call; 0 is none
 * @property {string} search
 * @typedef {ReturnType<Views["of"]>} View
 * @typedef {ReturnType<Views["counted"]>} Count
 * @typedef {{rows: number, narrowest: number}} Room
 */

export class Views {
  /** @param {import("./data.js").Data} data */
  constructor(data) {
    this.data = data;
    this.nodeParents = parentsOf(data.nodes);
    this.callParents = parentsOf(data.calls);
    this.isComparison = data.sides.length > 1;
    this.playsTime = !this.isComparison && data.windows.some((window) => !window.isStop);
    this.lastSecond = (data.moments.length - 1) / data.fps;
    const edges = data.sides.flatMap((side) => side.bins).flatMap((bin) => [bin.start, bin.end]);
    this.edges = [...new Set(edges)].sort((a, b) => a - b);
    this.whole = [this.edges[0], this.edges[this.edges.length - 1]];
    /** @type {{span: string, counts: Count[]}} The latest sums, which most frames need again. */
    this.latest = { span: "", counts: [] };
  }

  /** @param {number} seconds */
  momentAt(seconds) {
    const { moments, fps } = this.data;
    // A tick that was divided by the rate may come back a hair short.
    const tick = clamp(Number((seconds * fps).toFixed(6)), 0, moments.length - 1);
    const from = moments[Math.floor(tick)];
    const to = moments[Math.ceil(tick)];
    /** @param {"position" | "left" | "width" | "sunk" | "reach"} key */
    const glide = (key) => between(from[key], to[key], tick % 1);
    const view = { left: glide("left"), width: glide("width"), sunk: glide("sunk"), reach: glide("reach") };
    return { position: glide("position"), ...view, beat: from.beat };
  }

  /**
   * The nearest span of whole bins. It has at least one, and of snapshots only the last.
   * @param {number[]} span
   */
  snapped(span) {
    const { edges } = this;
    const [first, last] = span.map((second) => {
      const distances = edges.map((edge) => Math.abs(edge - second));
      return distances.indexOf(Math.min(...distances));
    });
    const end = clamp(Math.max(last, first + 1), 1, edges.length - 1);
    if (this.data.isLevel) return [edges[end] - 1, edges[end]];
    return [edges[Math.min(first, end - 1)], edges[end]];
  }

  /**
   * The second of the clip that is nearest to one of the recording, between the beats.
   * @param {number} second
   */
  clipSecondOf(second) {
    const { moments, windows, fps } = this.data;
    const distances = moments.map(({ position }) => {
      const [from, to] = [Math.floor, Math.ceil].map((round) => windows[round(position)]);
      const nearest = windows[Math.round(position)];
      if (nearest.isStop) return Infinity;
      return Math.abs((from.isStop || to.isStop ? nearest.at : between(from.at, to.at, position % 1)) - second);
    });
    return distances.indexOf(Math.min(...distances)) / fps;
  }

  /**
   * One side's sums over a span, by call and by node.
   * @param {import("./data.js").Side} side
   * @param {number[]} span
   */
  counted({ bins }, span) {
    const { calls, nodes } = this.data;
    const sums = summed(bins, span, this.callParents);
    const ofNodes = new Float64Array(nodes.depth.length);
    sums.own.forEach((weight, call) => (ofNodes[calls.node[call]] += weight));
    return { ...sums, ofNodes: withCallees(ofNodes, this.nodeParents) };
  }

  /**
   * @param {State} state
   * @param {Room} room
   */
  of(state, room) {
    const { data } = this;
    const moment = this.momentAt(state.seconds);
    const window = data.windows[Math.round(moment.position)];
    // The windows of a comparison's totals start at 0, at 1 and so on.
    const storySide = this.isComparison ? Math.round(window.start) : 0;
    const side = state.range ? state.side : storySide;
    const span = this.snapped(state.range ?? (this.isComparison ? this.whole : [window.start, window.end]));
    if (this.latest.span !== String(span)) {
      this.latest = { span: String(span), counts: data.sides.map((side) => this.counted(side, span)) };
    }
    /** @type {Count[]} */
    const counts = this.latest.counts;
    const count = counts[side];
    const beat = state.range || moment.beat === null ? null : data.beats[moment.beat];
    const width = count.amount / (Math.max(...counts.map(({ amount }) => amount)) || 1);
    // The later versions of a series can be too narrow to read.
    const ofRange = counts.length > 2 && width > 0 ? Math.floor(1 / width) : 1;
    const ofView = state.range ? ofRange : 1 / moment.width;
    const magnified = state.zoom ? 1 : ofView;
    const common = { side, span, counts, beat, magnified, isCounted: true };
    if (state.zoom) {
      const boxes = boxesOf(data.calls, count.totals, state.zoom, { left: 0, width: 1 }, room);
      return { ...common, tree: data.calls, boxes };
    }
    if (state.range) {
      return { ...common, tree: data.nodes, boxes: this.tidy(count.ofNodes, { left: 0, width: width * magnified }, room) };
    }
    const isCounted = !state.isPlaying || (window.isStop && moment.position % 1 === 0);
    const blend = isCounted ? null : blended(data.windows, moment.position, data.nodes.depth.length);
    const totals = blend ? withCallees(blend.own, this.nodeParents) : count.ofNodes;
    const place = { left: -moment.left * magnified, width: (blend ?? window).width * magnified };
    const sunk = clamp(moment.reach - room.rows, 0, moment.sunk);
    return { ...common, isCounted, tree: data.nodes, boxes: this.tidy(totals, place, room, sunk) };
  }

  /**
   * The boxes of the clip's tree, whose root is not drawn.
   * @param {Float64Array} totals
   * @param {{left: number, width: number}} place
   * @param {Room} room
   * @param {number} sunk how many rows at the bottom are out of view
   */
  tidy(totals, place, room, sunk = 0) {
    const all = boxesOf(this.data.nodes, totals, 0, place, { ...room, rows: room.rows + 1 + Math.floor(sunk) });
    return all.map((box) => ({ ...box, row: box.row - 1 - sunk })).filter((box) => box.id > 0 && box.row > -0.5);
  }
}
