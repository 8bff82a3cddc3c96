//! The options that say what is read and which samples count, for every command.

use std::time::Duration;

use clap::Args;

use super::choices::named;
use crate::options::values;
use crate::{FrameOptions, InputFormat, ReadOptions, SampleOptions, Weight};

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// Read the input as this [default: found from its content]
    #[arg(long, value_name = "NAME", value_parser = named::<InputFormat>(), hide_short_help = true)]
    input_format: Option<InputFormat>,
    /// Draw a box for each source line
    #[arg(long, hide_short_help = true)]
    lines: bool,
    /// Leave out functions that were inlined into others
    #[arg(long, hide_short_help = true)]
    no_inline: bool,
}

impl InputArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            format: self.input_format,
            lines: self.lines,
            no_inline: self.no_inline,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Samples")]
pub struct SampleArgs {
    /// Start this long after the first sample: 1.5, 1.5s, 500ms, 2m or 1:30
    #[arg(long, value_name = "T", value_parser = values::time, hide_short_help = true)]
    from: Option<Duration>,
    /// End just before this time
    #[arg(long, value_name = "T", value_parser = values::time, hide_short_help = true)]
    to: Option<Duration>,
    /// Use this event; `flamereel info` lists them [default: the likeliest CPU event]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    event: Option<String>,
    /// Keep threads whose name matches
    #[arg(long, value_name = "REGEX", hide_short_help = true)]
    thread: Option<String>,
    /// Keep samples that have a matching frame; any name that flamereel prints works as a REGEX
    #[arg(long, value_name = "REGEX", hide_short_help = true)]
    focus: Option<String>,
    /// Drop samples that have a matching frame
    #[arg(long, value_name = "REGEX", hide_short_help = true)]
    exclude: Option<String>,
    /// Count samples, or add their periods, bytes or durations
    #[arg(long, value_parser = named::<Weight>(), hide_short_help = true)]
    weight: Option<Weight>,
    /// Start the graph at this function, and keep only its samples
    #[arg(
        long,
        value_name = "REGEX",
        help_heading = "Frames",
        hide_short_help = true
    )]
    root: Option<String>,
    /// Take matching frames out, and keep their samples; may repeat
    #[arg(
        long,
        value_name = "REGEX",
        help_heading = "Frames",
        hide_short_help = true
    )]
    hide: Vec<String>,
    /// Replace text in every name, with $1 for a group; may repeat
    #[arg(long, value_name = "REGEX=TEXT", value_parser = values::renaming, help_heading = "Frames", hide_short_help = true)]
    rename: Vec<(String, String)>,
}

#[derive(Args)]
#[command(next_help_heading = "Frames")]
pub struct FrameArgs {
    /// Your own code, which names rows and changes [default: from modules, paths and packages]
    #[arg(long, value_name = "REGEX", hide_short_help = true)]
    own: Option<String>,
    /// Draw no row for threads, so that their stacks merge
    #[arg(long, hide_short_help = true)]
    merge_threads: bool,
}

impl SampleArgs {
    pub fn options(&self) -> SampleOptions {
        SampleOptions {
            from: self.from,
            to: self.to,
            event: self.event.clone(),
            thread: self.thread.clone(),
            focus: self.focus.clone(),
            exclude: self.exclude.clone(),
            weight: self.weight,
            root: self.root.clone(),
            hide: self.hide.clone(),
            rename: self.rename.clone(),
        }
    }
}

impl FrameArgs {
    pub fn options(&self) -> FrameOptions {
        FrameOptions {
            own: self.own.clone(),
            merge_threads: self.merge_threads,
        }
    }
}
