//! Small things that several stages use.

pub mod asset;
pub mod buffer_pool;
pub mod child_process;
pub mod color;
pub mod demangle;
pub mod memo;
pub mod named;
pub mod printable;
pub mod scratch;
pub mod signature;
pub mod smoothstep;
pub mod stable_hash;
pub mod text;
pub mod units;
