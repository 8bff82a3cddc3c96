//! V8's `.cpuprofile`, from Node, Deno, Bun and Chrome, old and new.

mod builder;
pub mod heap;
mod schema;
mod tree;

use serde::Deserialize;

pub use self::builder::Builder;
pub use self::schema::Profile;
use super::Converted;
use super::document::{self, Document, Gatherer};
use crate::error::Result;
use crate::input::Context;
use crate::input::source::Source;
use crate::recording::Recording;

/// The profile, and in it the arrays of nodes and samples.
const WHOLE_BELOW: usize = 2;

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    document::gather::<Alone>(source, |opening| {
        WHOLE_BELOW + usize::from(opening.is_wrapped)
    })
}

/// The inspector's `Profiler.stop` wraps the profile, and people save that too.
#[derive(Deserialize)]
struct Wrapped {
    #[serde(default)]
    profile: Profile,
}

#[derive(Default)]
struct Alone {
    recording: Recording,
    builder: Builder,
}

impl Gatherer for Alone {
    fn take(&mut self, piece: &Document) -> Converted<()> {
        let profile = match piece.opening.is_wrapped {
            true => piece.parse::<Wrapped>()?.profile,
            false => piece.parse()?,
        };
        self.builder.add(profile, &mut self.recording.frames);
        Ok(())
    }

    fn finish(mut self) -> Converted {
        let thread = self.recording.thread("", 0);
        self.builder.finish(&mut self.recording, thread)?;
        Ok(self.recording)
    }
}
