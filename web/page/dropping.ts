// The ways in which files arrive: dropped anywhere, dropped on a version of a comparison, or chosen.

import {
  type Inputs,
  checkSize,
  inputsOfDrop,
  inputsOfList,
  withConfig,
  withFiles,
  withLogo,
  withPhoto,
  withRecording,
  withSourceMaps,
} from "./files";
import { refusal } from "./messages";
import { type Project, edited, isPicture, isSourceMap, missingFiles } from "./project";
import type { Session } from "./session";
import { Versions } from "./versions";

export class Arrivals {
  readonly versions: Versions;
  /** A project whose files have not all come yet. A config's recording may since have been renamed. */
  private waiting: { project: Project; isOfConfig: boolean } | undefined;

  constructor(
    private readonly session: Session,
    private readonly complain: (error: Error) => void,
  ) {
    this.versions = new Versions(session, (input) => this.listen(input));
    document.querySelectorAll<HTMLInputElement>("input[type=file]").forEach((input) => this.listen(input));
    const highlight = (isOn: boolean): boolean => document.body.classList.toggle("dragging", isOn);
    window.addEventListener("dragover", (event) => {
      if (highlight(event.dataTransfer?.types.includes("Files") ?? false)) event.preventDefault();
    });
    window.addEventListener("dragleave", (event) => event.relatedTarget === null && highlight(false));
    window.addEventListener("drop", (event) => {
      highlight(false);
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.arrive(inputsOfDrop(event.dataTransfer), event.target).catch(complain);
    });
  }

  openOrWait(project: Project, isOfConfig: boolean): void {
    const missing = missingFiles(project).join(", ");
    this.waiting = missing ? { project, isOfConfig } : undefined;
    const whose = isOfConfig ? "this config also needs" : "your edits are kept, but a reload loses";
    if (missing) this.complain(refusal(`${whose} ${missing}`, { text: "drop that here" }));
    else this.session.change(() => project);
  }

  private listen(input: HTMLInputElement): void {
    input.onchange = () => {
      this.arrive(inputsOfList(input.files ?? []), input).catch(this.complain);
      // Or choosing the same file again, after it was mended, would do nothing.
      input.value = "";
    };
  }

  private async arrive(coming: Inputs | Promise<Inputs>, place: EventTarget | null): Promise<void> {
    const role = place instanceof Element ? place.closest<HTMLElement>("[data-takes]")?.dataset.takes : undefined;
    const inputs = await coming;
    const [first] = inputs;
    if (!first) return;
    checkSize(inputs);
    if (role === "photo") this.session.change((project) => withPhoto(project, ...first));
    else if (role === "logo") this.session.change((project) => withLogo(project, ...first));
    else if (role) this.versions.add(Number(role), inputs);
    else await this.take(inputs);
  }

  private async take(inputs: Inputs): Promise<void> {
    const those = (test: (name: string) => boolean): Inputs => new Map([...inputs].filter(([name]) => test(name)));
    const isConfig = (name: string): boolean => /\.toml$/i.test(name);
    const recordings = those((name) => !isPicture(name) && !isSourceMap(name) && !isConfig(name));
    const [config] = [...those(isConfig).values()].flat();
    if (config) {
      const cut = await this.session.engine.ask("openConfig", config);
      this.waiting = { project: withConfig(withFiles(this.session.project, inputs), cut), isOfConfig: true };
    }
    if (this.waiting) {
      const { isOfConfig } = this.waiting;
      const missing = missingFiles(this.waiting.project);
      const project = withFiles(this.waiting.project, inputs);
      const isRenamed = isOfConfig && recordings.size === 1 && project.cut.inputs?.length === 1 && missing.includes(project.cut.inputs[0] ?? "");
      if (isRenamed) return this.openOrWait(edited(project, { inputs: [...recordings.keys()] }), true);
      if (config || missing.some((name) => inputs.has(name))) return this.openOrWait(project, isOfConfig);
    }
    this.waiting = undefined;
    const [maps, [photo]] = [those(isSourceMap), those(isPicture)];
    this.session.change((project) => {
      if (recordings.size > 0) project = withRecording(project, recordings);
      if (maps.size > 0) project = withSourceMaps(project, maps);
      return photo ? withPhoto(project, ...photo) : project;
    });
  }
}
