// Errors and warnings, in the studio's terms. The library names options, and the studio has controls.

import type { Message, Part } from "./protocol";

export class Refusal extends Error {
  constructor(readonly parts: Message) {
    super(parts.cause.map(wordsOf).join(""));
  }
}

/** One of the page's own. */
export function refusal(cause: string, ...advice: Part[]): Refusal {
  return new Refusal({ cause: [{ text: cause }], advice: [advice] });
}

const USE_THE_COMMAND: Part[] = [{ text: "the flamereel command has more room: run " }, { code: "flamereel FILE" }, { text: " in a terminal" }];

export function crashed(): Refusal {
  return refusal("the browser ran out of memory for this", ...USE_THE_COMMAND);
}

/** The label of the control for each option that has one. */
const CONTROLS: Record<string, string> = {
  from: "Start",
  to: "End",
  for: "Site",
  style: "Style",
  event: "Event",
  title: "Title",
  theme: "Theme",
  tour: "Tour",
  logo: "Logo",
  hearth: "The opening",
  background: "Your photo",
  root: "Zoom to it",
  hide: "Hide it",
  rename: "Rename",
};

export function wordsOf(part: Part): string {
  if ("option" in part) return CONTROLS[part.option] ? `“${CONTROLS[part.option]}”` : `the setting “${part.option}”`;
  return "text" in part ? part.text : "code" in part ? part.code : part.command;
}

function needsTerminal(part: Part): boolean {
  return "command" in part || ("option" in part && !CONTROLS[part.option]);
}

/** A sentence. Advice that only a terminal could follow is left out, and `otherwise` stands in if none is left. */
export function sentenceOf({ cause, advice }: Message, otherwise: Part[][] = []): Part[] {
  const followable = advice.filter((clause) => !clause.some(needsTerminal));
  const further = (followable.length > 0 ? followable : otherwise).flatMap((clause) => [{ text: "; " }, ...clause]);
  const [first = { text: "" }, ...rest] = cause;
  // A message that opens with a file's name keeps that name's case.
  const opening = wordsOf(first).replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return ["text" in first || "option" in first ? { text: opening } : first, ...rest, ...further, { text: "." }];
}

export function tooLarge(name: string, bytes: number, most: number): Refusal {
  return refusal(`${name} has ${sizeOf(bytes)}, and the studio stops at ${sizeOf(most)}`, ...USE_THE_COMMAND);
}

/** In the decimal units that sites state their limits in. */
export function sizeOf(bytes: number): string {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${(bytes / 1e6).toFixed(1)} MB` : `${Math.ceil(bytes / 1e3)} kB`;
}
