// The captions, to reword, add and drop. The first edit makes all of them the user's own.

import { byId, make, removeButton } from "./dom";
import { type Beat, type Cut, ownCaptions, secondsOf } from "./project";

const list = byId("captions");

function momentOf({ at }: Beat): string {
  const words: Record<string, string> = { end: "End", before: "Before" };
  if (at === undefined) return "Step";
  return words[at] ?? `${secondsOf(at).toFixed(1)} s`;
}

/** `now` gives the moment of the frame that is on show. */
export function showCaptions(
  shown: Beat[],
  cut: Cut,
  edit: (change: Partial<Cut>) => void,
  now: () => Promise<string | undefined>,
): void {
  // A second field may be left before the picture has caught up with the first.
  let beats = shown;
  const change = (changed: Beat[]): void => edit(ownCaptions((beats = changed)));
  const row = (beat: Beat, index: number): HTMLElement => {
    const field = (key: "text" | "detail", label: string): HTMLElement => {
      const input = make("textarea", { id: `${key}-${index}`, value: beat[key] ?? "", ariaLabel: `${label} ${index + 1}` });
      input.onchange = () => change(beats.with(index, { ...beat, ...beats[index], [key]: input.value }));
      input.onkeydown = (event) => {
        if (event.key !== "Enter" || event.isComposing) return;
        // A caption is one line, so Enter ends the edit.
        event.preventDefault();
        input.blur();
      };
      return input;
    };
    const fields = make("div", {}, field("text", "Caption"), ...(beat.detail ? [field("detail", "Second line of caption")] : []));
    const drop = removeButton(`Drop caption ${index + 1}`, () => change(beats.toSpliced(index, 1)));
    return make("li", {}, make("span", {}, momentOf(beat)), fields, drop);
  };
  // Rows that are being typed in stay as they are.
  const isTyping = document.activeElement instanceof HTMLTextAreaElement && list.contains(document.activeElement);
  const layout = JSON.stringify(shown.map(({ at, detail }) => [at, Boolean(detail)]));
  if (!isTyping || list.dataset.layout !== layout) list.replaceChildren(...shown.map(row));
  list.dataset.layout = layout;

  byId("add-caption").onclick = async () => {
    const at = await now();
    if (at) change([...beats.filter((beat) => beat.at !== at), { at, text: "Your caption" }]);
  };
  const automatic = byId("automatic");
  automatic.hidden = !cut["no-captions"] && !cut.beat;
  automatic.onclick = () => edit({ beat: undefined, "no-captions": undefined });
}
