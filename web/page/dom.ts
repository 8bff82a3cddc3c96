// Small helpers for the document. Text only ever enters it as text.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function removeButton(label: string, onclick: () => void): HTMLButtonElement {
  return make("button", { className: "remove", ariaLabel: label, title: label, onclick }, "×");
}

/** Puts an element over a part of its parent: left, top, width and height, each from 0 to 1. */
export function place(element: HTMLElement, area: readonly number[]): void {
  const [left, top, width, height] = area.map((part) => `${100 * part}%`);
  Object.assign(element.style, { left, top, width, height });
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

export type Point = [number, number];

/** Where the pointer is in an element, from 0 to 1 across and down. */
export function pointIn(element: HTMLElement, event: MouseEvent): Point {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [clamp((event.clientX - x) / width, 0, 1), clamp((event.clientY - y) / height, 0, 1)];
}

/** Follows the drag that `start` begins. It is not `isDone` if the browser took it over, as for a scroll. */
export function follow(area: HTMLElement, start: PointerEvent, move: (to: Point) => void, end: (isDone: boolean) => void): void {
  if (start.button !== 0) return;
  area.setPointerCapture(start.pointerId);
  area.onpointermove = (event) => move(pointIn(area, event));
  area.onpointerup = area.onpointercancel = (event) => {
    area.onpointermove = area.onpointerup = area.onpointercancel = null;
    end(event.type === "pointerup");
  };
}

/** When the focused control is redrawn, hidden or disabled, the focus goes to its successor, or else to what held it. */
export function keepFocus(): void {
  let path: HTMLElement[] = [];
  addEventListener("focusin", (event) => (path = event.composedPath().filter((one) => one instanceof HTMLElement)));
  addEventListener("pointerdown", () => (path = []));
  const isUsable = (element: HTMLElement | null): boolean =>
    Boolean(element?.isConnected && element.getClientRects().length > 0 && !element.matches(":disabled"));
  const mend = (): void => {
    const [focused, ...holders] = path;
    if (!focused || isUsable(focused)) return;
    const heir = [document.getElementById(focused.id), ...holders].find(isUsable);
    if (heir && heir.tabIndex < 0) heir.tabIndex = -1;
    heir?.focus({ preventScroll: true });
  };
  new MutationObserver(mend).observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] });
}

export function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export function download(content: Blob, name: string): void {
  /** The browser reads the address after the click has returned. */
  const KEPT_MILLISECONDS = 60_000;
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MILLISECONDS);
}
