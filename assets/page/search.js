// What a search finds: its share, the boxes to mark, and the calls to step through.

import { sum } from "./dom.js";

export class Search {
  /**
   * @param {import("./view.js").Views} views
   * @param {string} text
   */
  constructor(views, text) {
    const { labels, names, calls, nodes } = views.data;
    const wanted = text.trim().toLowerCase();
    /** @param {string} name */
    const has = (name) => wanted !== "" && name.toLowerCase().includes(wanted);
    this.views = views;
    this.isEmpty = wanted === "";
    /** For each function. */
    this.isMatch = labels.map((label, id) => id > 0 && (has(label) || has(names[id])));
    const isFound = calls.function.map((id) => this.isMatch[id]);
    // A row may have a name of its own, such as "garbage collector".
    nodes.call.forEach((call, node) => (isFound[call] ||= this.isMatch[nodes.function[node]]));
    /** The calls that are found. */
    this.calls = [...isFound.keys()].filter((call) => isFound[call]);
    /** For each call, whether it or a caller is found. */
    this.isWithin = isFound.slice();
    views.callParents.forEach((parent, call) => (this.isWithin[call] ||= this.isWithin[parent]));
    this.outermost = this.calls.filter((call) => !this.isWithin[views.callParents[call]]);
    /** For each node, whether a caller that is folded into its row is found. */
    this.isFoldedIn = nodes.call.map((call, node) => {
      const last = nodes.call[views.nodeParents[node]];
      let caller = views.callParents[call];
      while (caller > last && !isFound[caller]) caller = views.callParents[caller];
      return caller > last;
    });
  }

  /** @param {import("./view.js").Count} count */
  share({ totals }) {
    return sum(this.outermost.map((call) => totals[call])) / (totals[0] || 1);
  }

  /**
   * The matches that have work, the heaviest first.
   * @param {import("./view.js").Count} count
   */
  steps({ totals }) {
    return this.outermost.filter((call) => totals[call] > 0).sort((a, b) => totals[b] - totals[a]);
  }

  /**
   * The ids of the boxes that hide a match: in a folded row, or in callees that are not drawn.
   * @param {import("./view.js").View} view
   */
  holders({ tree, boxes, counts, side }) {
    const { calls } = this.views.data;
    const isOfCalls = tree === calls;
    const parents = isOfCalls ? this.views.callParents : this.views.nodeParents;
    const drawn = new Set(boxes.map((box) => box.id));
    const holders = new Set(isOfCalls ? [] : [...drawn].filter((node) => this.isFoldedIn[node]));
    for (const call of this.calls.filter((call) => counts[side].totals[call] > 0)) {
      let id = isOfCalls ? call : calls.node[call];
      // A caller that is folded away has its samples in the row beneath, but shows in the row above.
      if (!isOfCalls && counts[side].own[call] === 0 && this.isShownAbove(call, drawn)) continue;
      while (id > 0 && !drawn.has(id)) id = parents[id];
      holders.add(id);
    }
    return holders;
  }

  /**
   * Whether a call is folded into one of the drawn nodes.
   * @param {number} call
   * @param {Set<number>} drawn
   */
  isShownAbove(call, drawn) {
    const { callParents, nodeParents, data } = this.views;
    for (const node of drawn) {
      if (!this.isFoldedIn[node] || data.nodes.call[nodeParents[node]] >= call) continue;
      let caller = data.nodes.call[node];
      while (caller > call) caller = callParents[caller];
      if (caller === call) return true;
    }
    return false;
  }
}
