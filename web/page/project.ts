// The studio's whole state: a config, and the files that it names. Neither is ever changed in place,
// so undoing is keeping the old one.

import type { Format } from "./protocol";

export interface Beat {
  /** A step of a tour has none. */
  at?: string;
  until?: string;
  text?: string;
  detail?: string;
  highlight?: string;
  under?: string;
}

export interface Version {
  runs: string[];
  name?: string;
  caption?: string;
}

/** A config file as JSON. It may have any other key of `docs/config.md` too. */
export interface Cut {
  version: 1;
  demo?: boolean;
  inputs?: string[];
  compare?: boolean;
  before?: string[];
  after?: string[];
  versions?: Version[];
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
  logo?: string;
  tour?: boolean;
  "no-captions"?: boolean;
  "keep-captions"?: boolean;
  beat?: Beat[];
}

export interface Project {
  cut: Cut;
  /** The one that the user chose. A site may not take it. */
  format: Format;
  /** The style is a sample's, and not the user's choice. */
  hasSamplesStyle?: boolean;
  /** By the name that the cut uses: one file, or all of a folder. */
  files: ReadonlyMap<string, readonly File[]>;
}

export const DEMO: Project = { cut: { version: 1, demo: true }, format: "gif", files: new Map() };

/** What an edit does. It is a function, so that it can be applied again if an earlier edit is refused. */
export type Change = (project: Project) => Project;
/** The keys to set, which may depend on the cut. */
export type Edit = (keys: Partial<Cut> | ((cut: Cut) => Partial<Cut>)) => void;

/** A key that is `undefined` goes back to its default. */
export function edited(project: Project, keys: Partial<Cut>): Project {
  return { ...project, hasSamplesStyle: project.hasSamplesStyle && !("style" in keys), cut: { ...project.cut, ...keys } };
}

/** None unless it is a comparison. */
export function versionsOf({ compare, versions, inputs, before, after }: Cut): Version[] {
  if (versions) return versions;
  if (before && after) return [{ runs: before }, { runs: after }];
  return compare && inputs ? inputs.map((input) => ({ runs: [input] })) : [];
}

export function recordingNames(cut: Cut): string[] {
  return cut.compare ? versionsOf(cut).flatMap(({ runs }) => runs) : (cut.inputs ?? []);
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
  const names = [...readNames(cut), photoName(cut), cut.font, cut.logo];
  return names.filter((name): name is string => name !== undefined && !files.has(name));
}

/** What decides how the recordings are read. If any of it changes, they are read again. */
export function readingOf({ cut, files }: Project): unknown[] {
  const keys = ["demo", "compare", "inputs", "before", "after", "versions", "runs", "input-format", "lines", "no-inline", "source-map"];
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
