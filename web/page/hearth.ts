// The user's photo, with a frame to drag over the opening of its fireplace.

import { type Point, byId, clamp, follow, place, pointIn } from "./dom";
import { type Edit, type Project, photoName } from "./project";
import type { Rendered } from "./protocol";

/** Left, top, width and height, as parts of the photo. */
type Area = [number, number, number, number];

/** Where the frame starts if no fireplace was found. */
const MIDDLE: Area = [0.3, 0.45, 0.4, 0.4];
const SMALLEST = 0.05;
const SLIP = 0.02;
const KEY_STEP = 0.01;

const room = byId("room");
const photo = byId<HTMLImageElement>("photo");
const frame = byId("hearth");
let shownFile: File | undefined;

function moved([left, top, width, height]: Area, [right, down]: Point): Area {
  return [clamp(left + right, 0, 1 - width), clamp(top + down, 0, 1 - height), width, height];
}

function resized([left, top, width, height]: Area, [right, down]: Point): Area {
  return [left, top, clamp(width + right, SMALLEST, 1 - left), clamp(height + down, SMALLEST, 1 - top)];
}

/** `found` is the opening that the fire was drawn in. */
export function showHearth({ cut, files }: Project, found: Rendered["hearth"], edit: Edit): void {
  const file = files.get(photoName(cut) ?? "")?.[0];
  room.hidden = byId("no-photo").hidden = byId("hearth-help").hidden = !file;
  if (!file) return;
  if (file !== shownFile) {
    URL.revokeObjectURL(photo.src);
    photo.src = URL.createObjectURL((shownFile = file));
    byId<HTMLDetailsElement>("fireplace").open = true;
  }

  let area = MIDDLE;
  const draw = (next: Area): void => place(frame, (area = next));
  const drawFound = (): void => {
    const sides = [photo.naturalWidth, photo.naturalHeight];
    draw(found ? (found.map((length, index) => length / (sides[index % 2] || 1)) as Area) : MIDDLE);
  };
  // Rounded down, so that the frame cannot end past the photo's edge.
  const choose = (): void => edit({ hearth: area.map((part) => `${Math.floor(1000 * part) / 10}%`).join(",") });
  photo.onload = drawFound;
  drawFound();

  room.onpointerdown = (event) => {
    const [x, y] = pointIn(room, event);
    const start: Area = event.target === photo ? [Math.min(x, 1 - SMALLEST), Math.min(y, 1 - SMALLEST), 0, 0] : area;
    const change = event.target === frame ? moved : resized;
    const before = area;
    const move = ([across, down]: Point): void => {
      // A click may slip a little, and is still no drag.
      if (area !== before || Math.hypot(across - x, down - y) > SLIP) draw(change(start, [across - x, down - y]));
    };
    follow(room, event, move, (isDone) => (isDone && area !== before ? choose() : draw(before)));
  };
  frame.onkeydown = (event) => {
    const steps: Record<string, Point> = {
      ArrowLeft: [-KEY_STEP, 0],
      ArrowRight: [KEY_STEP, 0],
      ArrowUp: [0, -KEY_STEP],
      ArrowDown: [0, KEY_STEP],
    };
    const step = steps[event.key];
    if (!step) return;
    event.preventDefault();
    draw((event.shiftKey ? resized : moved)(area, step));
  };
  frame.onkeyup = (event) => {
    if (event.key.startsWith("Arrow")) choose();
  };
  byId("no-photo").onclick = () => edit({ background: undefined, hearth: undefined });
}
