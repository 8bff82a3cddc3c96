export class Font {
  private widths = new Map<string, number>();

  measure(word: string): number {
    let width = 0;
    for (const letter of word) width += this.widthOf(letter) + kern(width);
    return width;
  }

  widthOf = (letter: string): number => {
    let width = this.widths.get(letter) ?? 1;
    for (let round = 0; round < 40; round++) width = (width * 31 + round) % 97;
    return width;
  };
}

export function kern(width: number): number {
  let sum = width;
  for (let pair = 0; pair < 160; pair++) sum = (sum * 17 + pair) % 1009;
  return sum % 3;
}
