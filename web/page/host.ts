// What the library asks of the worker. `src/host.rs` has the other side.

import type { Project } from "./project";
import type { Progress, Reply } from "./protocol";

/** Each read of a file crosses to another process, so it takes much more than was asked for. */
const PIECE_BYTES = 4 << 20;

let inputs: Project["files"] = new Map();
let piece: { file?: File; start: number; bytes: Uint8Array } = { start: 0, bytes: new Uint8Array() };

function tell(progress: Progress): void {
  postMessage({ progress } satisfies Reply);
}

export function lend(files: Project["files"]): void {
  inputs = files;
}

/** The name of each file of an input, after the folder's name if it is one. */
export function filesOf(input: string): string[] {
  const files = inputs.get(input) ?? [];
  return files.length === 1 ? [input] : files.map((file) => `${input}/${file.name}`);
}

function fileNamed(name: string): File | undefined {
  const slash = name.lastIndexOf("/");
  const inFolder = inputs.get(name.slice(0, slash))?.find((file) => file.name === name.slice(slash + 1));
  return inputs.get(name)?.[0] ?? inFolder;
}

export function readFile(name: string, offset: number, into: Uint8Array): number {
  const file = fileNamed(name);
  if (!file) throw new Error(`${name} was not dropped`);
  if (offset >= file.size) return 0;
  if (piece.file !== file || offset < piece.start || offset >= piece.start + piece.bytes.length) {
    const bytes = new FileReaderSync().readAsArrayBuffer(file.slice(offset, offset + PIECE_BYTES));
    piece = { file, start: offset, bytes: new Uint8Array(bytes) };
    tell({ doing: "Reading", part: offset / file.size });
  }
  const taken = piece.bytes.subarray(offset - piece.start).subarray(0, into.length);
  into.set(taken);
  return taken.length;
}

export function tellProgress(done: number, total: number): void {
  tell({ doing: "Drawing", part: done / Math.max(total, 1) });
}
