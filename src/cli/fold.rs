//! `flamereel fold`: the samples as folded stacks, whole or one file a window.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use super::args::FoldArgs;
use super::console;
use crate::input::expand_directories;
use crate::recording::Slicing;
use crate::reel::staging::{Contents, Staging};
use crate::reel::unused;
use crate::{Error, Folded};

const SERIES: Contents = Contents::Series {
    extension: ".folded",
};

pub fn run(args: &FoldArgs) -> Result<(), Error> {
    let Some(path) = &args.output else {
        return with_folded(args, |folded| console::result(|out| folded.write_to(out)));
    };
    let slicing = slicing(args, path);
    let staging = Staging::new(
        path,
        if slicing.is_some() {
            SERIES
        } else {
            Contents::File
        },
    )?;
    staging.protect(&expand_directories(&args.inputs.paths)?)?;
    with_folded(args, |folded| {
        let draft = |index: usize, samples: Range<usize>| {
            File::create(staging.draft(index))
                .and_then(|mut file| folded.write_part(samples, &mut file))
                .map_err(Error::writing(path))
        };
        let Some(slicing) = slicing else {
            draft(0, 0..folded.selection.samples.len())?;
            return staging.place_file(0);
        };
        let slices = folded.selection.slices(slicing, false)?;
        for (index, slice) in slices.iter().enumerate() {
            draft(index, slice.samples.clone())?;
        }
        console::warnings(&staging.place_series(slices.len())?, args.quiet);
        Ok(())
    })
}

/// How to slice, if the output is a directory.
fn slicing(args: &FoldArgs, output: &Path) -> Option<Slicing> {
    let is_directory =
        output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
    match (args.windows, args.window) {
        (Some(count), _) => Some(Slicing::Count(count)),
        (None, Some(length)) => Some(Slicing::Nanos(length.as_nanos() as u64)),
        (None, None) => is_directory.then_some(Slicing::Count(1)),
    }
}

fn with_folded(
    args: &FoldArgs,
    write: impl FnOnce(&Folded<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    let options = args.options();
    let recording = super::read(&args.inputs.paths, &options.read)?;
    let folded = recording.fold(&options.samples)?;
    let unused = unused::in_reading(&options, &[&recording]);
    console::warnings(folded.warnings().iter().chain(&unused), args.quiet);
    write(&folded)
}
