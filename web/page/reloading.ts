// Keeps the cut through a reload, in this tab alone. The user's files are never stored.

import type { Project } from "./project";
import { SAMPLES } from "./samples";

const KEY = "flamereel-cut";

export function remember({ cut, format, hasSamplesStyle }: Project): void {
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ cut, format, hasSamplesStyle }));
  } catch {
    // A browser that blocks storage can at least ask before the edits are lost.
    onbeforeunload = (event) => event.preventDefault();
  }
}

/** It has the files of the samples, and lacks any other. */
export function recall(): Project | undefined {
  try {
    const kept = JSON.parse(sessionStorage.getItem(KEY) ?? "null") as Omit<Project, "files"> | null;
    return kept ? { ...kept, files: new Map(Object.values(SAMPLES).flatMap((sample) => [...sample().files])) } : undefined;
  } catch {
    return undefined;
  }
}
