// What a set of dropped files does to the project.

import { refusal, tooLarge } from "./messages";
import { type Cut, type Project, type Version, edited, photoName, recordingNames, versionsOf } from "./project";
import type { Format } from "./protocol";

/** A module has 4 GB at most, phones give it far less, and reading more than this takes minutes. */
const MOST_BYTES = 1e9;

const FORMATS: Format[] = ["gif", "mp4", "png", "svg", "html"];

/** A file, or a folder's files, by name. */
export type Inputs = Map<string, File[]>;

export function inputsOfList(files: Iterable<File>): Inputs {
  const inputs: Inputs = new Map();
  for (const file of files) {
    const [folder, ...rest] = file.webkitRelativePath.split("/");
    // As for the command, a folder stands for the files that are directly in it.
    if (rest.length > 1) continue;
    const name = folder || file.name;
    inputs.set(name, [...(inputs.get(name) ?? []), file]);
  }
  return inputs;
}

async function filesInFolder(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const reader = folder.createReader();
  const files: File[] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (entries.length === 0) return files;
    for (const entry of entries.filter((entry) => entry.isFile) as FileSystemFileEntry[]) {
      files.push(await new Promise<File>((done, fail) => entry.file(done, fail)));
    }
  }
}

export async function inputsOfDrop(transfer: DataTransfer): Promise<Inputs> {
  // The transfer is emptied as soon as anything is awaited.
  const inputs = inputsOfList(transfer.files);
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
  for (const folder of entries.filter((entry) => entry?.isDirectory) as FileSystemDirectoryEntry[]) {
    const files = await filesInFolder(folder);
    if (files.length === 0) throw new Error(`the folder ${folder.name} holds no files`);
    inputs.set(folder.name, files);
  }
  return inputs;
}

export function checkSize(inputs: Inputs): void {
  const bytes = [...inputs.values()].flat().reduce((sum, file) => sum + file.size, 0);
  if (bytes > MOST_BYTES) throw tooLarge([...inputs.keys()].slice(0, 3).join(", "), bytes, MOST_BYTES);
}

export function withFiles(project: Project, inputs: Inputs): Project {
  return { ...project, files: new Map([...project.files, ...inputs]) };
}

function inOrder(inputs: Inputs): string[] {
  return [...inputs.keys()].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
}

/** The edits that make sense for any recording. The others speak of the last one. */
function lookOf({ cut, hasSamplesStyle }: Project): Cut {
  const { style, for: site, theme, background, hearth, font, logo } = cut;
  return { version: 1, style: hasSamplesStyle ? undefined : style, for: site, theme, background, hearth, font, logo };
}

/** Each file is a run, also in a folder. Runs are often all called profile.json, so a name that is `taken` gets a folder. */
export function runsOf(inputs: Inputs, taken: Iterable<string>): Inputs {
  const names = new Set(taken);
  const runs: Inputs = new Map();
  for (const [input, files] of inputs) {
    for (const file of files) {
      const path = file.name === input ? input : `${input}/${file.name}`;
      let name = path;
      for (let copy = 2; names.has(name); copy++) name = `${copy}/${path}`;
      names.add(name);
      runs.set(name, [file]);
    }
  }
  return new Map(inOrder(runs).map((name) => [name, runs.get(name) ?? []]));
}

export function withRecording(project: Project, inputs: Inputs): Project {
  const named = (side: RegExp): Inputs => runsOf(new Map([...inputs].filter(([name]) => side.test(name))), []);
  const sides = [named(/before/i), named(/after/i)];
  const hasOneSide = (name: string): boolean => /before/i.test(name) !== /after/i.test(name);
  if (sides.every((side) => side.size > 0) && [...inputs.keys()].every(hasOneSide)) {
    return withComparison(project, sides.map((side) => ({ runs: [...side.keys()] })), new Map(sides.flatMap((side) => [...side])));
  }
  return withFiles({ ...project, cut: { ...lookOf(project), inputs: inOrder(inputs) } }, inputs);
}

export function withComparison(project: Project, versions: Version[], runs: Inputs): Project {
  const fireless = { ...lookOf(project), style: undefined, background: undefined, hearth: undefined };
  return withFiles({ ...project, cut: { ...fireless, compare: true, versions } }, runs);
}

export function withLogo(project: Project, name: string, files: File[]): Project {
  return edited(withFiles(project, new Map([[name, files]])), { logo: name });
}

export function withPhoto(project: Project, name: string, files: File[]): Project {
  return edited(withFiles(project, new Map([[name, files]])), { background: name, hearth: undefined });
}

export function withSourceMaps(project: Project, maps: Inputs): Project {
  const names = new Set([...(project.cut["source-map"] ?? []), ...maps.keys()]);
  return edited(withFiles(project, maps), { "source-map": [...names] });
}

/** A config's paths lead to folders that a page cannot see, so its files go by their last names. */
export function withConfig(project: Project, config: Cut): Project {
  const lastName = (path: string): string =>
    project.files.has(path) ? path : (path.split("/").findLast(Boolean) ?? path);
  const versions = versionsOf(config).map((version) => ({ ...version, runs: version.runs.map(lastName) }));
  const named = versions.length > 0 ? { compare: true, versions } : { inputs: config.inputs?.map(lastName) };
  const names = recordingNames({ version: 1, ...named });
  if (versions.length > 0 && new Set(names).size < names.length) {
    throw refusal("the config's runs have the same names", { text: "drop them on their versions first, and then the config" });
  }
  // A config that names no recording is for the one that is open.
  const { demo, compare, inputs } = project.cut;
  const recording = names.length > 0 || config.demo ? named : { demo, compare, ...(compare ? { versions: versionsOf(project.cut) } : { inputs }) };
  const photo = photoName(config);
  const [font, logo] = [config.font, config.logo].map((path) => path && lastName(path));
  const assets = { background: photo ? lastName(photo) : config.background, font, logo, "source-map": config["source-map"]?.map(lastName) };
  const unset = { inputs: undefined, before: undefined, after: undefined, outputs: undefined };
  const format = FORMATS.find((format) => config.outputs?.[0]?.endsWith(`.${format}`)) ?? project.format;
  return { files: project.files, format, cut: { ...config, ...unset, ...recording, ...assets } };
}
