//! Arguments, progress, reports and the terminal.

mod args;
mod color_depth;
mod console;
mod flags;
mod info;
mod json;
mod play;
mod record;
mod render;
mod signals;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use flamereel::{Error, ReadOptions, Recording};

use self::args::{Command, FoldArgs};
use self::flags::Flags;

/// As clap exits for its own.
const USAGE_ERROR: u8 = 2;

pub fn run() -> ExitCode {
    if let Some(code) = record::exec_if_asked() {
        return code;
    }
    let (cli, flags) = args::parse();
    signals::install();
    let success = |()| ExitCode::SUCCESS;
    let outcome = match &cli.command {
        None => cli
            .inputs
            .paths
            .iter()
            .take(1)
            .try_for_each(|first| refuse_late_command(first))
            .and_then(|()| render::files(&cli.inputs.paths, &cli.render, &flags)),
        Some(Command::Demo(args)) => render::demo(args, &flags),
        Some(Command::Record(args)) => record::run(args, &flags),
        Some(Command::Compare(args)) => render::compare(args, &flags),
        Some(Command::Info(args)) => info::run(args, &flags).map(success),
        Some(Command::Play(args)) => play::run(args, &flags).map(success),
        Some(Command::Fold(args)) => fold(args, &flags).map(success),
        Some(Command::Completions { shell }) => {
            // clap_complete panics when a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut args::command(), "flamereel", &mut script);
            console::result(|out| out.write_all(&script)).map(success)
        }
        Some(Command::Man) => {
            console::result(|out| clap_mangen::Man::new(args::command()).render(out)).map(success)
        }
    };
    match outcome {
        Ok(code) => code,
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

/// `-` must not make the command wait for someone to type a recording.
fn refuse_typed_input(inputs: &[PathBuf]) -> Result<(), Error> {
    if inputs.iter().any(|input| input.as_os_str() == "-") && std::io::stdin().is_terminal() {
        return Err(Error::Options(
            "`-` reads a recording from a pipe, but standard input is a terminal; \
             try `perf script | flamereel -`"
                .into(),
        ));
    }
    Ok(())
}

fn read(inputs: &[PathBuf], options: &ReadOptions) -> Result<Recording, Error> {
    refuse_typed_input(inputs)?;
    Recording::read_with(inputs, options)
}

fn fold(args: &FoldArgs, flags: &Flags) -> Result<(), Error> {
    let options = flags.alone()?.options;
    let recording = read(&args.inputs.paths, &options.read)?;
    let folded = recording.fold(&options.samples)?;
    console::warnings(folded.warnings(), args.quiet);
    let Some(path) = &args.output else {
        return console::result(|out| folded.write_to(out));
    };
    console::warnings(&folded.save(path, &options.windows)?, args.quiet);
    Ok(())
}
