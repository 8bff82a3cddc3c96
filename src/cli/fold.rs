//! `flamereel fold`: the samples as folded stacks, whole or one file a window.

use std::fs::{self, File};
use std::io::BufWriter;
use std::ops::Range;
use std::path::Path;

use crate::Error;
use crate::error::write_error;
use crate::recording::Selection;
use crate::recording::Slicing;
use crate::reel::staging::Staging;

use super::args::FoldArgs;
use super::{console, render};

pub fn run(args: &FoldArgs) -> Result<(), Error> {
    let slicing = args.windows.map(Slicing::Count).or(args
        .window
        .map(|length| Slicing::Nanos(length.as_nanos() as u64)));
    let stage = |path: &Path| {
        render::protect_inputs(path, &args.inputs.paths, |name| {
            render::is_numbered(name, ".folded")
        })?;
        let is_directory = slicing.is_some()
            || path.is_dir()
            || path.to_string_lossy().ends_with(std::path::is_separator);
        Staging::new(path, is_directory).map(|staging| (staging, is_directory))
    };
    let staging = args.output.as_deref().map(stage).transpose()?;
    let recording = super::read(&args.inputs.paths)?;
    let selection = Selection::for_folding(&recording, &args.samples.options())?;
    console::warnings(&selection.warnings, args.quiet);
    let folder = selection.folder()?;
    let Some((staging, is_directory)) = staging else {
        return console::result(|out| folder.write(0..selection.samples.len(), out));
    };

    let made = staging.scratch.path().join("folded");
    let write = |path: &Path, samples: Range<usize>| {
        File::create(path).and_then(|file| folder.write(samples, &mut BufWriter::new(file)))
    };
    let failed = |error| write_error(&staging.shown, error);
    if !is_directory {
        write(&made, 0..selection.samples.len()).map_err(failed)?;
        return staging.place_file(&made);
    }
    let slices = selection.slices(slicing.unwrap_or(Slicing::Count(1)), false)?;
    let name = |index: usize| format!("{index:04}.folded");
    fs::create_dir(&made).map_err(failed)?;
    slices
        .iter()
        .enumerate()
        .try_for_each(|(index, slice)| write(&made.join(name(index)), slice.samples.clone()))
        .map_err(failed)?;
    console::warnings(
        &staging.place_series(&made, slices.len(), name)?,
        args.quiet,
    );
    Ok(())
}
