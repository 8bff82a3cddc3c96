// The studio: joins the controls to a session, and shows what comes of it.

import { ALL_AUTOMATIC } from "./beats";
import { showCaptions } from "./captions";
import { byId, download, keepFocus, make } from "./dom";
import { Arrivals } from "./dropping";
import { Cancelled } from "./engine";
import { showHearth } from "./hearth";
import { openMenu, showEdits } from "./menu";
import { Refusal, sentenceOf, sizeOf, wordsOf } from "./messages";
import { Preview } from "./preview";
import { DEMO, type Edit, edited, recordingNames, stemOf } from "./project";
import type { Format, FreezeFrame, Message, Overview, Part, Progress, Rendered } from "./protocol";
import { recall, remember } from "./reloading";
import { SAMPLES } from "./samples";
import { Session } from "./session";
import { showTimeline } from "./timeline";

const MEDIA_TYPES: Record<Format, string> = {
  gif: "image/gif",
  mp4: "video/mp4",
  png: "image/png",
  svg: "image/svg+xml",
  html: "text/html",
};
/** The title is drawn when the typing has stopped for this long. */
const TYPING_MILLISECONDS = 400;

const title = byId<HTMLInputElement>("title");
const formats = byId<HTMLSelectElement>("format");
const events = byId<HTMLSelectElement>("event");
const selects = { for: byId<HTMLSelectElement>("site"), theme: byId<HTMLSelectElement>("theme"), tour: byId<HTMLSelectElement>("tour") };
const styles = document.querySelectorAll<HTMLInputElement>("input[name=style]");

/** The file for the project that is on show, once it has been made. */
let finished: File | undefined;
let isBusy = false;
let wantsDownload = false;
let typing: number | undefined;

const session: Session = new Session({
  part: () => preview.part,
  project: showControls,
  busy: showProgress,
  frame: showFrame,
  overview: showOverview,
  file: showFile,
  problem(error) {
    if (!error) return byId("problem").replaceChildren();
    wantsDownload = false;
    complain(error);
  },
});
const edit: Edit = (keys) => session.change((project) => edited(project, typeof keys === "function" ? keys(project.cut) : keys));
const arrivals = new Arrivals(session, complain);
const preview = new Preview({
  freeze: (part) => session.freeze(part),
  choose: (box, frame, button) => openMenu(box, frame, button, session.project.cut, edit),
  needFile,
});

function sentence(message: Message, otherwise?: Part[][]): (Node | string)[] {
  const shown = (part: Part): Node | string => ("code" in part || "command" in part ? make("code", {}, wordsOf(part)) : wordsOf(part));
  return sentenceOf(message, otherwise).map(shown);
}

function plain(text: string): Message {
  return { cause: [{ text }], advice: [] };
}

function complain(error: Error): void {
  const otherwise = [[{ text: "nothing has changed, so try another choice or another file" }]];
  const message = error instanceof Refusal ? error.parts : plain(error.message);
  if (!(error instanceof Cancelled)) byId("problem").replaceChildren(...sentence(message, otherwise));
}

function showProgress(progress: Progress | undefined): void {
  isBusy = progress !== undefined;
  document.body.classList.toggle("busy", isBusy);
  if (!finished) byId("facts").textContent = isBusy ? "…" : "Not made yet";
  byId("doing").textContent = progress?.doing ?? "";
  byId<HTMLProgressElement>("progress").value = progress?.part ?? 0;
}

/** Every control is drawn from the project, and what was made of the last one goes. */
function showControls(): void {
  const { cut, format } = session.project;
  if (session.project !== DEMO || session.canRedo) remember(session.project);
  finished = undefined;
  for (const id of ["alt-text", "notes"]) byId(id).replaceChildren();
  formats.value = format;
  selects.tour.value = String(cut.tour ?? "");
  byId("logo-name").textContent = cut.logo ?? "";
  byId("no-logo").hidden = !cut.logo;
  arrivals.versions.show();
  const style = cut.style ?? (cut.compare || cut.for === "card" || cut.for === "slide" ? "blog" : "fire");
  for (const radio of styles) radio.checked = radio.value === style;
  byId("tour-row").hidden = style !== "blog" || Boolean(cut.compare);
  byId("fire-captions").hidden = style === "blog";
  selects.for.value = cut.for ?? "";
  selects.theme.value = cut.theme ?? "dark";
  if (typing === undefined) title.value = cut.title ?? "";
  byId("source").textContent = recordingNames(cut).join(", ") || "The demo: a shell session";
  byId<HTMLButtonElement>("undo").disabled = !session.canUndo;
  byId<HTMLButtonElement>("redo").disabled = !session.canRedo;
  showEdits(cut, edit);
}

function showFrame(frame: FreezeFrame, part: number): void {
  preview.showFirstFrame(frame, part);
  for (const option of formats.options) option.disabled = !frame.formats.includes(option.value as Format);
  formats.value = frame.format;
  showCaptions(frame.beats, session.project.cut, edit, async () => (await session.freeze(preview.part))?.at);
}

function showOverview(overview: Overview | null): void {
  showTimeline(overview, session.project.cut, edit);
  byId("finding").textContent = overview?.headline ?? "";
  const offer = ({ event, headline }: Overview["stories"][number]): HTMLElement =>
    make("button", { onclick: () => edit({ event, style: "blog", from: undefined, to: undefined, ...ALL_AUTOMATIC }) }, `Also: ${headline}`);
  byId("stories").replaceChildren(...(overview?.stories ?? []).map(offer));
  byId("event-row").hidden = !overview || overview.events.length < 2;
  events.replaceChildren(...(overview?.events ?? []).map((name) => make("option", { selected: name === overview?.event }, name)));
}

function showFile(rendered: Rendered, format: Format): void {
  const { bytes, width, height, duration } = rendered;
  finished = new File([bytes], `${stemOf(session.project.cut)}.${format}`, { type: MEDIA_TYPES[format] });
  preview.showFile(finished, format, rendered);
  const shape = format === "html" ? ["a page to scrub, zoom and search"] : [`${width}×${height}`, duration > 0 && `${duration.toFixed(1)} s`];
  byId("facts").textContent = [sizeOf(bytes.length), ...shape].filter(Boolean).join(" · ");
  byId("alt-text").textContent = rendered.altText;
  const fitted = rendered.reduced.length > 0 ? [`to meet the limit: ${rendered.reduced.join(", ")}`] : [];
  // The list of events is a control here.
  const warnings = rendered.warnings.filter(({ cause }) => !cause.map(wordsOf).join("").startsWith("using the event "));
  byId("notes").replaceChildren(...[...fitted.map(plain), ...warnings].map((note) => make("li", {}, ...sentence(note))));
  showHearth(session.project, rendered.hearth, edit);
  if (wantsDownload) download(finished, finished.name);
  wantsDownload = false;
}

function needFile(): void {
  if (!isBusy || !session.isMakingFile) session.makeFile();
}

function takeTitle(): void {
  clearTimeout(typing);
  typing = undefined;
  const text = title.value || undefined;
  if (text !== session.project.cut.title) edit({ title: text });
}

async function saveConfig(): Promise<void> {
  const stem = stemOf(session.project.cut);
  const text = await session.engine.ask("saveConfig", { ...session.project.cut, outputs: [`${stem}.${formats.value}`] });
  download(new Blob([text], { type: "application/toml" }), `${stem}.toml`);
}

async function copyAltText(): Promise<void> {
  const text = byId("alt-text");
  // If the clipboard is refused, the text is at least ready for the keyboard.
  getSelection()?.selectAllChildren(text);
  await navigator.clipboard.writeText(text.textContent);
  byId("copied").textContent = "Copied";
}

for (const radio of styles) radio.onchange = () => edit({ style: radio.value });
selects.for.onchange = () => edit({ for: selects.for.value || undefined });
selects.theme.onchange = () => edit({ theme: selects.theme.value });
events.onchange = () => edit({ event: events.value, ...ALL_AUTOMATIC });
selects.tour.onchange = () => edit({ tour: selects.tour.value ? selects.tour.value === "true" : undefined });
formats.onchange = () => {
  const format = formats.value as Format;
  session.change((project) => ({ ...project, format }));
};
byId("no-logo").onclick = () => edit({ logo: undefined });
title.onchange = takeTitle;
title.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(takeTitle, TYPING_MILLISECONDS);
};
byId("download").onclick = () => {
  wantsDownload = isBusy || !finished;
  if (finished && !isBusy) download(finished, finished.name);
  else needFile();
};
byId("save").onclick = () => void saveConfig().catch(complain);
byId("copy").onclick = () => void copyAltText().catch(() => (byId("copied").textContent = "Selected: copy it with the keyboard"));
byId("copy").onblur = () => byId("copied").replaceChildren();
byId("cancel").onclick = () => {
  wantsDownload = false;
  session.cancel();
};
byId("undo").onclick = () => session.step(-1);
byId("redo").onclick = () => session.step(1);
window.addEventListener("keydown", (event) => {
  const isInText = event.target instanceof Element && event.target.matches("textarea, input:not([type])");
  if (isInText || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  event.preventDefault();
  session.step(event.shiftKey ? 1 : -1);
});
byId("samples").append(
  ...Object.entries(SAMPLES).map(([name, project]) => make("button", { onclick: () => session.change(project) }, name)),
);
keepFocus();
const kept = recall();
session.makeFile();
if (kept) arrivals.openOrWait(kept, false);
