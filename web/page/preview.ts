// The picture: the very file that will be downloaded, or one frame of it whose boxes can be clicked.

import { type Point, byId, make, place, pointIn } from "./dom";
import type { Format, FreezeFrame, FunctionBox, Rendered } from "./protocol";

/** In the frame's pixels. A narrower box cannot be hit, and would only slow the keyboard's way. */
const NARROWEST_BOX = 4;

const stage = byId("stage");
const picture = byId("picture");
const canvas = byId<HTMLCanvasElement>("frame");
const image = byId<HTMLImageElement>("image");
const video = byId<HTMLVideoElement>("video");
const boxes = byId("boxes");
const toggle = byId<HTMLButtonElement>("play");
const position = byId<HTMLInputElement>("position");

interface Hooks {
  /** Asks for the frame after this part of the loop. */
  freeze(part: number): Promise<FreezeFrame | undefined>;
  choose(box: FunctionBox, frame: FreezeFrame, button: HTMLElement): void;
  /** There is no file to play. */
  needFile(): void;
}

export class Preview {
  private frame: FreezeFrame | undefined;
  private file: { content: Blob; format: Format; duration: number } | undefined;
  private address = "";
  private startedAt = 0;
  private isPlaying = false;
  private wantsMotion = !matchMedia("(prefers-reduced-motion: reduce)").matches;

  constructor(private readonly hooks: Hooks) {
    toggle.onclick = () => {
      this.wantsMotion = !this.isPlaying;
      if (this.isPlaying) void this.pause(this.partPlayed());
      else if (this.file) this.play();
      else hooks.needFile();
    };
    position.oninput = () => void this.pause(position.valueAsNumber);
    picture.onclick = (event) => {
      if (stage.classList.contains("filling")) this.fill(false);
      else if (!(event.target instanceof HTMLButtonElement)) void this.pick(pointIn(picture, event));
    };
    image.onload = () => (this.startedAt = performance.now());
    boxes.onkeydown = (event) => moveAmongBoxes(event);
    byId("fill").onclick = () => this.fill(true);
    document.onfullscreenchange = () => stage.classList.toggle("filling", document.fullscreenElement !== null);
    window.addEventListener("keydown", (event) => event.key === "Escape" && this.fill(false));
    setInterval(() => this.isPlaying && (position.valueAsNumber = this.partPlayed()), 100);
  }

  /** The part of the loop that a new version of the picture should be shown at. */
  get part(): number {
    return this.isPlaying ? this.partPlayed() : position.valueAsNumber;
  }

  /** The picture has changed, and its file is yet to be made. */
  showFirstFrame(frame: FreezeFrame, part: number): void {
    this.file = undefined;
    picture.ariaLabel = "The flamegraph";
    position.disabled = toggle.disabled = frame.format === "png" || frame.format === "html";
    position.valueAsNumber = part;
    this.showFrame(frame);
  }

  showFile(content: Blob, format: Format, { duration, altText }: Rendered): void {
    this.file = { content, format, duration };
    picture.ariaLabel = image.alt = altText;
    position.disabled = toggle.disabled = duration === 0 || format === "html";
    if (this.wantsMotion && !toggle.disabled && !byId<HTMLDialogElement>("menu").open) this.play();
  }

  private showFrame(frame: FreezeFrame): void {
    const { width, height } = (this.frame = frame);
    Object.assign(canvas, { width, height });
    canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(frame.bytes.buffer), width), 0, 0);
    stage.style.setProperty("--aspect", String(width / height));
    const buttonOf = (box: FunctionBox, index: number): HTMLElement => {
      const button = make("button", { ariaLabel: box.name, title: box.name, tabIndex: index === 0 ? 0 : -1 });
      button.onclick = () => this.hooks.choose(box, frame, button);
      place(button, box.area.map((length, side) => length / (side % 2 === 0 ? width : height)));
      return button;
    };
    boxes.replaceChildren(...frame.boxes.filter((box) => box.area[2] >= NARROWEST_BOX).map(buttonOf));
    video.pause();
    this.reveal(canvas);
  }

  private reveal(shown: HTMLElement): void {
    for (const element of [canvas, image, video]) element.hidden = element !== shown;
    this.isPlaying = boxes.hidden = shown !== canvas;
    toggle.textContent = this.isPlaying ? "Pause" : "Play";
  }

  private play(): void {
    if (!this.file) return;
    // A new address makes an image start from its first frame, which is how its position is known.
    URL.revokeObjectURL(this.address);
    this.address = URL.createObjectURL(this.file.content);
    this.startedAt = performance.now();
    const player = this.file.format === "mp4" ? video : image;
    player.src = this.address;
    this.reveal(player);
  }

  private partPlayed(): number {
    const seconds = video.hidden ? (performance.now() - this.startedAt) / 1000 : video.currentTime;
    return this.file?.duration ? (seconds / this.file.duration) % 1 : 0;
  }

  private async pause(part: number): Promise<void> {
    this.isPlaying = false;
    position.valueAsNumber = part;
    const frame = await this.hooks.freeze(part);
    if (frame && !this.isPlaying) this.showFrame(frame);
  }

  /** A click on the moving picture stops it, and chooses the box that is under the pointer then. */
  private async pick([across, down]: Point): Promise<void> {
    if (!this.isPlaying) return;
    await this.pause(this.partPlayed());
    const { x, y, width, height } = picture.getBoundingClientRect();
    const under = document.elementFromPoint(x + across * width, y + down * height);
    if (this.frame && under instanceof HTMLButtonElement && boxes.contains(under)) under.click();
  }

  private fill(isOn: boolean): void {
    if (isOn === stage.classList.contains("filling")) return;
    // The class alone fills the window where a browser has no full screen, as on an iPhone.
    stage.classList.toggle("filling", isOn);
    const ignoreRefusal = (): void => undefined;
    if (isOn) {
      this.wantsMotion = true;
      if (!this.isPlaying && !toggle.disabled) this.play();
      // Full screen uses up the click, which Safari wants for the lock too.
      void this.keepAwake().catch(ignoreRefusal);
      stage.requestFullscreen?.().catch(ignoreRefusal);
    } else if (document.fullscreenElement) {
      void document.exitFullscreen();
    }
  }

  private async keepAwake(): Promise<void> {
    const lock = await navigator.wakeLock.request();
    const watcher = new MutationObserver(() => {
      if (stage.classList.contains("filling")) return;
      watcher.disconnect();
      void lock.release();
    });
    watcher.observe(stage, { attributeFilter: ["class"] });
  }
}

/** The boxes are one stop for the Tab key. An arrow goes to the nearest box in its direction. */
function moveAmongBoxes(event: KeyboardEvent): void {
  const directions: Record<string, Point> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const direction = directions[event.key];
  if (!direction) return;
  event.preventDefault();
  const current = event.target as HTMLElement;
  const from = current.getBoundingClientRect();
  const distanceTo = (button: Element): number => {
    const to = button.getBoundingClientRect();
    const [right, down] = [to.x - from.x, to.y - from.y];
    const isInLine = direction[0] === 0 ? to.left < from.right && from.left < to.right : Math.abs(down) < from.height / 2;
    return isInLine && right * direction[0] + down * direction[1] > 1 ? Math.abs(right * direction[0] + down * direction[1]) : Infinity;
  };
  const [nearest] = [...boxes.children].filter((button) => distanceTo(button) < Infinity).sort((a, b) => distanceTo(a) - distanceTo(b));
  if (!(nearest instanceof HTMLElement)) return;
  [current.tabIndex, nearest.tabIndex] = [-1, 0];
  nearest.focus();
}
