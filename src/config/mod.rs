//! A render as a TOML file that people edit. `docs/config.md` is the format's specification.

mod beats;
mod job;
mod key;
mod keys;
mod message;
mod paths;
mod stored;
mod tables;
mod values;
mod versions;

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

pub use self::job::Job;
pub use self::key::Key;
pub use self::message::{Message, Part};
use self::paths::Home;
use crate::common::printable::printable;
use crate::common::text::whole_as_utf8;
use crate::error::{Error, Result};
use crate::limits;
use crate::options::{Options, Version};
use crate::output::staging::{Contents, Staging};
use crate::reel::Report;

/// The newest format that is read, and the one that is written.
const VERSION: i64 = 1;

const PREAMBLE: &str = "\
# Render this with: flamereel --config THIS-FILE
# Any long option can be added under its own name. Paths count from this file's directory.
";

/// What to read, how to draw it and where to write it. It names files and options, and can never
/// run a command.
///
/// ```no_run
/// for report in flamereel::Config::read("post.toml")?.render()? {
///     println!("{}: {}", report.output.display(), report.alt_text);
/// }
/// # Ok::<(), flamereel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Config {
    /// The files of one recording, or with `compare` one for each version.
    pub inputs: Vec<PathBuf>,
    /// For a comparison, in place of `inputs`: the runs before the change, each a file or a directory.
    pub before: Vec<PathBuf>,
    /// The runs after the change.
    pub after: Vec<PathBuf>,
    /// For a comparison, in place of all those: its versions, each with its runs, name and caption.
    pub versions: Vec<Version<PathBuf>>,
    /// The files to write.
    pub outputs: Vec<PathBuf>,
    /// Whether it is for [`Reel::compare`](crate::Reel::compare).
    pub compare: bool,
    /// Whether to render [`Recording::demo`](crate::Recording::demo) if there are no `inputs`.
    pub demo: bool,
    /// With the beats.
    pub options: Options,
    /// For the command: print the results as JSON.
    pub json: bool,
    /// For the command: exit with 3 if a comparison finds more work, by over this fraction.
    pub fail_above: Option<f64>,
    /// For the command: print no progress, summary or warnings.
    pub quiet: bool,
}

/// What is wrong, and at which byte of the text.
struct Fault {
    at: usize,
    problem: String,
}

impl Fault {
    fn at<T>(place: &Spanned<T>, problem: impl Into<String>) -> Self {
        Self {
            at: place.span().start,
            problem: problem.into(),
        }
    }
}

type Entry<'a, 'i> = (&'a Spanned<DeString<'i>>, &'a Spanned<DeValue<'i>>);

/// In the order of the file, so that the first fault is the one that is reported.
fn entries<'a, 'i>(table: &'a DeTable<'i>) -> Vec<Entry<'a, 'i>> {
    let mut entries: Vec<Entry<'a, 'i>> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

impl Config {
    /// Reads a file, and the recording that its `diff` names, if any. Relative paths in it count
    /// from its directory.
    ///
    /// # Errors
    /// If it cannot be read, has an unknown key or a wrong value, or is of a newer version. The
    /// message gives the line.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut config = Self::from_bytes(&read_bytes(path)?, path)?;
        config.options.config_file = std::path::absolute(path).ok();
        Ok(config)
    }

    /// As [`read`](Self::read), if the file at `path` held `bytes`.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_bytes(bytes: &[u8], path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = decode(bytes, path)?;
        Self::parse(&text, &Home::of(path)).map_err(|Fault { at, problem }| {
            let line = line_at(text.as_bytes(), at);
            Error::Options(format!(
                "{}, line {line}: {}",
                path.display(),
                printable(&problem)
            ))
        })
    }

    /// The text that [`save`](Self::save) would write to `path`.
    ///
    /// # Errors
    /// If something has no file that could be named: a background, font or baseline in memory.
    pub fn to_toml(&self, path: impl AsRef<Path>) -> Result<String> {
        self.to_text(&Home::of(path.as_ref()))
            .map_err(Error::Options)
    }

    /// Renders it as the command does: reads the inputs, and writes every output. A [`Job`] does the
    /// same with progress. It can run `ffmpeg` and `perf script`.
    ///
    /// # Errors
    /// As for [`Job::new`] and [`Job::run`].
    pub fn render(&self) -> Result<Vec<Report>> {
        Job::new(self.clone())?.run()
    }

    fn parse(text: &str, home: &Home) -> Result<Self, Fault> {
        let table = DeTable::parse(text).map_err(|error| explain_syntax(text, &error))?;
        let entries = entries(table.get_ref());
        check_version(&entries)?;
        let mut config = Self::default();
        for &(name, value) in &entries {
            match name.get_ref().as_ref() {
                "version" => {}
                "beat" => config.options.view.beats = beats::load(value, home)?,
                "versions" => config.versions = versions::load(value, home)?,
                wanted => {
                    let key = keys::find(wanted).map_err(|problem| Fault::at(name, problem))?;
                    let wrong = |problem: String| Fault::at(name, format!("`{wanted}`: {problem}"));
                    (key.access.load)(&mut config, value.get_ref(), home).map_err(wrong)?;
                    let checked = config.options.validate();
                    checked.map_err(|error| wrong(error.to_string()))?;
                }
            }
        }
        // Last, since `lines` and `no-inline` say how to read it.
        if let Some((name, _)) = entries.iter().find(|(name, _)| name.get_ref() == "diff") {
            let read = config.options.read_baseline();
            read.map_err(|error| Fault::at(name, format!("`diff`: {error}")))?;
        }
        let compare = &config.options.compare;
        config.compare |=
            compare.layout.is_some() || compare.per.is_some() || !compare.all_names().is_empty();
        config.compare |=
            !config.before.is_empty() || !config.after.is_empty() || !config.versions.is_empty();
        Ok(config)
    }

    fn is_of_demo(&self) -> bool {
        self.demo && self.inputs.is_empty() && !self.compare
    }

    /// Takes over all that is set in `other`.
    pub fn override_with(&mut self, other: &Self) {
        // These options were chosen for other outputs, so it is no mistake if the new ones ignore some.
        if !self.outputs.is_empty() && !other.outputs.is_empty() && self.outputs != other.outputs {
            let set = keys::saved().filter(|key| (key.access.is_set)(self));
            self.options.for_other_outputs = set.map(|key| key.name).collect();
        }
        if !other.recordings().is_empty() {
            (self.inputs, self.before, self.after) = Default::default();
            self.versions.clone_from(&other.versions);
        }
        let (ours, theirs) = (&mut self.options, &other.options);

        // Each of these gives way to its alternative too.
        if theirs.windows.count.is_some() || theirs.windows.length.is_some() {
            (ours.windows.count, ours.windows.length) = (None, None);
        }
        if theirs.picture.font.is_some() || theirs.picture.font_bytes.is_some() {
            ours.picture.font = None;
            ours.picture
                .font_bytes
                .clone_from(&theirs.picture.font_bytes);
        }
        if theirs.view.no_captions || !theirs.view.beats.is_empty() {
            ours.view.beats.clone_from(&theirs.view.beats);
        }
        for key in keys::saved().filter(|key| (key.access.is_set)(other)) {
            (key.access.copy)(self, other);
            self.options
                .for_other_outputs
                .retain(|&name| name != key.name);
        }
    }

    /// Writes a new file.
    ///
    /// # Errors
    /// As for [`replace`](Self::replace), and if a file with other content is at `path`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.stage(path.as_ref(), false)?
            .map_or(Ok(()), |staging| staging.place_file(0))
    }

    /// Writes a file, in place of any that is at `path`.
    ///
    /// # Errors
    /// If writing fails, `path` is an input, or something has no file that could be named: a
    /// background, font or baseline in memory.
    pub fn replace(&self, path: impl AsRef<Path>) -> Result<()> {
        self.stage(path.as_ref(), true)?
            .map_or(Ok(()), |staging| staging.place_file(0))
    }

    /// Writes the file as a draft beside `path`. `None` if the same text is there already.
    fn stage(&self, path: &Path, may_replace: bool) -> Result<Option<Staging>> {
        let staging = Staging::new(path, Contents::File)?;
        if staging
            .protect(&[self.recordings(), self.options.files()].concat())
            .is_err()
        {
            return Err(Error::Options(format!(
                "{} is an input; save the config under another name",
                path.display()
            )));
        }
        let text = self.to_toml(path)?;
        match read_bytes(path).and_then(|bytes| decode(&bytes, path)) {
            Ok(earlier) if earlier.lines().eq(text.lines()) => return Ok(None),
            Ok(earlier) if earlier.is_empty() => {}
            Err(Error::Read { source, .. }) if source.kind() == ErrorKind::NotFound => {}
            _ if may_replace => {}
            _ => {
                return Err(Error::Options(format!(
                    "{} holds other content, which saving would lose; \
                     choose another name, or give --force",
                    path.display()
                )));
            }
        }
        fs::write(staging.draft(0), text).map_err(Error::writing(path))?;
        Ok(Some(staging))
    }

    fn to_text(&self, home: &Home) -> Result<String, String> {
        if self.options.picture.font_bytes.is_some() {
            return Err("a font in memory cannot be saved; give `font` a file".into());
        }
        if self.options.picture.logo_bytes.is_some() {
            return Err("a logo in memory cannot be saved; give `logo` a file".into());
        }
        let mut text = format!("{PREAMBLE}version = {VERSION}\n");
        for key in keys::saved() {
            let value = (key.access.store)(self, home)
                .map_err(|problem| format!("`{}`: {problem}", key.name))?;
            if let Some(value) = value {
                text += &format!("{} = {value}\n", key.name);
            }
        }
        Ok(text
            + &versions::store(&self.versions, home)?
            + &beats::store(&self.options.view.beats, home)?)
    }
}

/// Before anything else, since a newer format may have any key.
fn check_version(entries: &[Entry<'_, '_>]) -> Result<(), Fault> {
    let Some((name, value)) = entries.iter().find(|(name, _)| name.get_ref() == "version") else {
        return Err(Fault {
            at: 0,
            problem: format!("a config file starts with `version = {VERSION}`"),
        });
    };
    let quoted = || value.get_ref().as_str()?.parse().ok();
    match stored::integer(value.get_ref()).or_else(quoted) {
        Some(VERSION) => Ok(()),
        Some(newer) if newer > VERSION => Err(Fault::at(
            name,
            format!("version {newer} is newer than this flamereel's {VERSION}; upgrade flamereel"),
        )),
        _ => Err(Fault::at(name, format!("write `version = {VERSION}`"))),
    }
}

/// No more than it takes to see that the file is too long.
fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)
        .and_then(|file| file.take(limits::CONFIG_BYTES + 1).read_to_end(&mut bytes))
        .map_err(Error::reading(path))?;
    Ok(bytes)
}

/// From UTF-8, or from the encoding that a byte order mark says.
fn decode(bytes: &[u8], path: &Path) -> Result<String> {
    let most = limits::CONFIG_BYTES;
    let name = path.display();
    if bytes.len() as u64 > most {
        return Err(Error::Limit(format!(
            "{name} passes a config file's limit of {most} bytes; is it a recording?"
        )));
    }
    let text = String::from_utf8(whole_as_utf8(bytes)).map_err(|error| {
        let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
        Error::Options(format!(
            "{name}, line {line}: this is not UTF-8 text; save the config file as UTF-8"
        ))
    })?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The number of the line that holds the byte at this index.
fn line_at(text: &[u8], at: usize) -> usize {
    1 + text.iter().take(at).filter(|&&byte| byte == b'\n').count()
}

/// The parser's message, or the fix for what word processors and Windows paths do to TOML.
fn explain_syntax(text: &str, error: &toml::de::Error) -> Fault {
    let at = error.span().map_or(0, |span| span.start);
    let line = text
        .lines()
        .nth(line_at(text.as_bytes(), at) - 1)
        .unwrap_or_default();
    let in_quotes = line
        .split('"')
        .skip(1)
        .step_by(2)
        .find(|text| text.contains('\\'));
    let problem = if let Some(quoted) = in_quotes {
        paths::backslash_advice(quoted)
    } else if line.contains(['“', '”', '„', '‘', '’']) {
        "it has curly quotes; type straight ones: \" or '".into()
    } else {
        error.message().trim().into()
    };
    Fault {
        at,
        problem: format!("this is not valid TOML ({problem})"),
    }
}
