// The list of captions, to reword, reorder, add and drop.

import { ALL_AUTOMATIC, added, dropped, isStep, reworded, swapped } from "./beats";
import { byId, make, removeButton } from "./dom";
import { type Beat, type Cut, type Edit, secondsOf } from "./project";

const list = byId("captions");

function momentOf({ at }: Beat): string {
  const words: Record<string, string> = { end: "End", before: "Before" };
  if (at === undefined) return "Step";
  return words[at] ?? `${secondsOf(at).toFixed(1)} s`;
}

function rowOf(beat: Beat, index: number, shown: Beat[], edit: Edit): HTMLElement {
  const field = (key: "text" | "detail", label: string): HTMLElement => {
    const input = make("textarea", { id: `${key}-${index}`, value: beat[key] ?? "", ariaLabel: `${label} ${index + 1}` });
    const take = (words: string): void => edit((cut) => reworded(cut, beat, shown, { [key]: words }));
    input.onchange = () => take(input.value);
    input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      // A caption is one line, so Enter ends the edit.
      event.preventDefault();
      list.focus();
    };
    return input;
  };
  const fields = make("div", {}, field("text", "Caption"), ...(beat.detail ? [field("detail", "Second line of caption")] : []));
  const row = make("li", {}, make("span", {}, momentOf(beat)), fields);
  const earlier = shown[index - 1];
  if (earlier && isStep(earlier) && isStep(beat)) {
    const onclick = (): void => edit((cut) => swapped(cut, beat, earlier, shown));
    row.append(make("button", { id: `up-${index}`, className: "remove", ariaLabel: `Move caption ${index + 1} up`, onclick }, "↑"));
  }
  row.append(removeButton(`Drop caption ${index + 1}`, () => edit((cut) => dropped(cut, beat, shown))));
  return row;
}

/** `now` gives the moment of the frame that is on show. */
export function showCaptions(shown: Beat[], cut: Cut, edit: Edit, now: () => Promise<string | undefined>): void {
  // While the user types, the rows stay as they are.
  const isTyping = document.activeElement instanceof HTMLTextAreaElement && list.contains(document.activeElement);
  if (!isTyping) list.replaceChildren(...shown.map((beat, index) => rowOf(beat, index, shown, edit)));
  byId("add-caption").onclick = async () => {
    const at = await now();
    if (at) edit((cut) => added(cut, { at, text: "Your caption" }));
  };
  const automatic = byId("automatic");
  automatic.hidden = !cut["no-captions"] && !cut.beat;
  automatic.onclick = () => edit(ALL_AUTOMATIC);
}
