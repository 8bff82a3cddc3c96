// The library's messages speak of flags and commands. The studio has controls.

const USE_THE_COMMAND = "the flamereel command has more room: run `flamereel FILE` in a terminal";

export const CRASHED = `the browser ran out of memory for this; ${USE_THE_COMMAND}`;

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

/** Our own flag or command. One inside backticks, after another program's name, is that program's. */
function speaksOfTheCommand(clause: string): boolean {
  const outsideCommands = clause.replace(/`(?!-|flamereel (?!FILE))[^`]*`/g, "");
  return /(^|[\s`(])(--[a-z]|-o\b|flamereel (info|fold|record|compare|--))/.test(outsideCommands);
}

/** A sentence. Advice that only a terminal could follow is left out, but never the cause. `otherwise` stands in if none is left. */
export function inStudioTerms(message: string, otherwise: string[] = []): string {
  const OPTION = /(?<=^|\s)--([a-z-]+)(?: X,Y,W,H)?/g;
  const labelled = (flag: string, key: string): string => (CONTROLS[key] ? `“${CONTROLS[key]}”` : flag);
  const [cause = "", ...advice] = message.replace(/^the cut, line \d+: /, "").replace(OPTION, labelled).split("; ");
  const plainCause = speaksOfTheCommand(cause) ? cause.replace(OPTION, "the setting “$1”") : cause;
  const followable = advice.filter((clause) => !speaksOfTheCommand(clause));
  const text = [plainCause, ...(followable.length > 0 ? followable : otherwise)].join("; ");
  // A message that opens with a file's name keeps that name's case.
  const opensWithWord = /^[a-z]+ /.test(text);
  return `${opensWithWord ? text.charAt(0).toUpperCase() + text.slice(1) : text}.`;
}

export function tooLarge(name: string, bytes: number, most: number): Error {
  return new Error(`${name} has ${sizeOf(bytes)}, and the studio stops at ${sizeOf(most)}; ${USE_THE_COMMAND}`);
}

/** In the decimal units that sites state their limits in. */
export function sizeOf(bytes: number): string {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${(bytes / 1e6).toFixed(1)} MB` : `${Math.ceil(bytes / 1e3)} kB`;
}
