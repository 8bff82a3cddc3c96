// The whole recording's load, on which a range is dragged. Two sliders do the same for a keyboard.

import { byId, follow, make, place, pointIn } from "./dom";
import { type Cut, type Edit, secondsOf, timeOf } from "./project";
import type { Overview } from "./protocol";

/** A shorter drag is a click, which changes nothing. */
const SHORTEST_PART = 0.01;
/** A drag that starts this near to an end of the range moves that end. */
const GRIP = 0.02;

const track = byId("track");
const sliders = [byId<HTMLInputElement>("from"), byId<HTMLInputElement>("to")] as const;

export function showTimeline(overview: Overview | null, cut: Cut, edit: Edit): void {
  byId("timeline").hidden = !overview?.range;
  if (!overview?.range) return;
  const [start, end] = overview.range;
  const partAt = (seconds: number): number => (seconds - start) / (end - start);
  const secondsAt = (part: number): number => start + part * (end - start);
  const label = (part: number): string => `${secondsAt(part).toFixed(end - start < 2 ? 3 : 1)} s`;

  const busiest = Math.max(...overview.busy, Number.MIN_VALUE);
  const bar = (busy: number): HTMLElement => {
    const element = make("i");
    element.style.height = `${(100 * busy) / busiest}%`;
    return element;
  };
  byId("load").replaceChildren(...overview.busy.map(bar));
  const phaseName = (phase: Overview["phases"][number]): HTMLElement => {
    const element = make("span", { title: phase.name }, phase.name);
    place(element, [partAt(phase.start), 0, partAt(phase.end) - partAt(phase.start), 1]);
    return element;
  };
  byId("phases").replaceChildren(...overview.phases.map(phaseName));

  const chosen: [number, number] = [cut.from ? partAt(secondsOf(cut.from)) : 0, cut.to ? partAt(secondsOf(cut.to)) : 1];
  let range = chosen;
  const draw = (one: number, other: number): void => {
    range = [Math.max(0, Math.min(one, other)), Math.min(1, Math.max(one, other))];
    place(byId("range"), [range[0], 0, range[1] - range[0], 1]);
    byId("range-text").textContent = `${label(range[0])} – ${label(range[1])}`;
    for (const side of [0, 1] as const) {
      Object.assign(sliders[side], { valueAsNumber: range[side], ariaValueText: label(range[side]) });
    }
  };
  const choose = (): void => {
    if (range[1] - range[0] < SHORTEST_PART || range.every((edge, side) => edge === chosen[side])) return draw(...chosen);
    const from = range[0] > 0 ? timeOf(secondsAt(range[0])) : undefined;
    const to = range[1] < 1 ? timeOf(secondsAt(range[1])) : undefined;
    if (from !== cut.from || to !== cut.to) edit({ from, to });
  };
  draw(...range);

  track.onpointerdown = (event) => {
    const [pressed] = pointIn(track, event);
    const gripped = range.findIndex((edge) => Math.abs(edge - pressed) < GRIP);
    const anchor = range[1 - gripped] ?? pressed;
    follow(track, event, ([across]) => draw(anchor, across), (isDone) => (isDone ? choose() : draw(...chosen)));
  };
  for (const slider of sliders) {
    slider.oninput = () => draw(sliders[0].valueAsNumber, sliders[1].valueAsNumber);
    slider.onchange = choose;
  }
  const whole = byId("whole");
  whole.hidden = !cut.from && !cut.to;
  whole.onclick = () => edit({ from: undefined, to: undefined });
}
