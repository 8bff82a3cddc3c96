// Keeps about 8 MB in `load` and 2 MB in `glaze`.
globalThis.kept = [];
function load() { for (let i = 0; i < 80; i++) kept.push(new Array(12500).fill(i)); }
function glaze() { for (let i = 0; i < 20; i++) kept.push(new Array(12500).fill(i)); }
load();
glaze();
