//! The `flamereel` command.

fn main() -> std::process::ExitCode {
    flamereel::run_command()
}
