// What stands above the graph: the title, a comparison's two bars, and one line of caption, trail or hint.

import { addTo, part, setText, sum } from "./dom.js";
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
    part("extent").hidden = Boolean(data.timeline) && !views.isPair;
    part("sides").hidden = !views.isPair;
    if (views.isPair) this.drawSides();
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

  /** The bars are also the switch between the two recordings. */
  drawSides() {
    const { data, callParents, whole } = this.views;
    const isCause = data.calls.function.map((id) => id === data.subject[0]);
    callParents.forEach((parent, call) => (isCause[call] ||= isCause[parent]));
    const counts = data.sides.map((side) => this.views.counted(side, whole));
    const largest = Math.max(...counts.map(({ amount }) => amount));
    counts.forEach(({ amount, own }, side) => {
      const button = part(`side-${side}`);
      button.addEventListener("click", () => this.actions.choose(side));
      addTo(button, "side-name", `${data.sides[side].name} ${amountText(data, amount)}`, "span");
      const track = addTo(button, "track", "", "span");
      const ofCause = sum(own.filter((_, call) => isCause[call])) / (sum(own) || 1);
      const colors = [data.bands[0].color, data.bands.find((band) => band.rank === 0)?.color ?? data.subjectColor];
      [1 - ofCause, ofCause].forEach((share, index) => {
        const style = { width: `${((share * amount) / largest) * 100}%`, background: colors[index] };
        Object.assign(addTo(track, "", "", "span").style, style);
      });
      if (amount === largest || data.subject.length === 0) return;
      addTo(track, "bracket", `${amountText(data, largest - amount)} ${side === 1 ? "saved" : "added"}`, "span");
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
    const { labels, sides } = this.views.data;
    if (zoom !== this.zoom) this.drawTrail(zoom);
    let words = said.hasNote ? "" : `${beat?.text ?? ""} ${beat?.more ?? ""}`.trim();
    if (words && beat?.isNote && beat.functions.length > 0) words = `${labels[beat.functions[0]]}: ${words}`;
    words ||= said.missing;
    setText(part("beat"), words);
    part("trail").hidden = !zoom;
    part("beat").hidden = Boolean(zoom);
    part("hint").hidden = Boolean(zoom || words);
    sides.forEach((_, index) => part(`side-${index}`).setAttribute("aria-pressed", String(index === side)));
  }
}
