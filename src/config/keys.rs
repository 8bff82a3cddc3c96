//! Every key of a config file, and the field that it sets.

use toml::Value;
use toml::de::DeValue;

use super::Config;
use super::paths::Home;
use super::stored::{Setting, Stored};
use crate::options::values::{self, Coloring, Parsed};

/// A key this similar to an unknown one is suggested in its place.
const LEAST_SIMILARITY: f64 = 0.8;

pub struct Key {
    pub name: &'static str,
    pub load: fn(&mut Config, &DeValue<'_>, &Home) -> Parsed<()>,
    /// `None` if it is not set.
    pub store: fn(&Config, &Home) -> Parsed<Option<Value>>,
    pub is_set: fn(&Config) -> bool,
    /// Copies it from the second.
    pub take: fn(&mut Config, &Config),
}

macro_rules! key {
    ($name:literal, $($field:ident).+) => {
        Key {
            name: $name,
            load: |config, value, home| config.$($field).+.load(value, home),
            store: |config, home| config.$($field).+.store(home),
            is_set: |config| config.$($field).+.is_set(),
            take: |config, other| config.$($field).+.clone_from(&other.$($field).+),
        }
    };
}

/// Another way to write a key, which is never saved.
const fn alias(
    name: &'static str,
    load: fn(&mut Config, &DeValue<'_>, &Home) -> Parsed<()>,
) -> Key {
    Key {
        name,
        load,
        store: |_, _| Ok(None),
        is_set: |_| false,
        take: |_, _| {},
    }
}

/// A name, or a list of colours.
const COLORS: Key = Key {
    name: "colors",
    load: |config, value, home| {
        let mut parts: Vec<String> = Vec::new();
        parts.load(value, home)?;
        let picture = &mut config.options.picture;
        (picture.colors, picture.palette) = values::coloring(&parts.join(","))?.split();
        Ok(())
    },
    store: |config, home| {
        let picture = &config.options.picture;
        Coloring::join(picture.colors, &picture.palette)
            .map(|coloring| coloring.to_string())
            .store(home)
    },
    is_set: |config| {
        let picture = &config.options.picture;
        picture.colors.is_some() || !picture.palette.is_empty()
    },
    take: |config, other| {
        let (ours, theirs) = (&mut config.options.picture, &other.options.picture);
        ours.colors = theirs.colors;
        ours.palette.clone_from(&theirs.palette);
    },
};

/// In the order in which they are saved.
pub const KEYS: &[Key] = &[
    key!("compare", compare),
    key!("inputs", inputs),
    key!("outputs", outputs),
    alias("output", |config, value, home| {
        config.outputs.load(value, home)
    }),
    key!("style", options.picture.style),
    key!("max-size", options.max_size),
    key!("for", options.target),
    key!("layout", options.compare.layout),
    key!("per", options.compare.per),
    key!("names", options.compare.names),
    key!("input-format", options.read.format),
    key!("lines", options.read.lines),
    key!("no-inline", options.read.no_inline),
    key!("from", options.samples.from),
    key!("to", options.samples.to),
    key!("event", options.samples.event),
    key!("thread", options.samples.thread),
    key!("focus", options.samples.focus),
    key!("exclude", options.samples.exclude),
    key!("weight", options.samples.weight),
    key!("root", options.samples.root),
    key!("hide", options.samples.hide),
    key!("rename", options.samples.rename),
    key!("own", options.frames.own),
    key!("merge-threads", options.frames.merge_threads),
    key!("windows", options.windows.count),
    key!("window", options.windows.length),
    key!("smooth", options.windows.smooth),
    key!("cumulative", options.windows.cumulative),
    key!("skip-idle", options.windows.skip_idle),
    key!("scale", options.windows.scale),
    key!("tween", options.motion.tween),
    key!("fps", options.motion.fps),
    key!("duration", options.motion.duration),
    key!("transition", options.motion.transition),
    key!("loop", options.motion.looping),
    key!("hold", options.motion.hold),
    key!("theme", options.picture.theme),
    key!("size", options.picture.size),
    key!("background", options.picture.background),
    key!("area", options.picture.area),
    COLORS,
    key!("accent", options.picture.accent),
    key!("title", options.picture.title),
    key!("subtitle", options.picture.subtitle),
    key!("labels", options.picture.labels),
    alias("no-labels", |config, value, home| {
        config.options.picture.labels = Some(!bool::from_toml(value, home)?);
        Ok(())
    }),
    key!("font", options.picture.font),
    key!("font-size", options.picture.font_size),
    key!("min-width", options.picture.min_width),
    key!("raw", options.picture.raw),
    key!("reverse", options.view.reverse),
    key!("inverted", options.view.inverted),
    key!("flamechart", options.view.flamechart),
    key!("diff", options.view.diff),
    key!("search", options.view.search),
    key!("caption", options.view.captions),
    key!("at", options.view.at),
    key!("no-captions", options.view.no_captions),
    key!("json", json),
    key!("quiet", quiet),
];

pub fn find(name: &str) -> Parsed<&'static Key> {
    let known = KEYS.iter().find(|key| key.name == name);
    let names = KEYS.iter().map(|key| key.name).chain(["beat"]);
    known.ok_or_else(|| unknown(name, names, "`flamereel --help` lists the options"))
}

pub fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a str>, help: &str) -> String {
    let likeness = known.map(|known| (strsim::jaro(name, known), known));
    match likeness.max_by(|(a, _), (b, _)| a.total_cmp(b)) {
        Some((LEAST_SIMILARITY.., nearest)) => {
            format!("unknown key `{name}`; did you mean `{nearest}`?")
        }
        _ => format!("unknown key `{name}`; {help}"),
    }
}
