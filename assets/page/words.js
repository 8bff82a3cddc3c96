// Figures as the reader sees them: in a tooltip, and in the line under the graph.

/**
 * @typedef {import("./data.js").Data} PageData
 * @typedef {import("./view.js").View} PageView
 */

/** @param {number} share */
export function percent(share) {
  if (share > 0 && share < 0.0005) return "under 0.1%";
  return `${(share * 100).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

/** @param {number} count */
function samplesText(count) {
  const rounded = Math.round(count);
  return `${rounded.toLocaleString("en")} ${rounded === 1 ? "sample" : "samples"}`;
}

/**
 * @param {PageData} data
 * @param {number} amount
 */
export function amountText({ notation }, amount) {
  if (!notation) return "";
  const digits = { minimumFractionDigits: notation.decimals, maximumFractionDigits: notation.decimals };
  return (amount / notation.size).toLocaleString("en", digits) + notation.suffix;
}

/**
 * @param {PageData} data
 * @param {number} second
 */
export function timeText({ countsFiles }, second) {
  const number = Number(second.toFixed(9));
  return countsFiles ? String(number) : `${number} s`;
}

/**
 * @param {PageData} data
 * @param {number[]} span
 */
export function spanText(data, [start, end]) {
  if (!data.countsFiles) return `${timeText(data, start)} – ${timeText(data, end)}`;
  return start + 1 === end ? `profile ${end}` : `profiles ${start + 1} – ${end}`;
}

/**
 * What a box states after its name.
 * @param {PageData} data
 * @param {PageView} view
 * @param {number} share
 */
export function figureText(data, { counts, side, isCounted }, share) {
  if (!data.notation) return percent(share);
  return isCounted ? amountText(data, share * counts[side].amount) : "";
}

/**
 * @param {PageData} data
 * @param {PageView} view
 * @param {import("./layout.js").Box} box
 */
export function tipText(data, view, { id, share }) {
  const isOfCalls = view.tree === data.calls;
  const folded = isOfCalls ? 0 : data.nodes.folded[id];
  const facts = [];
  if (data.sides.length > 1) {
    const amounts = view.counts.map(({ totals, ofNodes, amount }) => {
      return ((isOfCalls ? totals : ofNodes)[id] / (totals[0] || 1)) * amount;
    });
    const [before, after] = [amounts[0], amounts[amounts.length - 1]];
    facts.push(...amounts.map((amount, side) => `${data.sides[side].name} ${amountText(data, amount)}`));
    const sign = after < before ? "−" : "+";
    const change = before > 0 ? ` (${sign}${percent(Math.abs(after / before - 1))})` : "";
    facts.push(sign + amountText(data, Math.abs(after - before)) + change);
  } else {
    const { samples, amount } = view.counts[0];
    const size = data.notation ? amountText(data, share * amount) : data.countsBoxes && samplesText(share * samples);
    facts.push(size && (view.isCounted ? size : `about ${size}`), `${percent(share)} of ${data.noun}`);
  }
  facts.push(folded > 0 && `${folded} folded in: zoom to open`);
  facts.push(isOfCalls && data.calls.pruned.includes(id) && "callees left out to save space");
  return facts.filter(Boolean).join(" · ");
}

/**
 * @param {PageData} data
 * @param {PageView} view
 * @param {import("./search.js").Search} search
 */
export function statusText(data, { span, counts, side, magnified }, search) {
  const share = search.share(counts[side]);
  let found = `${data.isPruned ? "at least " : ""}${percent(share)} found`;
  if (share === 0) found = search.calls.length > 0 ? "no match in this span" : "no match";
  if (share === 0 && data.isPruned) found += " among the calls kept";
  const facts = [
    data.timeline && spanText(data, span),
    data.countsSamples && data.sides.length === 1 && samplesText(counts[side].samples),
    magnified > 1.05 && `magnified ×${Number(magnified.toFixed(1))}`,
    !search.isEmpty && found,
  ];
  return facts.filter(Boolean).join(" · ");
}
