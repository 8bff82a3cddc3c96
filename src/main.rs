//! The `flamereel` command. It is a crate of its own, so it can use only what the library exports.

mod cli;

/// Three small files of pure helpers, which the library compiles too. Sharing their source keeps
/// them out of the public API.
#[expect(
    dead_code,
    reason = "the command needs only some of what the library does"
)]
mod common {
    pub mod color;
    pub mod printable;
    pub mod units;
}

fn main() -> std::process::ExitCode {
    cli::run()
}
