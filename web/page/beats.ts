// What an edit of a caption does to the cut. Words that the user did not write stay automatic.

import type { Beat, Cut } from "./project";

/** The library fills this in anew for each range, filter and name. */
const AUTOMATIC = "{auto}";

export const ALL_AUTOMATIC: Partial<Cut> = { beat: undefined, "no-captions": undefined, "keep-captions": undefined };

export function isStep(beat: Beat): boolean {
  return beat.at === undefined;
}

function isSame(one: Beat, other: Beat): boolean {
  return (["at", "until", "highlight", "under"] as const).every((key) => one[key] === other[key]);
}

/** The beats of a config that was dropped may stand in place of all automatic ones, and then go on doing so. */
function withBeats(cut: Cut, beat: Beat[]): Partial<Cut> {
  return { beat, "keep-captions": cut.beat?.length || cut["no-captions"] ? cut["keep-captions"] : true };
}

/** The cut's beats, with one for `wanted`. Steps replace the whole tour, so the first brings all that are `shown`. */
function including(cut: Cut, wanted: Beat, shown: Beat[]): Beat[] {
  const own = cut.beat ?? [];
  if (own.some((beat) => isSame(beat, wanted))) return own;
  const added = isStep(wanted) && !own.some(isStep) ? shown.filter(isStep) : [wanted];
  return [...own, ...added.map((beat) => ({ ...beat, text: AUTOMATIC, detail: AUTOMATIC }))];
}

export function reworded(cut: Cut, wanted: Beat, shown: Beat[], words: Pick<Beat, "text" | "detail">): Partial<Cut> {
  return withBeats(cut, including(cut, wanted, shown).map((beat) => (isSame(beat, wanted) ? { ...beat, ...words } : beat)));
}

export function dropped(cut: Cut, wanted: Beat, shown: Beat[]): Partial<Cut> {
  const wordless = reworded(cut, wanted, shown, { text: "", detail: "" });
  // Only among automatic captions does a beat without words drop one.
  return wordless["keep-captions"] ? wordless : { beat: cut.beat?.filter((beat) => !isSame(beat, wanted)), "no-captions": true };
}

export function swapped(cut: Cut, one: Beat, other: Beat, shown: Beat[]): Partial<Cut> {
  const beats = including(cut, one, shown);
  const [first, second] = [one, other].map((wanted) => beats.find((beat) => isSame(beat, wanted)));
  if (!first || !second) return {};
  return withBeats(cut, beats.map((beat) => (beat === first ? second : beat === second ? first : beat)));
}

/** A moment has one caption. Without `text`, it says what is found of its function, or else names that. */
export function added(cut: Cut, beat: Beat): Partial<Cut> {
  const others = (cut.beat ?? []).filter((other) => (isStep(beat) ? !isSame(other, beat) : other.at !== beat.at));
  return withBeats(cut, [...others, { text: AUTOMATIC, ...beat }]);
}
