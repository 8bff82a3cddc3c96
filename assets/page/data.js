// What the page is given. src/scene/page/data.rs writes it, and says what each field means.

/**
 * @typedef {{fill: string, ink: string}} Paint
 * @typedef {{depth: number[], function: number[], paint: number[]}} Tree
 * @typedef {{id: number[], weight: number[]}} Weights
 * @typedef {{start: number, end: number, at: number, samples: number, width: number, isStop: boolean, own: Weights}} Slice
 * @typedef {{start: number, end: number, loads: number[]}} Column
 * @typedef {{name: string, bins: Slice[], columns: Column[]}} Side
 * @typedef {{words: string, ofCause: number[], color: string, textColor: string}} Step
 * @typedef {{function: number | null, color: string, textColor: string, rank: number}} Band
 * @typedef {{text: string, more: string, isNote: boolean, functions: number[], step: [number[], number] | null}} Beat
 * @typedef {{position: number, left: number, width: number, sunk: number, reach: number, beat: number | null}} Moment
 * @typedef {{name: string, stretches: [number, number, number, string][]}} Lane
 * @typedef {{heading: string, mark: [number, string] | null, onset: number | null, lanes: Lane[]}} TimelineData
 * @typedef {object} Data
 * @property {string[]} labels
 * @property {string[]} names
 * @property {string[]} members
 * @property {Paint[]} paints
 * @property {Tree & {call: number[], folded: number[]}} nodes
 * @property {Tree & {node: number[], pruned: number[]}} calls
 * @property {Slice[]} windows
 * @property {Side[]} sides
 * @property {Step[]} steps
 * @property {Band[]} bands
 * @property {Beat[]} beats
 * @property {Moment[]} moments
 * @property {number} fps
 * @property {number} hold
 * @property {boolean} loops
 * @property {boolean} inverted
 * @property {boolean} countsSamples
 * @property {boolean} countsBoxes
 * @property {boolean} countsFiles
 * @property {string} noun
 * @property {{size: number, decimals: number, suffix: string} | null} notation
 * @property {boolean} isLevel
 * @property {boolean} isCumulative
 * @property {boolean} isPruned
 * @property {number[]} subject
 * @property {string} subjectColor
 * @property {TimelineData | null} timeline
 */

/**
 * @param {string} packed JSON, deflated, in base64
 * @returns {Promise<Data>}
 */
export async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  /** @type {Data} */
  const data = await new Response(json).json();
  for (const { own } of [...data.windows, ...data.sides.flatMap((side) => side.bins)]) {
    for (let index = 1; index < own.id.length; index++) own.id[index] += own.id[index - 1];
  }
  return data;
}
