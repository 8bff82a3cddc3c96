// What can be done with a box, and the list of what has been done.

import { added } from "./beats";
import { byId, clamp, make, removeButton } from "./dom";
import type { Cut, Edit } from "./project";
import type { FreezeFrame, FunctionBox } from "./protocol";

/** In pixels, between the menu and its box or the window's edge. */
const GAP = 8;
/** In a replacement, `$1` and `${` begin a group. An empty group in between keeps the sign of `Outer$1` a sign. */
const DOLLAR = "$${_}";

const menu = byId<HTMLDialogElement>("menu");
const newName = byId<HTMLInputElement>("new-name");

export function openMenu(box: FunctionBox, frame: FreezeFrame, button: HTMLElement, cut: Cut, edit: Edit): void {
  const { name, pattern } = box;
  const changes: Record<string, (cut: Cut, text: string) => Partial<Cut>> = {
    point: (cut) => added(cut, { at: frame.at, highlight: pattern }),
    step: (cut) => ({ ...added(cut, { highlight: pattern }), style: "blog", tour: cut.tour || undefined }),
    zoom: () => ({ root: pattern }),
    hide: ({ hide = [] }) => ({ hide: [...hide, pattern] }),
    rename: ({ rename = [] }, text) => ({ rename: [...rename, [pattern, text.replace(/\$(?=[\d{])/g, () => DOLLAR)]] }),
  };
  byId("add-step").hidden = Boolean(cut.compare);
  byId("menu-name").textContent = newName.value = name;
  button.classList.add("chosen");
  menu.returnValue = "";
  menu.onclose = () => {
    button.classList.remove("chosen");
    const change = changes[menu.returnValue];
    const text = newName.value;
    if (change) edit((cut) => change(cut, text));
  };
  menu.onclick = (event) => {
    if (event.target === menu) menu.close();
  };
  menu.showModal();
  const { left, width, top, bottom } = button.getBoundingClientRect();
  const fitsBelow = bottom + menu.offsetHeight + 2 * GAP < innerHeight;
  menu.style.left = `${clamp(left + (width - menu.offsetWidth) / 2, GAP, innerWidth - menu.offsetWidth - GAP)}px`;
  menu.style.top = `${Math.max(GAP, fitsBelow ? bottom + GAP : top - menu.offsetHeight - GAP)}px`;
}

/** The name that a pattern for exactly one name stands for. */
export function nameOf(pattern: string): string {
  return /^\^.*\$$/.test(pattern) ? pattern.slice(1, -1).replace(/\\(.)/g, "$1") : pattern;
}

export function showEdits({ root, hide = [], rename = [] }: Cut, edit: Edit): void {
  const chip = (text: string, undoing: Partial<Cut>): HTMLElement =>
    make("li", {}, make("span", {}, text), removeButton(`Take back: ${text}`, () => edit(undoing)));
  const renamed = (rule: string | [string, string]): string => {
    const [pattern = "", text = ""] = typeof rule === "string" ? rule.split(/=(?=[^=]*$)/) : rule;
    return `${nameOf(pattern)} → ${text.replaceAll(DOLLAR, "$")}`;
  };
  byId("edits").replaceChildren(
    ...(root ? [chip(`Zoomed to ${nameOf(root)}`, { root: undefined })] : []),
    ...hide.map((pattern, index) => chip(`Hidden: ${nameOf(pattern)}`, { hide: hide.toSpliced(index, 1) })),
    ...rename.map((rule, index) => chip(renamed(rule), { rename: rename.toSpliced(index, 1) })),
  );
}
