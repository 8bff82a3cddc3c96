// Files that the bundler puts inside the script: text as it is, and anything else in base64.

declare module "*.txt" {
  const text: string;
  export default text;
}
declare module "*.gz" {
  const base64: string;
  export default base64;
}
declare module "*.pprof" {
  const base64: string;
  export default base64;
}
