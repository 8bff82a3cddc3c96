// One recording for each kind of story. The tests and the gallery use the same ones.

import heap1 from "../../tests/data/leak/1.pprof";
import heap2 from "../../tests/data/leak/2.pprof";
import heap3 from "../../tests/data/leak/3.pprof";
import heap4 from "../../tests/data/leak/4.pprof";
import heap5 from "../../tests/data/leak/5.pprof";
import heap6 from "../../tests/data/leak/6.pprof";
import heap7 from "../../tests/data/leak/7.pprof";
import heap8 from "../../tests/data/leak/8.pprof";
import heap9 from "../../tests/data/leak/9.pprof";
import heap10 from "../../tests/data/leak/10.pprof";
import heap11 from "../../tests/data/leak/11.pprof";
import heap12 from "../../tests/data/leak/12.pprof";
import service from "../../tests/data/real/service.jfr.gz";
import feedAfter from "../../tests/data/regressions/feed-after.cpuprofile.gz";
import feedBefore from "../../tests/data/regressions/feed-before.cpuprofile.gz";
import orders from "../../tests/data/regressions/orders-after.perf.txt.gz";
import { bytesOf } from "./dom";
import { type Cut, DEMO, type Project, edited } from "./project";

const HEAPS = [heap1, heap2, heap3, heap4, heap5, heap6, heap7, heap8, heap9, heap10, heap11, heap12];

/** `contents` has each input's file, or the numbered files of its folder. */
function story(cut: Partial<Cut>, contents: Record<string, string[]>): Project {
  const filesOf = (parts: string[]): File[] => parts.map((part, index) => new File([bytesOf(part)], `${index + 1}.pprof`));
  return {
    cut: { version: 1, style: "blog", inputs: cut.compare ? undefined : Object.keys(contents), ...cut },
    format: "gif",
    hasSamplesStyle: true,
    files: new Map(Object.entries(contents).map(([name, parts]) => [name, filesOf(parts)])),
  };
}

const [BEFORE, AFTER] = ["feed-before.cpuprofile.gz", "feed-after.cpuprofile.gz"];

export const SAMPLES: Record<string, () => Project> = {
  "A fire": () => DEMO,
  Stages: () => ({ ...edited(DEMO, { style: "blog" }), hasSamplesStyle: true }),
  "A slowdown": () => story({}, { [BEFORE]: [feedBefore] }),
  "Steady work": () => story({}, { "orders-after.perf.txt.gz": [orders] }),
  "A leak": () => story({}, { leak: HEAPS }),
  "A stall": () => story({ event: "lock" }, { "service.jfr.gz": [service] }),
  "A fix": () => story({ compare: true, before: [BEFORE], after: [AFTER] }, { [BEFORE]: [feedBefore], [AFTER]: [feedAfter] }),
};
