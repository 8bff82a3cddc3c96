//! Arguments, progress, reports and the terminal.

mod args;
mod color_depth;
mod console;
mod fold;
mod info;
mod json;
mod play;
mod record;
mod render;
mod signals;
mod summary;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::{Error, ReadOptions, Recording};
use clap::CommandFactory;

use self::args::{Cli, Command};

/// As clap exits for its own.
const USAGE_ERROR: u8 = 2;

/// The `main` of the command. It is not part of the API.
pub fn run() -> ExitCode {
    let cli = args::parse();
    signals::install();
    let outcome = match &cli.command {
        None => cli
            .inputs
            .paths
            .iter()
            .take(1)
            .try_for_each(|first| refuse_late_command(first))
            .and_then(|()| render::files(&cli.inputs.paths, &cli.render)),
        Some(Command::Demo(args)) => render::demo(args),
        Some(Command::Record(args)) => record::run(args),
        Some(Command::Compare(args)) => render::compare(args),
        Some(Command::Info(args)) => info::run(args),
        Some(Command::Play(args)) => play::run(args),
        Some(Command::Fold(args)) => fold::run(args),
        Some(Command::Completions { shell }) => {
            // clap_complete panics when a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "flamereel", &mut script);
            console::result(|out| out.write_all(&script))
        }
        Some(Command::Man) => {
            console::result(|out| clap_mangen::Man::new(Cli::command()).render(out))
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::error(&error.to_string());
            match error {
                Error::Options(_) => ExitCode::from(USAGE_ERROR),
                _ => ExitCode::FAILURE,
            }
        }
    }
}

/// After an option, a command's name is taken for an input.
fn refuse_late_command(input: &Path) -> Result<(), Error> {
    if !input.exists() && args::is_command(input) {
        let name = input.display();
        return Err(Error::Options(format!(
            "`{name}` goes before any option: flamereel {name} [OPTIONS]"
        )));
    }
    Ok(())
}

/// Reads the inputs, but does not wait for someone to type a recording.
fn read(inputs: &[PathBuf], options: &ReadOptions) -> Result<Recording, Error> {
    if inputs.iter().any(|input| input.as_os_str() == "-") && std::io::stdin().is_terminal() {
        return Err(Error::Options(
            "`-` reads a recording from a pipe, but standard input is a terminal; \
             try `perf script | flamereel -`"
                .into(),
        ));
    }
    Recording::read_with(inputs, options)
}
