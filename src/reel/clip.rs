//! The work that is done once for a recording and its options, whatever the outputs and their sizes.

use std::sync::Arc;

use super::{advice, wording};
use crate::analysis::{Order, Profile, ProfileSpec};
use crate::error::{Error, Result};
use crate::options::validate;
use crate::options::{Background, Diff, Options, Style};
use crate::raster::Setting;
use crate::recording::{Clock, Recording, SampleOptions, Selection, compile_regex};
use crate::scene::typeface::Typeface;
use crate::scene::{Caption, Inks};

pub struct Clip<'a> {
    pub options: &'a Options,
    pub style: Style,
    pub selection: Selection<'a>,
    /// How many samples the recording had for this clip.
    pub samples: f64,
    /// The selection holds pieces of spans, which are not samples.
    pub is_split: bool,
    pub profile: Profile,
    pub typeface: Typeface,
    pub background: Background,
    pub setting: Arc<Setting>,
    /// In the order of time.
    pub captions: Vec<Caption>,
    pub warnings: Vec<String>,
}

impl<'a> Clip<'a> {
    pub fn new(recording: &'a Recording, options: &'a Options) -> Result<Self> {
        Self::prepare(recording, options, false, None)
    }

    /// For a terminal, whose clips follow each other closely and share one `setting`.
    pub fn in_cells(
        recording: &'a Recording,
        options: &'a Options,
        setting: Option<Arc<Setting>>,
    ) -> Result<Self> {
        Self::prepare(recording, options, true, setting)
    }

    fn prepare(
        recording: &'a Recording,
        options: &'a Options,
        in_cells: bool,
        setting: Option<Arc<Setting>>,
    ) -> Result<Self> {
        validate(options)?;
        let Options { picture, view, .. } = options;
        let style = picture.style.unwrap_or(Style::Fire);
        let mut selection = Selection::new(recording, &options.samples)?;
        let mut warnings = std::mem::take(&mut selection.warnings);
        if view.flamechart {
            if matches!(recording.clock, Clock::Profiles(_)) {
                return Err(Error::Input("a flame chart needs the order of samples, which folded stacks lack; leave out --flamechart".into()));
            }
            let note = |name| {
                format!(
                    "a flame chart shows one thread: this is the busiest, '{name}'; choose another with --thread"
                )
            };
            warnings.extend(selection.keep_busiest_thread().map(note));
        }
        let samples = selection.count();
        let is_split = selection.split_spans();
        selection.trim_idle_ends();
        let typeface = Typeface::new(picture.font.as_deref(), in_cells)?;
        let background = picture.background.clone().unwrap_or_else(|| match style {
            Style::Fire => Background::Fireplace,
            Style::Blog => Background::Color(Inks::new(picture.theme, None).ground.opaque()),
        });
        let open_setting = || {
            setting.map_or_else(
                || Setting::open(&background, &typeface, &mut warnings).map(Arc::new),
                Ok,
            )
        };
        let (profile, setting) = rayon::join(|| profile(&selection, options, style), open_setting);
        let (profile, setting) = (profile?, setting?);
        let captions = wording::captions(&selection, &profile, options, &mut warnings);
        let mut clip = Self {
            options,
            style,
            selection,
            samples,
            is_split,
            profile,
            typeface,
            background,
            setting,
            captions,
            warnings,
        };
        clip.warnings.extend(advice::about_recording(&clip));
        Ok(clip)
    }
}

fn profile(selection: &Selection<'_>, options: &Options, style: Style) -> Result<Profile> {
    let Options { picture, view, .. } = options;
    let baseline = match &view.diff {
        Some(Diff::Against(other)) => {
            // The same event if it has it, and all of its time.
            let shared = Some(selection.event.name.clone())
                .filter(|name| other.events.iter().any(|event| event.name == *name));
            let samples = SampleOptions {
                from: None,
                to: None,
                event: shared.or(options.samples.event.clone()),
                ..options.samples.clone()
            };
            Some(
                Selection::new(other, &samples)
                    .map_err(|error| Error::NoSamples(format!("the --diff recording: {error}")))?,
            )
        }
        _ => None,
    };
    let search = compile_regex("--search", view.search.as_deref())?;
    let spec = ProfileSpec {
        raw: picture.raw,
        reverse: view.reverse,
        order: if style == Style::Fire {
            Order::HeavyInTheMiddle
        } else {
            Order::Alphabetical
        },
        // A cumulative graph never shows the shares that a caption would state.
        find_changes: !view.no_captions && !options.windows.cumulative,
        search: search.as_ref(),
        baseline: baseline.as_ref(),
    };
    Profile::new(selection, &spec)
}
