// What the page and its worker say to each other. `src/lib.rs` writes the facts.

import type { Beat, Project } from "./project";

export type Format = "gif" | "mp4" | "png" | "svg" | "html";

export type Part = { text: string } | { option: string } | { command: string } | { code: string };

/** An error or a warning. */
export interface Message {
  cause: Part[];
  advice: Part[][];
}

export interface Overview {
  headline: string;
  /** The leaks and stalls that its other events show. */
  stories: { event: string; headline: string }[];
  /** In seconds. `null` if the recording has no clock. */
  range: [number, number] | null;
  /** How busy each of many equal stretches is. */
  busy: number[];
  phases: { name: string; start: number; end: number }[];
  event: string;
  events: string[];
}

export interface FunctionBox {
  name: string;
  pattern: string;
  /** Left, top, width and height, in the frame's pixels. */
  area: [number, number, number, number];
}

export interface FreezeFrame {
  /** The format that was asked for, or else the one that suits the site. */
  format: Format;
  /** Those that the site takes. */
  formats: Format[];
  width: number;
  height: number;
  /** Where a caption about this frame belongs. */
  at: string;
  boxes: FunctionBox[];
  /** The captions, with the words that are shown. */
  beats: Beat[];
  /** RGBA. */
  bytes: Uint8Array<ArrayBuffer>;
}

export interface Rendered {
  width: number;
  height: number;
  /** Seconds in one loop. */
  duration: number;
  altText: string;
  /** The fireplace's opening in the user's photo, in its pixels. */
  hearth: [number, number, number, number] | null;
  reduced: string[];
  warnings: Message[];
  bytes: Uint8Array<ArrayBuffer>;
}

/** All that the worker can do. */
export interface Library {
  overview(project: Project): Overview | null;
  /** `part` is of one loop, from 0 to 1. */
  freeze(project: Project, part: number): FreezeFrame;
  render(project: Project, format: Format): Rendered;
  openConfig(file: File): Project["cut"];
  saveConfig(cut: Project["cut"]): string;
}

export type Request = { module: WebAssembly.Module } | { id: number; method: keyof Library; parameters: unknown[] };

export interface Progress {
  doing: "Reading" | "Drawing";
  part: number;
}

export type Reply =
  | { progress: Progress }
  | { readMilliseconds: number }
  | { id: number; result: unknown }
  | { id: number; refusal: Message }
  | { hasCrashed: true };
