//! The commands and their arguments.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::flags::{self, Flags};

const EXAMPLES: &str = "\
Examples:
  flamereel demo                      a Yule log, from a built-in recording
  flamereel record -- ./my-program    record a program, then render
  flamereel perf.data --style blog    labels, a timeline and captions
  flamereel compare old.jfr new.jfr   what a change did
  flamereel app.jfr --max-size 1MB    the best GIF within 1 MB";

/// One screen of 80 by 24.
const SHORT_HELP: &str = "\
{before-help}{usage-heading} {usage}

Commands: demo, record, compare, info, play, fold, completions, man

Options:
{options}

--help has the commands and all other options.";

/// The whole command line: the arguments declared below, and each command's groups of options.
pub fn command() -> clap::Command {
    let of_render = |command| flags::add(command, |group| group != "Comparison");
    let only = |groups: &'static [&str]| {
        move |command| flags::add(command, |group| groups.contains(&group))
    };
    of_render(Cli::command())
        .mut_subcommand("demo", of_render)
        .mut_subcommand("record", of_render)
        .mut_subcommand("compare", |command| {
            let of_recording = ["runs", "profiler", "frequency", "call_graph", "keep_raw"];
            let needing_commands = |command: clap::Command, id| {
                command.mut_arg(id, |arg| {
                    arg.conflicts_with_all(["versions", "runs_before"])
                        .requires("commands")
                        .hide_short_help(id != "runs")
                })
            };
            of_recording
                .into_iter()
                .fold(flags::add(command, |_| true), needing_commands)
        })
        .mut_subcommand("info", only(&["Input", "Samples", "Frames", "Functions"]))
        .mut_subcommand(
            "play",
            only(&[
                "Input",
                "Samples",
                "Frames",
                "Functions",
                "Windows",
                "Motion",
                "Picture",
                "Views",
            ]),
        )
        .mut_subcommand("fold", only(&["Input", "Samples", "Frames"]))
}

/// Reads the command line, or exits with help or a usage error.
pub fn parse() -> (Cli, Flags) {
    let wants_all = std::env::args_os().any(|word| word == "--help");
    let matches = match wants_all {
        true => command().get_matches(),
        false => command()
            .help_template(SHORT_HELP)
            .term_width(80)
            .get_matches(),
    };
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    (
        cli,
        Flags::of(matches.subcommand().map_or(&matches, |(_, inner)| inner)),
    )
}

pub fn is_command(word: &Path) -> bool {
    Cli::command().find_subcommand(word).is_some()
}

/// Turns a profiler recording into an animated flamegraph
#[derive(Parser)]
#[command(name = "flamereel", version, before_help = EXAMPLES, max_term_width = 110)]
#[command(override_usage = "flamereel [OPTIONS] <INPUT>...\n       flamereel <COMMAND>")]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true,
    disable_help_subcommand = true
)]
#[command(mut_arg("paths", |paths| paths.required(false).required_unless_present("config")))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub inputs: Inputs,
    #[command(flatten)]
    pub render: RenderArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Render the built-in recording
    Demo(RenderArgs),
    /// Record a command or a process, then render
    Record(RecordArgs),
    /// Show what a change did: two versions or more, on one scale
    Compare(CompareArgs),
    /// Show a heat map, the hottest functions and the largest changes
    Info(InfoArgs),
    /// Play the animation in the terminal; with `-`, live
    Play(PlayArgs),
    /// Print the samples as folded stacks
    Fold(FoldArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

#[derive(Args)]
pub struct Inputs {
    /// Recordings, directories of them, or - for standard input
    ///
    /// In any format that --input-format lists, plain, gzip or zstd. Several files form one recording.
    #[arg(value_name = "INPUT", required = true)]
    pub paths: Vec<PathBuf>,
}

/// clap would turn `{n}` into a line break, so the `n` is set in italics, which also marks it as a placeholder.
const OUTPUT_HELP: &str = ".gif .mp4 .webm .webp .apng .svg .html .png or DIR/\n\n\
    May repeat. A .png is one still of the whole range, and DIR/ gets a true-colour PNG for each tick. \
    NAME-{\x1b[3mn\x1b[0m}.png gets a still of each step of the tour, and a .md a comparison's table. \
    By default, the input's name with .gif, in this directory.";

#[derive(Args)]
pub struct RenderArgs {
    /// .gif .mp4 .webm .webp .apng .svg .html .png or DIR/
    #[arg(short, long = "output", value_name = "OUT", long_help = OUTPUT_HELP)]
    pub outputs: Vec<PathBuf>,
    /// Take inputs, outputs, options and beats from this file; flags override it
    ///
    /// To turn off a switch that the file sets, give its opposite: --no-raw for raw, --no-compare for compare,
    /// --inline for no-inline, and so on.
    #[arg(
        long,
        value_name = "FILE",
        help_heading = "Config",
        hide_short_help = true
    )]
    pub config: Option<PathBuf>,
    /// Also write the options and the automatic beats to this file, to edit
    #[arg(
        long,
        value_name = "FILE",
        help_heading = "Config",
        hide_short_help = true
    )]
    pub save_config: Option<PathBuf>,
    /// Let --save-config replace a file that holds other content
    #[arg(
        long,
        requires = "save_config",
        help_heading = "Config",
        hide_short_help = true
    )]
    pub force: bool,
    /// Render the inputs as one recording, though the config file compares them
    #[arg(long, hide = true)]
    pub no_compare: bool,
}

#[derive(Args)]
pub struct CompareArgs {
    /// Each version's recording, the oldest first: a file, a directory of files, or -
    #[arg(value_name = "VERSION", num_args = 2.., required_unless_present_any = ["config", "runs_before", "commands"])]
    pub versions: Vec<PathBuf>,
    /// Record this command as a version, in turns with the others. It is split into words, and given to no shell
    #[arg(long = "command", value_name = "CMD", conflicts_with_all = ["versions", "runs_before"])]
    pub commands: Vec<String>,
    /// How often to record each command [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub runs: Option<u16>,
    /// Several runs before the change, one for each path
    #[arg(long = "before", value_name = "RUN", num_args = 1.., requires = "runs_after", conflicts_with = "versions")]
    pub runs_before: Vec<PathBuf>,
    /// Several runs after it
    #[arg(long = "after", value_name = "RUN", num_args = 1.., requires = "runs_before")]
    pub runs_after: Vec<PathBuf>,
    #[command(flatten)]
    pub profiling: ProfilingArgs,
    #[command(flatten)]
    pub render: RenderArgs,
}

#[derive(Args)]
pub struct RecordArgs {
    /// Record this running process
    #[arg(
        short,
        long,
        conflicts_with = "command",
        required_unless_present = "command"
    )]
    pub pid: Option<u32>,
    /// Stop after this long; otherwise when the program ends, or at Ctrl-C
    #[arg(long, value_name = "T", value_parser = flags::time)]
    pub time: Option<Duration>,
    #[command(flatten)]
    pub profiling: ProfilingArgs,
    /// The command to run and record
    #[arg(last = true)]
    pub command: Vec<OsString>,
    #[command(flatten)]
    pub render: RenderArgs,
}

/// How a program is recorded.
#[derive(Args)]
pub struct ProfilingArgs {
    /// The profiler to record with [default: node for Node, jfr for the JVM, py-spy for Python, else perf or samply]
    #[arg(long, value_name = "NAME")]
    pub profiler: Option<super::record::ProfilerName>,
    /// Samples a second [default: 999; 200 with jfr, and 99 with py-spy]
    #[arg(short = 'F', long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(1..))]
    pub frequency: Option<u32>,
    /// How perf finds callers; fp needs frame pointers, and makes far smaller files [default: what works for the program]
    #[arg(long, value_name = "METHOD", value_parser = ["fp", "dwarf", "lbr"])]
    pub call_graph: Option<String>,
    /// Also keep the profiler's own file, such as a perf.data. It may hold the environment and the arguments
    #[arg(long)]
    pub keep_raw: bool,
}

#[derive(Args)]
pub struct InfoArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Print the facts as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print no warnings
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
pub struct FoldArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Write to this file; with --windows or --window, one file each into this DIR/
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Slice into N windows that share no sample and lose none
    #[arg(long, value_name = "N", requires = "output", conflicts_with = "window")]
    windows: Option<usize>,
    /// Slice into windows of this length
    #[arg(long, value_name = "T", requires = "output", value_parser = flags::checked_as("window"))]
    window: Option<OsString>,
    /// Print no warnings
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
#[command(
    after_help = "Keys: space pauses, left and right step a window, + and - change the speed, q quits."
)]
pub struct PlayArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Play at the recording's own pace
    #[arg(long, conflicts_with = "duration")]
    pub realtime: bool,
    /// Print no warnings
    #[arg(short, long)]
    pub quiet: bool,
}
