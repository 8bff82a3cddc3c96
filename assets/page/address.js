// The view as the address's fragment: `#t=3.5&range=2,8&side=1&zoom=12&search=parse`.

import { clamp } from "./dom.js";

/**
 * What the address says, within what the page has. An address with a moment opens paused.
 * @param {import("./view.js").Views} views
 * @returns {Partial<import("./view.js").State>}
 */
export function readAddress({ data, whole, lastSecond }) {
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @type {(key: string, most: number) => number} */
  const number = (key, most) => clamp(Number(fields.get(key)) || 0, 0, most);
  const range = (fields.get("range") ?? "").split(",").map((end) => clamp(Number(end), whole[0], whole[1]));
  return {
    ...(fields.has("t") && { seconds: number("t", lastSecond), isPlaying: false }),
    range: range.length === 2 && range[0] <= range[1] ? range : null,
    side: Math.floor(number("side", data.sides.length - 1)),
    zoom: Math.floor(number("zoom", data.calls.depth.length - 1)),
    search: fields.get("search") ?? "",
  };
}

/** @param {import("./view.js").State} state */
export function writeAddress({ seconds, range, side, zoom, search }) {
  const fields = Object.entries({
    t: seconds.toFixed(3),
    range: range?.join(","),
    side: range && side,
    zoom,
    search,
  });
  const given = fields.filter(([, value]) => value).map(([key, value]) => [key, String(value)]);
  try {
    history.replaceState(null, "", `#${new URLSearchParams(given)}`);
  } catch {
    // A sandboxed frame may have no address to change.
  }
}
