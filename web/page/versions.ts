// The versions of a comparison, each with its runs.

import { byId, make, removeButton } from "./dom";
import { type Inputs, runsOf, withComparison, withFiles } from "./files";
import { type Version, edited, recordingNames, versionsOf } from "./project";
import type { Session } from "./session";

/** The library's limit. */
const MOST_VERSIONS = 12;

export class Versions {
  /** The runs that wait for a second version, since one alone is no comparison. `on` names the recordings that were open. */
  private draft: { versions: Version[]; runs: Inputs; on: string } | undefined;

  constructor(
    private readonly session: Session,
    private readonly listen: (input: HTMLInputElement) => void,
  ) {}

  private get versions(): Version[] {
    const { cut } = this.session.project;
    if (this.draft?.on !== String(recordingNames(cut))) this.draft = undefined;
    const versions = this.draft?.versions ?? versionsOf(cut);
    return versions.length > 0 ? versions : [{ runs: [] }, { runs: [] }];
  }

  add(index: number, inputs: Inputs): void {
    const versions = [...this.versions];
    const runs = runsOf(inputs, versions.flatMap(({ runs }) => runs));
    versions[index] = { ...versions[index], runs: [...(versions[index]?.runs ?? []), ...runs.keys()] };
    this.take(versions, runs);
  }

  private take(all: Version[], added: Inputs = new Map()): void {
    const runs = new Map([...(this.draft?.runs ?? []), ...added]);
    const versions = all.filter(({ runs }) => runs.length > 0);
    this.draft = versions.length < 2 ? { versions: all, runs, on: String(recordingNames(this.session.project.cut)) } : undefined;
    if (this.draft) return this.show();
    const unset = { inputs: undefined, before: undefined, after: undefined };
    this.session.change((project) =>
      project.cut.compare ? edited(withFiles(project, runs), { ...unset, versions }) : withComparison(project, versions, runs),
    );
  }

  show(): void {
    const { versions } = this;
    const column = (version: Version | undefined, index: number): HTMLElement => {
      const usual = (versions.length === 2 && ["Before", "After"][index]) || `Version ${index + 1}`;
      const change = (keys: Partial<Version>): void => this.take(versions.with(index, { runs: [], ...version, ...keys }));
      const name = make("input", { id: `name-${index}`, value: version?.name ?? "", placeholder: usual, ariaLabel: `Name of version ${index + 1}` });
      name.onchange = () => change({ name: name.value || undefined });
      const runs = version?.runs ?? [];
      const rowOf = (run: string): HTMLElement =>
        make("li", {}, make("span", {}, run), removeButton(`Remove ${run}`, () => change({ runs: runs.filter((other) => other !== run) })));
      const chooser = make("input", { id: `runs-${index}`, type: "file", multiple: true });
      this.listen(chooser);
      const adding = make("label", {}, version ? `Add runs to ${usual}` : "Add a later version", chooser);
      const element = make("div", {}, ...(version ? [name, make("ul", {}, ...runs.map(rowOf))] : []), adding);
      element.dataset.takes = String(index);
      return element;
    };
    const canGrow = versions.length < MOST_VERSIONS && versions.every(({ runs }) => runs.length > 0);
    const list = byId("versions");
    if (list.contains(document.activeElement) && document.activeElement?.matches("input:not([type])")) return;
    list.replaceChildren(...[...versions, ...(canGrow ? [undefined] : [])].map(column));
  }
}
