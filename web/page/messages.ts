// The library's messages speak of flags and commands. The studio has controls.

const USE_THE_COMMAND = "the flamereel command has more room: run `flamereel FILE` in a terminal";

export const CRASHED = `the browser ran out of memory for this; ${USE_THE_COMMAND}`;

/** What the studio calls the flags that it has a control for. */
const CONTROLS: [RegExp, string][] = [
  [/--from (and|or) --to\b/g, "the range"],
  [/--from\b/g, "the range's start"],
  [/--to\b/g, "the range's end"],
  [/--for (\S+)/g, "the site $1"],
  [/--style (\S+)/g, "the $1 style"],
  [/--event (\S+)/g, "the event $1"],
  [/--hearth( X,Y,W,H)?/g, "the frame on the photo"],
  [/--background\b/g, "the photo"],
  [/--title\b/g, "the title"],
  [/--root\b/g, "zooming"],
  [/--hide\b/g, "hiding"],
  [/--rename\b/g, "renaming"],
  [/^the cut, line \d+: (`[\w-]+`: )?/g, ""],
];

/** Our own flag or command. One inside backticks, after another program's name, is that program's. */
function speaksOfTheCommand(clause: string): boolean {
  const outsideCommands = clause.replace(/`(?!-|flamereel (?!FILE))[^`]*`/g, "");
  return /(^|[\s`(])(--[a-z]|-o\b|flamereel (info|fold|record|compare|--))/.test(outsideCommands);
}

/** A sentence. Advice that only a terminal could follow is left out, but never the cause. */
export function inStudioTerms(message: string): string {
  const renamed = CONTROLS.reduce((text, [flag, control]) => text.replace(flag, control), message);
  const [cause = "", ...advice] = renamed.split("; ");
  const plainCause = speaksOfTheCommand(cause) ? cause.replace(/(^|\s)--([a-z-]+)/g, "$1the setting “$2”") : cause;
  const text = [plainCause, ...advice.filter((clause) => !speaksOfTheCommand(clause))].join("; ");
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
