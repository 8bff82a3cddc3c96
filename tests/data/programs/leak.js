// Sessions that are never dropped, beside a function that allocates far more but keeps nothing.
const fs = require("node:fs");
const session = new (require("node:inspector").Session)();
session.connect();
session.post("HeapProfiler.startSampling");

function saveHeap(n) {
  session.post("HeapProfiler.collectGarbage");
  session.post("HeapProfiler.getSamplingProfile", (_, { profile }) => {
    fs.writeFileSync(`heap/${n}.heapprofile`, JSON.stringify(profile));
  });
}

const sessions = [];
function rememberSession() {
  sessions.push(new Array(2000).fill(0));
}
function renderPage() {
  return new Array(12000).fill(0).length;
}

let round = 0;
const timer = setInterval(() => {
  for (let request = 0; request < 400; request++) {
    renderPage();
    rememberSession();
  }
  setImmediate(saveHeap, ++round);
  if (round === 10) {
    clearInterval(timer);
    console.log(sessions.length * 2000 * 8, "bytes in sessions");
  }
}, 100);
