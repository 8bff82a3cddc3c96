//! What the user asked for. `None` leaves a choice to the recording and the style.

mod beat;
mod choices;
mod compare;

mod validate;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use self::beat::{At, Beat};
pub use self::choices::{Colors, Hearth, Layout, Loop, Scale, Style, Target, Theme, Transition};
pub use self::compare::{CompareOptions, Version};
use crate::error::Result;
use crate::input::ReadOptions;
use crate::recording::{Recording, SampleOptions, Slicing};

/// Everything that shapes a render. Start from `Options::default()` and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// For [`Recording::read_with`]. A render itself uses these only for a [`Diff::Files`].
    pub read: ReadOptions,
    /// Which samples to use.
    pub samples: SampleOptions,
    /// What their frames stand for.
    pub frames: FrameOptions,
    /// How time is sliced.
    pub windows: WindowOptions,
    /// How the clip plays.
    pub motion: MotionOptions,
    /// How it looks.
    pub picture: PictureOptions,
    /// What the graph shows.
    pub view: ViewOptions,
    /// How versions are compared. Only [`Reel::compare`](crate::Reel::compare) uses these.
    pub compare: CompareOptions,
    /// The most bytes that an output may have.
    pub max_size: MaxSize,
    /// A site whose upload limits the output must meet.
    pub target: Option<Target>,
    /// The keys that a config set for outputs which have since been replaced. They get no warning
    /// for having no effect.
    pub(crate) for_other_outputs: Vec<&'static str>,
    /// The config file that these came from, which no output may replace.
    pub(crate) config_file: Option<PathBuf>,
    /// No one will read the finding or the alternative text, in a report or in a file.
    pub(crate) is_unreported: bool,
}

impl Options {
    /// The files besides the recording that a render reads.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        files.extend(self.picture.font.clone());
        files.extend(self.picture.logo.clone());
        files.extend_from_slice(&self.read.source_maps);
        if let Some(Background::File(path)) = &self.picture.background {
            files.push(path.clone());
        }
        match &self.view.diff {
            Some(Diff::Against(baseline)) => files.extend_from_slice(&baseline.files),
            Some(Diff::Files(paths)) => files.extend_from_slice(paths),
            Some(Diff::First | Diff::Previous) | None => {}
        }
        files
    }

    /// Turns a [`Diff::Files`] into the recording that those files hold.
    pub(crate) fn read_baseline(&mut self) -> Result<()> {
        if let Some(Diff::Files(paths)) = &self.view.diff {
            // A stated format is that of the main input. The baseline may have another.
            let read = ReadOptions {
                format: None,
                ..self.read.clone()
            };
            let baseline = Recording::read_with(paths, &read)?;
            self.view.diff = Some(Diff::Against(Arc::new(baseline)));
        }
        Ok(())
    }
}

/// What the frames of a stack stand for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameOptions {
    /// The user's own code is exactly the functions that match this pattern, which is read as in
    /// [`SampleOptions`]. By default it is told from modules, paths and packages.
    pub own: Option<String>,
    /// Draw no row for threads, so that their stacks merge.
    pub merge_threads: bool,
}

/// How time is sliced into windows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WindowOptions {
    /// How many windows.
    pub count: Option<usize>,
    /// How long each window is, instead of `count`.
    pub length: Option<Duration>,
    /// The standard deviation of the blur across windows, in windows. Zero is off.
    pub smooth: Option<f64>,
    /// Each window shows all samples up to its end.
    pub cumulative: bool,
    /// Leave idle time out.
    pub skip_idle: bool,
    /// What the graph's full width stands for.
    pub scale: Option<Scale>,
}

impl WindowOptions {
    pub(crate) fn slicing(&self) -> Option<Slicing> {
        let by_length = self
            .length
            .map(|length| Slicing::Nanos(length.as_nanos() as u64));
        by_length.or(self.count.map(Slicing::Count))
    }
}

/// How the clip plays.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MotionOptions {
    /// Frames between two windows.
    pub tween: Option<usize>,
    /// Frames a second.
    pub fps: Option<f64>,
    /// The length of one whole loop.
    pub duration: Option<Duration>,
    /// How one window becomes the next.
    pub transition: Option<Transition>,
    /// What happens at the end.
    pub looping: Option<Loop>,
    /// How much longer the last frame of a forward clip stays.
    pub hold: Option<Duration>,
}

/// How the clip looks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PictureOptions {
    /// The Yule log by default.
    pub style: Option<Style>,
    /// The colours around the graph.
    pub theme: Option<Theme>,
    /// Width and height in pixels.
    pub size: Option<(u32, u32)>,
    /// What is behind the graph.
    pub background: Option<Background>,
    /// Where the graph goes: left, top, width and height in pixels.
    pub area: Option<[u32; 4]>,
    /// The opening of the fireplace in a background picture. By default it is looked for.
    pub hearth: Option<Hearth>,
    /// A PNG or SVG file for the top right corner.
    pub logo: Option<PathBuf>,
    /// The contents of such a file, instead of `logo`.
    pub logo_bytes: Option<Arc<[u8]>>,
    /// The colours of the boxes.
    pub colors: Option<Colors>,
    /// Your own colours as red, green and blue, instead of `colors`. In the blog style phases take
    /// them in turn, the one that matters most first. A fire runs through them from base to tip.
    pub palette: Vec<[u8; 3]>,
    /// The colour of what captions point at and of what a search finds, as red, green and blue.
    pub accent: Option<[u8; 3]>,
    /// The heading. An empty one is left out.
    pub title: Option<String>,
    /// The text after the heading. An empty one is left out.
    pub subtitle: Option<String>,
    /// Whether boxes carry their function's name.
    pub labels: Option<bool>,
    /// A TrueType or OpenType file to use before the embedded font.
    pub font: Option<PathBuf>,
    /// The contents of such a file, instead of `font`.
    pub font_bytes: Option<Arc<[u8]>>,
    /// The size of labels in pixels.
    pub font_size: Option<f32>,
    /// Boxes narrower than this many pixels are left out.
    pub min_width: Option<f32>,
    /// Draw every frame under its full name, without tidying.
    pub raw: bool,
}

/// What the graph shows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewOptions {
    /// Merge stacks from their leaves.
    pub reverse: bool,
    /// Hang the graph from the top.
    pub inverted: bool,
    /// Put time on the x axis, and scroll.
    pub flamechart: bool,
    /// Colour boxes by how their share differs from a baseline.
    pub diff: Option<Diff>,
    /// Highlight frames that match this pattern, which is read as in [`SampleOptions`].
    pub search: Option<String>,
    /// Captions to show, each from its time in the recording.
    pub captions: Vec<(Duration, String)>,
    /// The time in the recording that a PNG shows, instead of all of it.
    pub at: Option<Duration>,
    /// Do not caption the largest changes.
    pub no_captions: bool,
    /// Keep the automatic captions that no beat takes the place of. A beat without words then drops its caption.
    pub keep_captions: bool,
    /// Whether a blog clip is only a tour of the path, or only plays time. By default the finding decides.
    pub tour: Option<bool>,
    /// Leave out the chart of load over time.
    pub no_timeline: bool,
    /// If there are any, they take the place of the automatic ones, which
    /// [`Reel::beats`](crate::Reel::beats) gives.
    pub beats: Vec<Beat>,
}

/// A size limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaxSize {
    /// 5 MB for a GIF whose dimensions and timing are the defaults, and no limit otherwise.
    #[default]
    Auto,
    /// No limit.
    Unlimited,
    /// At most this many bytes.
    Bytes(u64),
}

/// What is behind the graph.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Background {
    /// The built-in fireplace.
    Fireplace,
    /// Nothing.
    Transparent,
    /// Red, green, blue and alpha.
    Color([u8; 4]),
    /// A PNG, JPEG, WebP, SVG or (animated) GIF file, cropped to fill the canvas.
    File(PathBuf),
    /// The contents of such a file.
    Bytes(Arc<[u8]>),
}

/// The baseline of a differential graph.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Diff {
    /// The first window that has work in it.
    First,
    /// One window earlier.
    Previous,
    /// The whole of another recording.
    Against(Arc<Recording>),
    /// The recording in these files. The render reads it, as [`Options::read`] says.
    Files(Vec<PathBuf>),
}
