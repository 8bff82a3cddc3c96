// The history of edits, and the work that takes the latest to a picture.
//
// An edit enters the history when it is made. One that the library then refuses is taken out, and the later ones stay.

import { Cancelled, Engine } from "./engine";
import { type Change, DEMO, type Project, areSame, readingOf } from "./project";
import type { Format, FreezeFrame, Overview, Progress, Rendered } from "./protocol";

/** What the page does as the work goes on. */
export interface View {
  /** The part of the loop that is on show. */
  part(): number;
  /** The project is another one, and all that was made of the last is out of date. */
  project(): void;
  busy(progress: Progress | undefined): void;
  frame(frame: FreezeFrame, part: number): void;
  overview(overview: Overview | null): void;
  file(rendered: Rendered, format: Format): void;
  /** With no error, the user has done something new. */
  problem(error: Error | undefined): void;
}

interface Entry {
  project: Project;
  /** What made it of the one before. */
  change: Change;
  /** How far the library has come with it. */
  state: "new" | "drawn" | "made";
}

export class Session {
  readonly engine: Engine;
  /** After a cancel, only a frame is drawn. */
  isMakingFile = false;
  private history: Entry[] = [{ project: DEMO, change: () => DEMO, state: "drawn" }];
  private place = 0;
  private overview: { of: unknown[]; facts: Overview | null } | undefined;
  /** The reading that the picture on show is of. */
  private shown: unknown[] = [];
  private turn = 0;
  private freezes = 0;
  private freezing: Promise<unknown> = Promise.resolve();

  constructor(private readonly view: View) {
    this.engine = new Engine((progress) => view.busy(progress));
  }

  get project(): Project {
    return this.history[this.place]?.project ?? DEMO;
  }

  get canUndo(): boolean {
    return this.place > 0;
  }

  get canRedo(): boolean {
    return this.place < this.history.length - 1;
  }

  change(change: Change): void {
    const project = change(this.project);
    this.history.splice(++this.place, Infinity, { project, change, state: "new" });
    this.makeFile();
  }

  /** Undoes with -1, and redoes with 1. */
  step(by: number): void {
    if (!this.history[this.place + by]) return;
    this.place += by;
    this.makeFile();
  }

  makeFile(): void {
    this.view.problem(undefined);
    void this.show(true);
  }

  /** Gives up the file, and keeps every edit. A recording that is still being read is undone, and Redo has it. */
  cancel(): void {
    const isUnread = (): boolean => this.history[this.place]?.state === "new" && !areSame(readingOf(this.project), this.shown);
    const wasMakingFile = this.isMakingFile;
    this.turn++;
    this.engine.cancel();
    while (this.canUndo && isUnread()) this.place--;
    if (wasMakingFile) void this.show(false);
    else this.view.busy(undefined);
  }

  /** Another frame of the picture. Of several requests that wait, as in scrubbing, only the last is drawn. */
  freeze(part: number): Promise<FreezeFrame | undefined> {
    const [turn, freeze] = [this.turn, ++this.freezes];
    const draw = async (): Promise<FreezeFrame | undefined> => {
      if (freeze !== this.freezes || turn !== this.turn) return undefined;
      this.engine.turnTo(this.project);
      const frame = await this.engine.ask("freeze", this.project, part);
      return turn === this.turn ? frame : undefined;
    };
    // Whatever made this fail has been reported by `show`.
    return (this.freezing = this.freezing.then(draw).catch(() => undefined));
  }

  /** Takes an entry out, and applies the later edits to the one before it. */
  private drop(refused: Entry): void {
    const index = this.history.indexOf(refused);
    const later = this.history.splice(index).slice(1);
    for (const { change } of later) {
      this.history.push({ project: change(this.history.at(-1)?.project ?? DEMO), change, state: "new" });
    }
    this.place--;
  }

  private async show(makesFile: boolean): Promise<void> {
    const turn = ++this.turn;
    const inTurn = async <T>(answer: Promise<T>): Promise<T> => {
      const result = await answer;
      if (turn !== this.turn) throw new Cancelled();
      return result;
    };
    const { project, engine, view } = this;
    const reading = readingOf(project);
    // The middle of a new clip says more than its first frame.
    const part = areSame(reading, this.shown) ? view.part() : 0.5;
    this.isMakingFile = makesFile;
    engine.dropOutdated();
    view.project();
    view.busy({ doing: "Reading", part: 0 });
    // Earlier edits that were never drawn go first, so that a refusal falls on the one that caused it.
    const done = this.history.slice(0, this.place + 1);
    const waiting = done.filter((entry, index) => entry.state === "new" || index === this.place);
    let current: Entry | undefined;
    try {
      let frame: FreezeFrame | undefined;
      for (current of waiting) {
        engine.turnTo(current.project);
        frame = await inTurn(engine.ask("freeze", current.project, part));
        if (current.state === "new") current.state = "drawn";
      }
      if (!frame || !current) return;
      this.shown = reading;
      view.frame(frame, part);
      const subject = [JSON.stringify(project.cut, ["event", "root", "hide", "rename"]), ...reading];
      if (!this.overview || !areSame(this.overview.of, subject)) {
        this.overview = { of: subject, facts: await inTurn(engine.ask("overview", project)) };
      }
      view.overview(this.overview.facts);
      if (makesFile) {
        view.file(await inTurn(engine.ask("render", project, frame.format)), frame.format);
        current.state = "made";
      }
      view.busy(undefined);
    } catch (error) {
      if (turn !== this.turn || error instanceof Cancelled) return;
      view.problem(error as Error);
      if (!current || current.state === "made" || current === this.history[0]) return view.busy(undefined);
      this.drop(current);
      await this.show(makesFile);
    }
  }
}
