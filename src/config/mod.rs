//! A render as a TOML file that people edit. `docs/config.md` is the format's specification.

mod beats;
mod job;
mod key;
mod keys;
mod paths;
mod stored;
mod values;

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

pub use self::job::Job;
pub use self::key::Key;
use self::paths::Home;
use crate::common::printable::printable;
use crate::error::{Error, Result};
use crate::limits;
use crate::options::Options;
use crate::output::staging::{Contents, Staging};

/// The newest format that is read, and the one that is written.
const VERSION: i64 = 1;
/// It also tells a file that was saved from one that was written by hand.
const PREAMBLE: &str = "\
# Render this with: flamereel --config THIS-FILE
# Any long option can be added under its own name. Paths count from this file's directory.
";

/// What to read, how to draw it and where to write it. It names files and options, and can never
/// run a command.
///
/// ```no_run
/// use flamereel::{Config, Recording, Reel};
///
/// let config = Config::read("post.toml")?;
/// let recording = Recording::read_with(&config.inputs, &config.options.read)?;
/// let reel = Reel::new(&recording, &config.options)?;
/// for output in &config.outputs {
///     reel.save(output)?;
/// }
/// # Ok::<(), flamereel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Config {
    /// The files of one recording, or with `compare` the one before and the one after.
    pub inputs: Vec<PathBuf>,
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
        let text = read_text(path)?;
        Self::parse(&text, &Home::of(path)).map_err(|Fault { at, problem }| {
            let line = 1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count();
            Error::Options(format!(
                "{}, line {line}: {}",
                path.display(),
                printable(&problem)
            ))
        })
    }

    fn parse(text: &str, home: &Home) -> Result<Self, Fault> {
        let table = DeTable::parse(text).map_err(|error| Fault {
            at: error.span().map_or(0, |span| span.start),
            problem: format!("this is not valid TOML ({})", error.message().trim()),
        })?;
        let entries = entries(table.get_ref());
        check_version(&entries)?;
        let mut config = Self::default();
        for (name, value) in entries {
            match name.get_ref().as_ref() {
                "version" => {}
                "beat" => config.options.view.beats = beats::load(value, home)?,
                wanted => {
                    let key = keys::find(wanted).map_err(|problem| Fault::at(name, problem))?;
                    let wrong = |problem: String| Fault::at(name, format!("`{wanted}`: {problem}"));
                    (key.access.load)(&mut config, value.get_ref(), home).map_err(wrong)?;
                    let checked = config.options.validate();
                    checked.map_err(|error| wrong(error.to_string()))?;
                    config
                        .options
                        .read_baseline()
                        .map_err(|error| wrong(error.to_string()))?;
                }
            }
        }
        if text.starts_with(PREAMBLE) {
            let saved = keys::saved().filter(|key| (key.access.is_set)(&config));
            config.options.replayed = saved.map(|key| key.name).collect();
        }
        Ok(config)
    }

    fn is_of_demo(&self) -> bool {
        self.demo && self.inputs.is_empty() && !self.compare
    }

    /// Takes over all that is set in `other`.
    pub fn override_with(&mut self, other: &Self) {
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
            self.options.replayed.retain(|&name| name != key.name);
        }
    }

    /// Writes a new file.
    ///
    /// # Errors
    /// As for [`replace`](Self::replace), and if a file with other content is at `path`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write(path.as_ref(), false)
    }

    /// Writes a file, in place of any that is at `path`.
    ///
    /// # Errors
    /// If writing fails, `path` is an input, or something has no file that could be named: a
    /// background, font or baseline in memory.
    pub fn replace(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write(path.as_ref(), true)
    }

    fn write(&self, path: &Path, may_replace: bool) -> Result<()> {
        let staging = Staging::new(path, Contents::File)?;
        if staging
            .protect(&[&self.inputs[..], &self.options.files()].concat())
            .is_err()
        {
            return Err(Error::Options(format!(
                "{} is an input; save the config under another name",
                path.display()
            )));
        }
        let text = self.to_text(&Home::of(path)).map_err(Error::Options)?;
        match read_text(path) {
            Ok(earlier) if earlier.lines().eq(text.lines()) => return Ok(()),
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
        staging.place_file(0)
    }

    fn to_text(&self, home: &Home) -> Result<String, String> {
        if self.options.picture.font_bytes.is_some() {
            return Err("a font in memory cannot be saved; give `font` a file".into());
        }
        let mut text = format!("{PREAMBLE}version = {VERSION}\n");
        for key in keys::saved() {
            let value = (key.access.store)(self, home)
                .map_err(|problem| format!("`{}`: {problem}", key.name))?;
            if let Some(value) = value {
                text += &format!("{} = {value}\n", key.name);
            }
        }
        Ok(text + &beats::store(&self.options.view.beats, home)?)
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

/// In UTF-8, or in the encoding that a byte order mark says.
fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let most = limits::CONFIG_BYTES;
    fs::File::open(path)
        .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
        .map_err(Error::reading(path))?;
    let name = path.display();
    if bytes.len() as u64 > most {
        return Err(Error::Limit(format!(
            "{name} passes a config file's limit of {most} bytes; is it a recording?"
        )));
    }
    let (text, _, has_faults) = encoding_rs::UTF_8.decode(&bytes);
    if has_faults {
        let before = text
            .split(char::REPLACEMENT_CHARACTER)
            .next()
            .unwrap_or_default();
        let line = 1 + before.matches('\n').count();
        return Err(Error::Options(format!(
            "{name}, line {line}: this is not UTF-8 text; save the config file as UTF-8"
        )));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
