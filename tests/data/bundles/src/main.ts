import { Font, kern } from "./font";

const breakLines = (font: Font, words: string[]): number[] => {
  const widths: number[] = [];
  for (const word of words) widths.push(font.measure(word));
  return widths;
};

function step(count: number): number {
  let sum = 0;
  for (let index = 0; index < count; index++) sum += kern(index);
  return sum;
}

async function typeset(pages: number): Promise<number> {
  const font = new Font();
  const words = "the kiln is hot and the glaze is wet".split(" ");
  let total = 0;
  for (let page = 0; page < pages; page++) {
    await Promise.resolve();
    total += breakLines(font, words).length + step(9);
  }
  return total;
}

// A second use of each keeps a minifier from writing it into its caller.
typeset(9000).then((total) => console.log(total, [breakLines, step, typeset].length));
Object.assign(globalThis, { breakLines, step, typeset });
