// What is to be seen in a given state: the story's moment, or the reader's range or zoom.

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
 * @typedef {{rows: number, narrowest: number}} Room
 */

/** The callers under a zoomed box take at most this part of the rows. */
const CALLER_ROWS = 1 / 3;

export class Views {
  /** @param {import("./data.js").Data} data */
  constructor(data) {
    this.data = data;
    this.nodeParents = parentsOf(data.nodes);
    this.callParents = parentsOf(data.calls);
    this.isPair = data.sides.length > 1;
    this.lastSecond = (data.moments.length - 1) / data.fps;
    const bins = data.sides.flatMap((side) => side.bins);
    this.whole = [bins[0].start, Math.max(...bins.map((bin) => bin.end))];
  }

  /** @param {number} seconds */
  momentAt(seconds) {
    const { moments, fps } = this.data;
    const tick = clamp(seconds * fps, 0, moments.length - 1);
    const from = moments[Math.floor(tick)];
    const to = moments[Math.ceil(tick)];
    /** @param {"position" | "left" | "width"} key */
    const glide = (key) => between(from[key], to[key], tick % 1);
    return { position: glide("position"), left: glide("left"), width: glide("width"), beat: from.beat };
  }

  /**
   * The seconds of the recording that a position among the windows shows.
   * @param {number} position
   */
  spanAt(position) {
    const from = this.data.windows[Math.floor(position)];
    const to = this.data.windows[Math.ceil(position)];
    return [between(from.start, to.start, position % 1), between(from.end, to.end, position % 1)];
  }

  /**
   * The second of the clip that is nearest to one of the recording, between the beats.
   * @param {number} second
   */
  clipSecondOf(second) {
    const { moments, windows, fps } = this.data;
    const distances = moments.map(({ position }) => {
      const [start, end] = this.spanAt(position);
      const isAtStop = [Math.floor, Math.ceil].some((round) => windows[round(position)].isStop);
      return isAtStop ? Infinity : Math.abs((start + end) / 2 - second);
    });
    return distances.indexOf(Math.min(...distances)) / fps;
  }

  /**
   * @param {State} state
   * @param {Room} room
   */
  of(state, room) {
    const { data } = this;
    const moment = this.momentAt(state.seconds);
    const storySide = this.isPair ? Math.round(this.spanAt(moment.position)[0]) : 0;
    const side = state.range ? state.side : storySide;
    const span = state.range ?? (this.isPair ? this.whole : this.spanAt(moment.position));
    const beat = state.range || moment.beat === null ? null : data.beats[moment.beat];
    const ofStory = () => {
      const { own, width } = blended(data.windows, moment.position, data.nodes.depth.length);
      return this.tidy(own, { left: -moment.left / moment.width, width: width / moment.width }, room);
    };
    // The story of one recording needs only its windows.
    if (!state.range && !state.zoom && !this.isPair) {
      const { samples } = data.windows[Math.round(moment.position)];
      return { side, span, beat, samples, tree: data.nodes, ghosts: [], ...ofStory() };
    }
    const sums = data.sides.map(({ bins }) => summed(bins, span, data.calls.depth.length));
    const common = { side, span, beat, samples: sums[side].samples };
    if (state.zoom) {
      const totals = withCallees(sums[side].own, this.callParents);
      const boxes = this.zoomed(totals, state.zoom, room);
      return { ...common, tree: data.calls, totals, boxes, ghosts: [] };
    }
    const largest = Math.max(...sums.map((sum) => sum.amount)) || 1;
    /** @param {number} which */
    const ofRange = (which) => {
      const own = new Float64Array(data.nodes.depth.length);
      sums[which].own.forEach((weight, call) => (own[data.calls.node[call]] += weight));
      return this.tidy(own, { left: 0, width: sums[which].amount / largest }, room);
    };
    const hasGhosts = side === 1 && (state.range || moment.width === 1);
    const ghosts = hasGhosts ? ofRange(0).boxes : [];
    return { ...common, tree: data.nodes, ghosts, ...(state.range ? ofRange(side) : ofStory()) };
  }

  /**
   * The clip's tree, whose root is not drawn.
   * @param {Float64Array} own
   * @param {{left: number, width: number}} place
   * @param {Room} room
   */
  tidy(own, place, room) {
    const totals = withCallees(own, this.nodeParents);
    const all = boxesOf(this.data.nodes, totals, 0, place, { ...room, rows: room.rows + 1 });
    return { totals, boxes: all.slice(1).map((box) => ({ ...box, row: box.row - 1 })) };
  }

  /**
   * One call at the full width, on its nearest callers.
   * @param {Float64Array} totals
   * @param {number} zoom
   * @param {Room} room
   */
  zoomed(totals, zoom, room) {
    const callers = [];
    const most = Math.floor(room.rows * CALLER_ROWS);
    for (let id = this.callParents[zoom]; id > 0 && callers.length < most; id = this.callParents[id]) {
      callers.unshift(id);
    }
    const full = { left: 0, width: 1 };
    const rows = room.rows - callers.length;
    const above = boxesOf(this.data.calls, totals, zoom, full, { ...room, rows });
    if (above.length === 0) return [];
    return [
      ...callers.map((id, row) => ({ ...full, id, row, share: totals[id] / totals[0], isCut: false })),
      ...above.map((box) => ({ ...box, row: box.row + callers.length })),
    ];
  }

  /**
   * Which functions a search finds, and which calls are in one of those.
   * @param {string} search
   */
  matches(search) {
    const { labels, names, calls } = this.data;
    const wanted = search.trim().toLowerCase();
    /** @param {string} text */
    const has = (text) => wanted !== "" && text.toLowerCase().includes(wanted);
    const functions = labels.map((label, id) => id > 0 && (has(label) || has(names[id])));
    const isWithin = calls.function.map((id) => functions[id]);
    this.callParents.forEach((parent, call) => (isWithin[call] ||= isWithin[parent]));
    return { functions, isWithin };
  }
}
