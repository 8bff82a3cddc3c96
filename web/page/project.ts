// The studio's whole state: a config, and the files that it names. Neither is ever changed in place,
// so undoing is keeping the old one.

export interface Beat {
  /** A step of a tour has none. */
  at?: string;
  until?: string;
  text?: string;
  detail?: string;
  highlight?: string;
  under?: string;
}

/** A config file as JSON. It may have any other key of `docs/config.md` too. */
export interface Cut {
  version: 1;
  demo?: boolean;
  inputs?: string[];
  compare?: boolean;
  before?: string[];
  after?: string[];
  "source-map"?: string[];
  outputs?: string[];
  style?: string;
  for?: string;
  theme?: string;
  title?: string;
  event?: string;
  from?: string;
  to?: string;
  root?: string;
  hide?: string[];
  rename?: (string | [string, string])[];
  background?: string;
  hearth?: string;
  font?: string;
  "no-captions"?: boolean;
  beat?: Beat[];
}

export interface Project {
  cut: Cut;
  /** By the name that the cut uses: one file, or all of a folder. */
  files: ReadonlyMap<string, readonly File[]>;
}

export const DEMO: Project = { cut: { version: 1, demo: true }, files: new Map() };

/** A key that is `undefined` goes back to its default. */
export function edited(project: Project, change: Partial<Cut>): Project {
  return { ...project, cut: { ...project.cut, ...change } };
}

/** The captions that replace the automatic ones, even if there are none. */
export function ownCaptions(beats: Beat[]): Partial<Cut> {
  return { beat: beats, "no-captions": true };
}

export function recordingNames(cut: Cut): string[] {
  return [cut.inputs, cut.before, cut.after].flatMap((names) => names ?? []);
}

export function isPicture(name: string): boolean {
  return /\.(png|jpe?g|webp|gif)$/i.test(name);
}

/** perf's maps of JIT code have the extension too. */
export function isSourceMap(name: string): boolean {
  return /(?<!^perf-\d+)\.map$/.test(name);
}

/** The files that the library reads to make the recordings. */
export function readNames(cut: Cut): string[] {
  return [...recordingNames(cut), ...(cut["source-map"] ?? [])];
}

/** `background` may also be a colour, or a word such as `fireplace`. */
export function photoName({ background }: Cut): string | undefined {
  return background && /\.[a-z]+$/i.test(background) ? background : undefined;
}

export function missingFiles({ cut, files }: Project): string[] {
  const names = [...readNames(cut), photoName(cut), cut.font];
  return names.filter((name): name is string => name !== undefined && !files.has(name));
}

/** What decides how the recordings are read. If any of it changes, they are read again. */
export function readingOf({ cut, files }: Project): unknown[] {
  const keys = ["demo", "compare", "inputs", "before", "after", "input-format", "lines", "no-inline", "source-map"];
  return [JSON.stringify(cut, keys), ...readNames(cut).flatMap((name) => files.get(name) ?? [])];
}

export function areSame(some: unknown[], others: unknown[]): boolean {
  return some.length === others.length && some.every((one, index) => one === others[index]);
}

/** `h2` for `h2.perf.txt.gz`. */
export function stemOf(cut: Cut): string {
  if (cut.compare) return "compare";
  return cut.inputs?.[0]?.replace(/(?<=.)\..*/, "") ?? "yule-log";
}

/** The library writes every time in seconds, as `1.5s`. */
export function secondsOf(time: string): number {
  return parseFloat(time);
}

/** To the millisecond. */
export function timeOf(seconds: number): string {
  return `${Number(seconds.toFixed(3))}s`;
}
