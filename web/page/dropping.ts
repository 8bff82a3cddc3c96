// The ways in which files arrive: dropped anywhere, dropped on a side of a comparison, or chosen.

import { byId } from "./dom";
import {
  type Inputs,
  checkSize,
  inputsOfDrop,
  inputsOfList,
  withComparison,
  withConfig,
  withFiles,
  withPhoto,
  withRecording,
  withSourceMaps,
} from "./files";
import { type Project, isPicture, isSourceMap, missingFiles } from "./project";
import type { Session } from "./session";

type Side = "before" | "after";

export function acceptFiles(session: Session, complain: (error: Error) => void): void {
  const sides: Partial<Record<Side, Inputs>> = {};
  /** A config whose files have not all come yet. */
  let waiting: Project | undefined;

  const openOrWait = (project: Project): void => {
    const missing = missingFiles(project);
    waiting = missing.length > 0 ? project : undefined;
    if (waiting) throw new Error(`this config also needs ${missing.join(", ")}; drop that here too`);
    session.open(project);
  };

  const takeSide = (side: Side, inputs: Inputs): void => {
    sides[side] = inputs;
    byId(`${side}-names`).textContent = [...inputs.keys()].join(", ");
    if (sides.before && sides.after) session.open(withComparison(session.project, sides.before, sides.after));
  };

  const take = async (inputs: Inputs): Promise<void> => {
    const config = [...inputs].find(([name]) => /\.toml$/i.test(name))?.[1][0];
    if (config) {
      const cut = await session.engine.ask("openConfig", config);
      return openOrWait(withConfig(withFiles(session.project, inputs), cut));
    }
    if (waiting && missingFiles(waiting).some((name) => inputs.has(name))) return openOrWait(withFiles(waiting, inputs));
    let project = session.project;
    const recordings = new Map([...inputs].filter(([name]) => !isPicture(name) && !isSourceMap(name)));
    if (recordings.size > 0) project = withRecording(project, recordings);
    const maps = new Map([...inputs].filter(([name]) => isSourceMap(name)));
    if (maps.size > 0) project = withSourceMaps(project, maps);
    const photo = [...inputs].find(([name]) => isPicture(name));
    session.open(photo ? withPhoto(project, ...photo) : project);
  };

  const arrive = async (coming: Inputs | Promise<Inputs>, place: EventTarget | null): Promise<void> => {
    const inputs = await coming;
    if (inputs.size === 0) return;
    checkSize(inputs);
    const role = place instanceof Element ? place.closest<HTMLElement>("[data-takes]")?.dataset.takes : undefined;
    const [first] = inputs;
    if (role === "before" || role === "after") takeSide(role, inputs);
    else if (role === "photo" && first) session.open(withPhoto(session.project, ...first));
    else await take(inputs);
  };

  for (const input of document.querySelectorAll<HTMLInputElement>("input[type=file]")) {
    input.onchange = () => {
      arrive(inputsOfList(input.files ?? []), input).catch(complain);
      // Or choosing the same file again, after it was mended, would do nothing.
      input.value = "";
    };
  }
  const highlight = (isOn: boolean): boolean => document.body.classList.toggle("dragging", isOn);
  window.addEventListener("dragover", (event) => {
    if (highlight(event.dataTransfer?.types.includes("Files") ?? false)) event.preventDefault();
  });
  window.addEventListener("dragleave", (event) => event.relatedTarget === null && highlight(false));
  window.addEventListener("drop", (event) => {
    highlight(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    arrive(inputsOfDrop(event.dataTransfer), event.target).catch(complain);
  });
}
