// What stands above the graph: the title, a comparison's bars, and one line of caption, trail or hint.

import { addTo, part, setText } from "./dom.js";
import { amountText } from "./words.js";

/** With a longer caption than this, the line is made tall enough for two. */
const ONE_LINE = 50;

export class Header {
  /**
   * @param {import("./view.js").Views} views
   * @param {{zoomTo: (call: number) => void, choose: (side: number) => void}} actions
   */
  constructor(views, actions) {
    const { data } = views;
    this.views = views;
    this.actions = actions;
    /** The zoom that the trail was made for. */
    this.zoom = 0;
    this.colorSubject();
    const isLong = data.beats.some(({ text, more }) => text.length + more.length > ONE_LINE);
    part("line").classList.toggle("tall", isLong);
    // With a timeline, the line under the graph says as much.
    part("extent").hidden = Boolean(data.timeline) && !views.isComparison;
    part("sides").hidden = !views.isComparison;
    if (views.isComparison) this.drawSides();
  }

  colorSubject() {
    const { labels, subject, subjectColor } = this.views.data;
    const [title, name] = [part("title"), labels[subject[0]]];
    const text = title.textContent ?? "";
    const at = name ? ` ${text}`.indexOf(` ${name}`) : -1;
    if (at < 0) return;
    title.textContent = text.slice(0, at);
    addTo(title, "", name, "span").style.color = subjectColor;
    title.append(text.slice(at + name.length));
  }

  /** The bars are also the switch between the versions. */
  drawSides() {
    const { data, whole } = this.views;
    const amounts = data.sides.map((side) => this.views.counted(side, whole).amount);
    /** @param {number} amount */
    const across = (amount) => `${(amount / Math.max(...amounts)) * 100}%`;
    part("sides").classList.toggle("series", amounts.length > 2);
    amounts.forEach((amount, side) => {
      const button = addTo(part("sides"), "", "", "button");
      button.id = `side-${side}`;
      button.addEventListener("click", () => this.actions.choose(side));
      const label = addTo(button, "side-name", "", "span");
      addTo(label, "", `${data.sides[side].name} `, "span");
      addTo(label, "", amountText(data, amount), "span");
      const track = addTo(button, "track", "", "span");
      // A bar ends in the work that changes next, and the last one in the work that has just changed.
      const [arrival, next] = [data.steps[side - 1], data.steps[side]];
      const ofCause = Math.min(next ? next.ofCause[0] : arrival.ofCause[1], amount);
      Object.assign(addTo(track, "", "", "span").style, { width: across(amount - ofCause), background: data.bands[0].color });
      Object.assign(addTo(track, "", "", "span").style, { width: across(ofCause), background: (next ?? arrival).color });
      if (!arrival?.words) return;
      const saved = Math.max(amounts[side - 1] - amount, 0);
      if (saved > 0) Object.assign(addTo(track, "bracket", "", "span").style, { width: across(saved), color: arrival.color });
      const words = addTo(track, "change", arrival.words, "span");
      words.style.color = arrival.textColor;
      words.style.setProperty("--end", String(amount / Math.max(...amounts)));
    });
  }

  /** @param {number} zoom */
  drawTrail(zoom) {
    const { callParents, data } = this.views;
    const trail = part("trail");
    // The button that was pressed is about to go.
    if (trail.contains(document.activeElement)) part("graph").focus();
    trail.replaceChildren();
    trail.hidden = false;
    const calls = [zoom];
    while (calls[0] > 0) calls.unshift(callParents[calls[0]]);
    for (const call of zoom ? calls : []) {
      const button = addTo(trail, "", data.labels[data.calls.function[call]], "button");
      button.addEventListener("click", () => this.actions.zoomTo(call));
      if (call === zoom) button.setAttribute("aria-current", "location");
      // A deep trail would be a hundred stops for the Tab key.
      if (call > 0 && call !== callParents[zoom]) button.tabIndex = -1;
    }
    trail.scrollLeft = trail.scrollWidth;
    this.zoom = zoom;
  }

  /**
   * @param {import("./view.js").View} view
   * @param {number} zoom
   * @param {{hasNote: boolean, missing: string}} said by the boxes
   */
  draw({ beat, side }, zoom, said) {
    const { labels } = this.views.data;
    if (zoom !== this.zoom) this.drawTrail(zoom);
    let words = said.hasNote ? "" : `${beat?.text ?? ""} ${beat?.more ?? ""}`.trim();
    if (words && beat?.isNote && beat.functions.length > 0) words = `${labels[beat.functions[0]]}: ${words}`;
    words ||= said.missing;
    setText(part("beat"), words);
    part("trail").hidden = !zoom;
    part("beat").hidden = Boolean(zoom);
    part("hint").hidden = Boolean(zoom || words);
    [...part("sides").children].forEach((button, index) => button.setAttribute("aria-pressed", String(index === side)));
  }
}
