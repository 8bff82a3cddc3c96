//! A recording as folded stacks, to a writer or to files.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use super::select;
use crate::error::{Error, Result};
use crate::options::{Options, WindowOptions};
use crate::output::staging::{Contents, Staging};
use crate::recording::{Clock, Folded, Recording, SampleOptions, Slicing, Weight};

impl Recording {
    /// Merges the selected samples by stack. They are counted, unless `options.weight` says
    /// otherwise or the file lists calls or totals in place of samples.
    ///
    /// # Errors
    /// If a filter is invalid, or leaves no sample.
    pub fn fold(&self, options: &SampleOptions) -> Result<Folded<'_>> {
        let is_merged = matches!(self.clock, Clock::Profiles(_)) || self.folds_values;
        let usual = if self.is_traced || is_merged {
            Weight::Period
        } else {
            Weight::Count
        };
        let mut samples = options.clone();
        samples.weight.get_or_insert(usual);
        Folded::new(select(
            self,
            &Options {
                samples,
                ..Options::default()
            },
        )?)
    }
}

impl Folded<'_> {
    /// Writes one file. Or, if `windows` has a count or a length or `path` is a directory, writes
    /// one file for each window into that directory. The windows share no sample and lose none.
    ///
    /// Gives a warning if the directory also holds higher-numbered files from an earlier run.
    ///
    /// # Errors
    /// If writing fails, or would replace an input. Earlier files are then untouched.
    pub fn save(&self, path: impl AsRef<Path>, windows: &WindowOptions) -> Result<Option<String>> {
        let path = path.as_ref();
        let is_directory =
            path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let slicing = windows
            .slicing()
            .or(is_directory.then_some(Slicing::Count(1)));
        let contents = match slicing {
            Some(_) => Contents::numbered(".folded"),
            None => Contents::File,
        };
        let staging = Staging::new(path, contents)?;
        staging.protect(&self.selection.recording.files)?;
        let draft = |index: usize, samples: Range<usize>| {
            File::create(staging.draft(index))
                .and_then(|mut file| self.write_part(samples, &mut file))
                .map_err(Error::writing(path))
        };
        let Some(slicing) = slicing else {
            draft(0, self.selection.whole_indices())?;
            return staging.place_file(0).map(|()| None);
        };
        let slices = self.selection.slices(slicing, false)?;
        for (index, slice) in slices.iter().enumerate() {
            draft(
                index,
                self.selection
                    .standing_for(slice.samples.clone(), slice.end),
            )?;
        }
        staging.place_series(slices.len())
    }
}
