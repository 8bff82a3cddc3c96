// From weights to boxes. A tree is a list in drawing order, so a node's callees follow it.

import { clamp } from "./dom.js";

/**
 * @typedef {import("./data.js").Tree} TreeData
 * @typedef {import("./data.js").Slice} SliceData
 * @typedef {{id: number, row: number, left: number, width: number, share: number, isCut: boolean}} Box
 */

/** @param {TreeData} tree */
export function parentsOf({ depth }) {
  /** @type {number[]} */
  const path = [];
  return depth.map((level, id) => {
    path[level] = id;
    return path[level - 1] ?? 0;
  });
}

/**
 * The clip's curve from `b` to `c`, as in src/analysis/blend.rs.
 * @param {number[]} values
 * @param {number} t
 */
function flow([a, b, c, d], t) {
  /** @type {(before: number, after: number) => number} */
  const slope = (before, after) => (before * after > 0 ? (2 * before * after) / (before + after) : 0);
  const step = c - b;
  const enter = slope(b - a, step);
  const leave = slope(step, d - c);
  const quadratic = 3 * step - 2 * enter - leave;
  const cubic = enter + leave - 2 * step;
  return Math.max(0, b + t * (enter + t * (quadratic + t * cubic)));
}

/**
 * Each node's own weight at a position among the windows, and how wide the graph is there.
 * @param {SliceData[]} windows
 * @param {number} position
 * @param {number} count of nodes
 */
export function blended(windows, position, count) {
  const last = windows.length - 1;
  const index = Math.floor(position);
  const around = [-1, 0, 1, 2].map((step) => windows[clamp(index + step, 0, last)]);
  /** @param {number[]} values */
  const blend = ([a, b, c, d]) =>
    flow([index === 0 ? 2 * b - c : a, b, c, index + 1 >= last ? 2 * c - b : d], position - index);
  const spread = around.map(({ own, width }) => {
    const weights = new Float64Array(count);
    own.id.forEach((id, at) => (weights[id] = own.weight[at] * width));
    return weights;
  });
  const own = new Float64Array(count);
  for (const id of [...around[1].own.id, ...around[2].own.id]) {
    own[id] = blend(spread.map((weights) => weights[id]));
  }
  return { own, width: blend(around.map((slice) => slice.width)) };
}

/**
 * Each call's weight with its callees, in the bins from `start` to `end`.
 * @param {SliceData[]} bins
 * @param {number[]} span
 * @param {number[]} parents of the calls
 */
export function summed(bins, [start, end], parents) {
  const own = new Float64Array(parents.length);
  let samples = 0;
  let amount = 0;
  for (const bin of bins.filter((bin) => bin.end > start && bin.start < end)) {
    samples += bin.samples;
    amount += bin.width;
    bin.own.id.forEach((id, at) => (own[id] += bin.own.weight[at]));
  }
  return { own, totals: withCallees(own.slice(), parents), samples, amount };
}

/**
 * Adds each node's weight to its callers', in place.
 * @param {Float64Array} weights
 * @param {number[]} parents
 */
export function withCallees(weights, parents) {
  for (let id = weights.length - 1; id > 0; id--) weights[parents[id]] += weights[id];
  return weights;
}

/**
 * The boxes of `root`, in row 0, and of all that it calls.
 * @param {TreeData} tree
 * @param {Float64Array} totals
 * @param {number} root
 * @param {{left: number, width: number}} place of the root, in parts of the graph's width
 * @param {{rows: number, narrowest: number}} room
 */
export function boxesOf({ depth }, totals, root, place, room) {
  /** @type {Box[]} */
  const boxes = [];
  /** @type {(Box | undefined)[]} */
  const path = [];
  const cursors = [place.left];
  for (let id = root; id < depth.length && (id === root || depth[id] > depth[root]); id++) {
    if (totals[id] <= 0) continue;
    const row = depth[id] - depth[root];
    const start = cursors[row];
    cursors[row] += (totals[id] / totals[root]) * place.width;
    cursors[row + 1] = start;
    const left = Math.max(start, 0);
    const width = Math.min(cursors[row], 1) - left;
    const below = path[row - 1];
    path[row] = undefined;
    if (width < room.narrowest) continue;
    if (row < room.rows) {
      const box = { id, row, left, width, share: totals[id] / totals[0], isCut: false };
      path[row] = box;
      boxes.push(box);
    } else if (below) {
      below.isCut = true;
    }
  }
  return boxes;
}
