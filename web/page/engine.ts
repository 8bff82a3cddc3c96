// The page's side of the worker. The library cannot be interrupted, so to cancel is to end the worker.

import packedLibrary from "../generated/library_bg.wasm.gz";
import workerScript from "../generated/worker.txt";
import { bytesOf } from "./dom";
import { Refusal, crashed } from "./messages";
import { type Project, areSame, readingOf } from "./project";
import type { Library, Progress, Reply, Request } from "./protocol";

/** Recordings that were read faster than this are read again, sooner than wait for an outdated picture. */
const QUICK_READ_MILLISECONDS = 500;

/** What a request ends in if its worker is ended. */
export class Cancelled extends Error {}

async function compile(): Promise<WebAssembly.Module> {
  const unpacked = new Blob([bytesOf(packedLibrary)]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(unpacked).arrayBuffer());
}

export class Engine {
  private readonly module = compile();
  // A worker that is made from a blob is bound by the page's content security policy.
  private readonly script = URL.createObjectURL(new Blob([workerScript], { type: "text/javascript" }));
  private readonly waiting = new Map<number, { method: keyof Library; resolve(result: unknown): void; reject(error: Error): void }>();
  private worker: Worker | undefined;
  private reading: unknown[] = [];
  private readMilliseconds = Infinity;
  private lastId = 0;

  constructor(private readonly onProgress: (progress: Progress) => void) {}

  /** Makes ready for requests about `project`. */
  turnTo(project: Project): void {
    const reading = readingOf(project);
    if (!areSame(reading, this.reading)) this.cancel();
    this.reading = reading;
  }

  /** Ends earlier work where that saves time. A file can take minutes, so no edit waits for one. */
  dropOutdated(): void {
    const isQuick = this.readMilliseconds < QUICK_READ_MILLISECONDS;
    if ([...this.waiting.values()].some(({ method }) => isQuick || method === "render")) this.cancel();
  }

  cancel(): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.readMilliseconds = Infinity;
    for (const request of this.waiting.values()) request.reject(new Cancelled());
    this.waiting.clear();
  }

  ask<Method extends keyof Library>(
    method: Method,
    ...parameters: Parameters<Library[Method]>
  ): Promise<ReturnType<Library[Method]>> {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      this.waiting.set(id, { method, resolve, reject });
      this.module.then((module) => {
        if (!this.waiting.has(id)) return;
        this.worker ??= this.start(module);
        this.worker.postMessage({ id, method, parameters } satisfies Request);
      }, reject);
    });
  }

  private start(module: WebAssembly.Module): Worker {
    const worker = new Worker(this.script);
    worker.onmessage = ({ data }: MessageEvent<Reply>) => this.hear(data);
    worker.onerror = () => this.crash();
    worker.postMessage({ module } satisfies Request);
    return worker;
  }

  private hear(reply: Reply): void {
    if ("progress" in reply) {
      this.onProgress(reply.progress);
    } else if ("readMilliseconds" in reply) {
      this.readMilliseconds = reply.readMilliseconds;
    } else if ("hasCrashed" in reply) {
      this.crash();
    } else {
      const request = this.waiting.get(reply.id);
      this.waiting.delete(reply.id);
      if ("refusal" in reply) request?.reject(new Refusal(reply.refusal));
      else request?.resolve(reply.result);
    }
  }

  private crash(): void {
    for (const request of this.waiting.values()) request.reject(crashed());
    this.cancel();
  }
}
