//! The limits that `docs/limits.md` states. Each is checked before memory is spent on it.

pub const LINE_BYTES: usize = 64 << 20;
/// What cannot be read in pieces: most JSON, a pprof file, one JFR chunk.
pub const WHOLE_IN_MEMORY: u64 = 512 << 20;
pub const SYMBOL_BYTES: usize = 64 << 10;
pub const STACK_DEPTH: usize = 16_384;
/// A call tree in JSON is cut at `STACK_DEPTH` like any stack, but must first be parsed by recursion.
pub const NESTED_FRAMES: usize = 4 * STACK_DEPTH;
/// Opening or closing a span inside the stack moves all the spans above it. More than this many are
/// not one thread's calls, and moving them would take quadratic time.
pub const OVERLAPPING_SPANS: usize = 1000;
pub const TREE_NODES: usize = 50_000_000;
pub const CANVAS_SIDE: u32 = 8_192;
pub const TICKS: usize = 20_000;
pub const WINDOWS: usize = 20_000;
pub const CLIP_SECONDS: f64 = 86_400.0;
pub const GIF_FPS: f64 = 50.0;
pub const ASSET_BYTES: u64 = 64 << 20;
pub const BACKGROUND_PIXELS: u64 = 100_000_000;
/// A whole `u64` of periods fits, and no number of them can add up to infinity, even as `f32`.
pub const WEIGHT: f64 = 2e19;
/// In a list of the user's.
pub const COLORS: usize = 9;
pub const CONFIG_BYTES: u64 = 1 << 20;
/// Of one comparison. A staircase with more bars would leave no room for the graph.
pub const VERSIONS: usize = 12;
