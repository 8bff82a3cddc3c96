//! The pipeline, from a recording that `input` has read to the bytes of an animated flamegraph.
//!
//! Steps 1 to 4 are done once, when `making` makes a [`Reel`]. Steps 5 to 7 are done for each output,
//! and end in an animation that can draw any *tick*: one frame of the clip's forward pass.
//!
//! In step 8, `save` gives the reel to `output::Fitter`, which asks it for the animation and hands
//! that to an `encode::Encoder`. For a GIF, the encoder picks a palette, draws the ticks in
//! parallel, and compresses what changed in each. If the file is too large, the fitter repeats steps
//! 5 to 8 with less detail, then fewer frames, then a smaller canvas, or fails if none is enough.

mod finding;
mod fold;
mod frames;
mod freeze_frame;
#[cfg(test)]
mod legibility;
mod making;
#[cfg(test)]
mod outline_tests;
mod overview;
mod report;
mod save;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::sync::Arc;

pub use self::finding::{Finding, Step};
pub use self::frames::{Frame, Frames};
pub use self::freeze_frame::{FreezeFrame, FunctionBox};
pub use self::overview::{Change, ChangeKind, HotFunction, Overview, Phase, SampleCount};
pub use self::report::{Caption, ComparedFunction, ComparedVersion, Comparison, Progress, Report};
pub use self::save::Output;
pub(crate) use self::save::{ONLY_COMPARISONS, is_markdown};
use crate::analysis::{Profile, advice};
use crate::captions::Captions;
use crate::error::Result;
use crate::options::Options;
use crate::output::Render;
use crate::playback::{Plan, Playback};
use crate::raster::{Animation, BackgroundSpec, OpenBackground};
use crate::recording::versions::Versions;
use crate::recording::{self, Recording, Selection};
use crate::scene::{SceneSpec, Storyboard, Typeface};
use crate::settings::{Destination, Facts, Limits, Settings, unused_in_reading};

pub(crate) type Watcher<'a> = Box<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a>;

/// A recording that has been prepared with one set of options, for any number of outputs.
///
/// ```no_run
/// use flamereel::{Format, Options, Recording, Reel};
///
/// let recording = Recording::read(&["perf.data"])?;
/// let reel = Reel::new(&recording, &Options::default())?;
/// reel.save("profile.svg")?;
/// let mut gif = Vec::new();
/// reel.write_to(Format::Gif, &mut gif)?;
/// # Ok::<(), flamereel::Error>(())
/// ```
pub struct Reel<'a> {
    /// Kept only to resolve them again for each output's destination.
    options: Options,
    facts: Facts,
    /// Those that the profile and the captions were made with.
    pub(crate) settings: Settings,
    selection: Selection<'a>,
    profile: Profile,
    captions: Captions,
    typeface: Typeface,
    pub(crate) background: Arc<OpenBackground>,
    warnings: Vec<String>,
    watcher: Option<Watcher<'a>>,
}

/// 1. Applies the filters to one recording.
pub(crate) fn select<'a>(recording: &'a Recording, options: &Options) -> Result<Selection<'a>> {
    let mut selection = recording::select(recording, &options.samples)?;
    selection
        .warnings
        .extend(unused_in_reading(options, &[recording]));
    Ok(selection)
}

/// 1. Or joins the runs of a comparison, and applies the filters to all.
fn select_versions(recordings: &[&[&Recording]], options: &Options) -> Result<Selection<'static>> {
    let mut selection = Versions::select(recordings, &options.samples, options.compare.per)?;
    selection
        .warnings
        .extend(unused_in_reading(options, &recordings.concat()));
    Ok(selection)
}

impl<'a> Reel<'a> {
    /// A caller that makes many reels passes the `background` of the last, to save opening it again.
    pub(crate) fn prepare(
        mut selection: Selection<'a>,
        options: Options,
        destination: Destination,
        background: Option<Arc<OpenBackground>>,
    ) -> Result<Self> {
        // 2. The options become definite settings, given facts such as whether there are timestamps.
        let mut facts = Facts::of(&selection);
        let settings = Settings::resolve(&options, facts, destination, Limits::NONE);
        // Long calls are cut into pieces, idle ends are dropped, and a flame chart picks its threads.
        selection.reshape(settings.analysis.most_lanes)?;

        // 3. The samples become one call tree, and its findings: stages, incidents and their causes.
        // Meanwhile the background is decoded.
        let typeface = Typeface::for_picture(&settings.picture)?;
        let open = || -> Result<_> {
            let opened = background.map_or_else(
                || OpenBackground::new(&settings.picture, &typeface).map(Arc::new),
                Ok,
            )?;
            Ok((Vec::from_iter(opened.advice(&settings.picture)), opened))
        };
        let (profile, background) =
            rayon::join(|| Profile::new(&selection, &settings.analysis), open);
        let (profile, (about_hearth, background)) = (profile?, background?);
        // A portrait or a small photograph changes the canvas.
        facts.better_canvas = background.better_canvas(&settings.picture);
        let settings = Settings::resolve(&options, facts, destination, Limits::NONE);

        // 4. The findings are put into words.
        let captions = Captions::new(&settings, &selection, &profile)?;
        let advice = advice::about_recording(&settings, &selection, &profile);
        let warnings = [
            &selection.warnings,
            &profile.warnings,
            &background.warnings,
            &about_hearth,
            &captions.warnings,
            &advice,
        ];
        let warnings = warnings.into_iter().flatten().cloned().collect();
        Ok(Self {
            options,
            facts,
            settings,
            selection,
            profile,
            captions,
            typeface,
            background,
            warnings,
            watcher: None,
        })
    }
}

impl Render for Reel<'_> {
    fn animate(&self, settings: &Settings) -> Result<Animation<'_>> {
        let Self {
            selection,
            profile,
            captions,
            typeface,
            ..
        } = self;

        // 5. The recording is cut into windows, and each tick gets its place among them.
        let playback = Playback::new(settings, selection, profile, captions)?;
        let timing = playback.timing.clone();

        // 6. Each tick gets a scene of shapes and text. Meanwhile the background is scaled.
        let scenery = self.background.scenery(&settings.picture, playback.size)?;
        let spec = SceneSpec::new(
            settings,
            selection,
            profile,
            &captions.heading,
            &playback,
            scenery,
        )?;
        let background = BackgroundSpec::new(settings, &spec);
        let (storyboard, background) = rayon::join(
            || Storyboard::new(spec, typeface, selection, profile, playback),
            || self.background.scaled(&background),
        );

        // 7. The animation can now draw any tick: it writes the scene as SVG, for resvg to render.
        Ok(Animation::new(storyboard, timing, background?))
    }

    /// The size and timing that step 5 would give, without its work. Fitting compares many of these.
    fn plan(&self, settings: &Settings) -> Result<Plan> {
        Plan::new(settings, &self.selection, &self.captions)
    }
}
