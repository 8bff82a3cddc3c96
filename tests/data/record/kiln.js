// Echoes a line, and works without ever yielding. Then it ends as its argument says: crash, fail, or else run on.
const fs = require("node:fs");

function heat(milliseconds) {
  let sum = 0;
  for (const end = Date.now() + milliseconds; Date.now() < end; ) {
    for (let i = 0; i < 1e5; i++) sum += Math.sqrt(i);
  }
  return sum;
}

const line = fs.readFileSync(0);
heat(1000);
fs.writeSync(1, line);
if (process.argv[2] === "crash") process.abort();
if (process.argv[2] === "fail") process.exit(3);
heat(60000);
