// What a set of dropped files does to the project.

import { tooLarge } from "./messages";
import { type Cut, type Project, edited, photoName } from "./project";

/** A module has 4 GB at most, phones give it far less, and reading more than this takes minutes. */
const MOST_BYTES = 1e9;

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

/** The edits that make sense for any recording. The others name its times and its functions. */
function lookOf({ style, for: site, theme, title, background, hearth, font }: Cut): Cut {
  return { version: 1, style, for: site, theme, title, background, hearth, font };
}

export function withRecording(project: Project, inputs: Inputs): Project {
  const named = (side: RegExp): Inputs => new Map([...inputs].filter(([name]) => side.test(name)));
  const [before, after] = [named(/before/i), named(/after/i)];
  if (before.size > 0 && after.size > 0 && before.size + after.size === inputs.size) {
    return withComparison(project, before, after);
  }
  return withFiles({ ...project, cut: { ...lookOf(project.cut), inputs: inOrder(inputs) } }, inputs);
}

export function withComparison(project: Project, before: Inputs, after: Inputs): Project {
  // Two runs are often both called profile.json.
  const clash = [...before.keys()].some((name) => after.has(name));
  const under = (folder: string, side: Inputs): Inputs =>
    clash ? new Map([...side].map(([name, files]) => [`${folder}/${name}`, files])) : side;
  const [old, recent] = [under("before", before), under("after", after)];
  const cut = { ...lookOf(project.cut), compare: true, before: inOrder(old), after: inOrder(recent) };
  const fireless = { ...cut, style: undefined, background: undefined, hearth: undefined };
  return withFiles({ ...project, cut: fireless }, new Map([...old, ...recent]));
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
  const [inputs, before, after] = [config.inputs, config.before, config.after].map((paths) => paths?.map(lastName));
  const sides = config.compare && inputs ? { before: inputs.slice(0, 1), after: inputs.slice(1) } : { inputs, before, after };
  const names = Object.values(sides).flat();
  if (config.compare && new Set(names.filter(Boolean)).size < names.filter(Boolean).length) {
    throw new Error("the config's runs have the same names; drop them on Before and After first, and then the config");
  }
  // A config that names no recording is for the one that is open.
  const open = project.cut;
  const recording = names.some(Boolean) || config.demo
    ? sides
    : { demo: open.demo, compare: open.compare, inputs: open.inputs, before: open.before, after: open.after };
  const photo = photoName(config);
  const assets = { background: photo ? lastName(photo) : config.background, font: config.font && lastName(config.font) };
  const maps = { "source-map": config["source-map"]?.map(lastName) };
  return { ...project, cut: { ...config, inputs: undefined, outputs: undefined, ...recording, ...assets, ...maps } };
}
