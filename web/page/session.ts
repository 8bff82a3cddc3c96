// Takes each change to a picture. A change that the library refuses is taken back, and costs no edit.

import { Cancelled, Engine } from "./engine";
import { type Cut, DEMO, type Project, areSame, edited, readingOf } from "./project";
import type { Format, FreezeFrame, Overview, Progress, Rendered } from "./protocol";

/** What the page does as the work goes on. */
export interface View {
  /** The part of the loop that is on show. */
  part(): number;
  /** The user has asked for something new. */
  start(): void;
  busy(progress: Progress | undefined): void;
  /** The library has accepted the project. */
  frame(frame: FreezeFrame, part: number): void;
  overview(overview: Overview | null): void;
  file(rendered: Rendered, format: Format): void;
  /** The project is again the last one that was accepted. */
  refusal(error: Error | undefined): void;
}

export class Session {
  /** The latest project, which may still be refused. */
  project = DEMO;
  readonly engine: Engine;
  /** The format that the user chose. A site may not take it. */
  private wanted: Format = "gif";
  private format: Format = "gif";
  private history: Project[] = [];
  private place = -1;
  private overview: { of: unknown[]; facts: Overview | null } | undefined;
  private hasFile = false;
  private turn = 0;
  private freezes = 0;
  private freezing: Promise<unknown> = Promise.resolve();

  constructor(private readonly view: View) {
    this.engine = new Engine((progress) => view.busy(progress));
  }

  get canUndo(): boolean {
    return this.place > 0;
  }

  get canRedo(): boolean {
    return this.place < this.history.length - 1;
  }

  edit(change: Partial<Cut>): void {
    this.open(edited(this.project, change));
  }

  open(project: Project): void {
    this.view.start();
    void this.show(project);
  }

  /** Undoes with -1, and redoes with 1. */
  step(by: number): void {
    const isPending = this.project !== this.history[this.place];
    const place = isPending && by < 0 ? this.place : this.place + by;
    const project = this.history[place];
    if (!project) return;
    this.place = place;
    this.open(project);
  }

  chooseFormat(format: Format): void {
    this.wanted = format;
    this.open(this.project);
  }

  cancel(): void {
    this.turn++;
    this.engine.cancel();
    this.takeBack(undefined);
  }

  /** Another frame of the picture. Of several requests that wait, as in scrubbing, only the last is drawn. */
  freeze(part: number): Promise<FreezeFrame | undefined> {
    const [turn, freeze] = [this.turn, ++this.freezes];
    const draw = async (): Promise<FreezeFrame | undefined> => {
      if (freeze !== this.freezes || turn !== this.turn) return undefined;
      const frame = await this.engine.ask("freeze", this.project, this.format, part);
      return turn === this.turn ? frame : undefined;
    };
    // Whatever made this fail has been reported by `show`.
    return (this.freezing = this.freezing.then(draw).catch(() => undefined));
  }

  private takeBack(error: Error | undefined): void {
    const accepted = this.history[this.place] ?? DEMO;
    const wasAnother = accepted !== this.project;
    this.engine.turnTo((this.project = accepted));
    this.view.busy(undefined);
    this.view.refusal(error);
    // The refused change may have interrupted the work on the accepted one.
    if (error && wasAnother && !this.hasFile) void this.show(accepted);
  }

  private async show(project: Project): Promise<void> {
    const turn = ++this.turn;
    const inTurn = async <T>(answer: Promise<T>): Promise<T> => {
      const result = await answer;
      if (turn !== this.turn) throw new Cancelled();
      return result;
    };
    const subject = [project.cut.event, ...readingOf(project)];
    const known = this.overview && areSame(this.overview.of, subject) ? this.overview : undefined;
    // The middle of a new clip says more than its first frame.
    const part = known ? this.view.part() : 0.5;
    this.project = project;
    this.engine.turnTo(project);
    this.view.busy({ doing: "Reading", part: 0 });
    try {
      const frame = await inTurn(this.engine.ask("freeze", project, this.wanted, part));
      if (project !== this.history[this.place]) this.history.splice(++this.place, Infinity, project);
      this.hasFile = false;
      this.format = frame.format;
      this.view.frame(frame, part);
      this.overview = known ?? { of: subject, facts: await inTurn(this.engine.ask("overview", project)) };
      this.view.overview(this.overview.facts);
      this.view.file(await inTurn(this.engine.ask("render", project, frame.format)), frame.format);
      this.hasFile = true;
      this.view.busy(undefined);
    } catch (error) {
      if (turn === this.turn && !(error instanceof Cancelled)) this.takeBack(error as Error);
    }
  }
}
