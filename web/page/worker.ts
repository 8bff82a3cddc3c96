// Runs the library off the page's thread. A worker reads one set of recordings, and is then replaced.

import { type Answer, Studio, initSync, openConfig, saveConfig } from "../generated/library";
import { lend } from "./host";
import type { Cut, Project } from "./project";
import type { FreezeFrame, Library, Message, Overview, Rendered, Reply, Request } from "./protocol";

let studio: Studio | undefined;

function reply(message: Reply): void {
  postMessage(message);
}

function studioOf({ cut, files }: Project): Studio {
  lend(files);
  if (!studio) {
    const start = performance.now();
    studio = new Studio(JSON.stringify(cut));
    reply({ readMilliseconds: performance.now() - start });
  }
  return studio;
}

function unpack<T>(answer: Answer): T {
  const whole = { ...(JSON.parse(answer.facts) as T), bytes: answer.bytes };
  answer.free();
  return whole;
}

const library: Library = {
  overview: (project) => JSON.parse(studioOf(project).overview(JSON.stringify(project.cut))) as Overview | null,
  freeze: (project, part) =>
    unpack<FreezeFrame>(studioOf(project).freeze(JSON.stringify(project.cut), project.format, part)),
  render: (project, format) => unpack<Rendered>(studioOf(project).render(JSON.stringify(project.cut), format)),
  openConfig(file) {
    const bytes = new Uint8Array(new FileReaderSync().readAsArrayBuffer(file));
    return JSON.parse(openConfig(bytes, file.name)) as Cut;
  },
  saveConfig: (cut) => saveConfig(JSON.stringify(cut)),
};

addEventListener("message", ({ data: request }: MessageEvent<Request>) => {
  if ("module" in request) {
    initSync(request);
    return;
  }
  try {
    const method = library[request.method].bind(library) as (...parameters: unknown[]) => unknown;
    reply({ id: request.id, result: method(...request.parameters) });
  } catch (error) {
    // The library throws its refusals as JSON. Any other error but a plain one means that memory or the stack ran out.
    if (typeof error === "string") reply({ id: request.id, refusal: JSON.parse(error) as Message });
    else if (error instanceof Error && error.name === "Error") reply({ id: request.id, refusal: { cause: [{ text: error.message }], advice: [] } });
    else reply({ hasCrashed: true });
  }
});
