//! The one table of options: each one's name, field and help, for config files and for flags.

use super::Config;
use super::key::{Access, Key};
use super::stored::{Field, Stored, unicode};
use super::values::{self, Coloring, Parsed};

macro_rules! field {
    ($($field:ident).+) => {
        Access {
            load: |config, value, home| config.$($field).+.load(value, home),
            store: |config, home| config.$($field).+.store(home),
            is_set: |config| config.$($field).+.is_set(),
            copy: |config, other| config.$($field).+.clone_from(&other.$($field).+),
            put_flag: |config, flag| config.$($field).+.put_flag(flag),
            is_list: || Config::default().$($field).+.is_list(),
            choices: || Config::default().$($field).+.choices(),
        }
    };
}

const fn key(
    group: &'static str,
    name: &'static str,
    value: &'static str,
    access: Access,
    help: &'static str,
) -> Key {
    Key {
        name,
        group,
        value,
        help,
        access,
    }
}

/// `colors` is a name or a list of colours, which are two fields.
const COLORS: Access = Access {
    load: |config, value, home| {
        let mut parts: Vec<String> = Vec::new();
        parts.load(value, home)?;
        set_colors(config, &parts.join(","))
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
    copy: |config, other| {
        let (ours, theirs) = (&mut config.options.picture, &other.options.picture);
        ours.colors = theirs.colors;
        ours.palette.clone_from(&theirs.palette);
    },
    put_flag: |config, flag| set_colors(config, unicode(flag)?),
    is_list: || false,
    choices: Vec::new,
};

/// `fail-above` is written as a percentage, and kept as a fraction.
const FAIL_ABOVE: Access = Access {
    load: |config, value, home| set_fail_above(config, &String::from_toml(value, home)?),
    store: |config, home| config.fail_above.map(values::percentage_text).store(home),
    put_flag: |config, flag| set_fail_above(config, unicode(flag)?),
    ..field!(fail_above)
};

/// `names` is one field for two versions, and another for more.
const NAMES: Access = Access {
    load: |config, value, home| {
        let mut names: Vec<String> = Vec::new();
        names.load(value, home)?;
        set_names(config, names)
    },
    store: |config, home| config.options.compare.all_names().to_vec().store(home),
    is_set: |config| !config.options.compare.all_names().is_empty(),
    copy: |config, other| {
        config
            .options
            .compare
            .set_names(other.options.compare.all_names().to_vec())
    },
    put_flag: |config, flag| set_names(config, vec![unicode(flag)?.into()]),
    is_list: || false,
    choices: Vec::new,
};

/// One text is a list with commas.
fn set_names(config: &mut Config, mut names: Vec<String>) -> Parsed<()> {
    if let [only] = &names[..] {
        names = only.split(',').map(|name| name.trim().into()).collect();
    }
    if names.len() < 2 {
        return Err("write two names or more, with commas between them, such as v1.4,v1.5".into());
    }
    config.options.compare.set_names(names);
    Ok(())
}

fn set_fail_above(config: &mut Config, text: &str) -> Parsed<()> {
    config.fail_above = Some(values::percentage(text)?);
    Ok(())
}

fn set_colors(config: &mut Config, text: &str) -> Parsed<()> {
    let picture = &mut config.options.picture;
    (picture.colors, picture.palette) = values::coloring(text)?.split();
    Ok(())
}

/// The keys that say what to read and where to write. The command has arguments of its own for them.
const FILES: &[Key] = &[
    key("", "compare", "", field!(compare), ""),
    key("", "demo", "", field!(demo), ""),
    key("", "inputs", "FILE", field!(inputs), ""),
    key("", "before", "FILE", field!(before), ""),
    key("", "after", "FILE", field!(after), ""),
    key("", "outputs", "FILE", field!(outputs), ""),
];

/// Other ways to write a key, which are read and never saved.
const ALIASES: &[Key] = &[
    key("", "output", "FILE", field!(outputs), ""),
    key(
        "",
        "no-labels",
        "",
        Access {
            load: |config, value, home| {
                config.options.picture.labels = Some(!bool::from_toml(value, home)?);
                Ok(())
            },
            ..field!(options.picture.labels)
        },
        "",
    ),
];

/// In the order in which they are saved.
// Formatted, each row would take seven lines.
#[rustfmt::skip]
pub(super) const OPTIONS: &[Key] = &[
    key("Picture", "style", "STYLE", field!(options.picture.style),
        "A Yule log (the default), a captioned graph, or a plain graph on logs"),
    key("Limits", "max-size", "SIZE", field!(options.max_size),
        "Fit within SIZE, such as 5MB, 300kB or none\n\n\
         A GIF with default dimensions and timing is fitted to 5MB unless you say otherwise."),
    key("Limits", "for", "TARGET", field!(options.target),
        "Meet a site's upload limits"),
    key("Comparison", "layout", "LAYOUT", field!(options.compare.layout),
        "morph turns each graph into the next; side plays all at once [default: morph]"),
    key("Comparison", "per", "PER", field!(options.compare.per),
        "Compare totals, which suits a job, or work per second, which suits a service [default: total]"),
    key("Comparison", "names", "A,B,…", NAMES,
        "What the picture calls each version [default: before,after, or start,step 1,step 2 and so on]"),
    key("Comparison", "image-url", "URL", field!(options.compare.image_url),
        "The picture's address in the Markdown [default: the path of an output]"),
    key("Comparison", "fail-above", "PERCENT", FAIL_ABOVE,
        "Write the outputs, and then exit with 3 if the verdict is `more` and the change is above this, such as 10%"),
    key("Input", "input-format", "NAME", field!(options.read.format),
        "Read the input as this format [default: detected from its content]"),
    key("Input", "lines", "", field!(options.read.lines),
        "Draw a box for each source line"),
    key("Input", "no-inline", "", field!(options.read.no_inline),
        "Leave out functions that were inlined into others"),
    key("Input", "source-map", "FILE|DIR", field!(options.read.source_maps),
        "Take JavaScript's original names from this source map, or from those in this directory; may repeat \
         [default: the maps beside the scripts and the recording]"),
    key("Samples", "from", "T", field!(options.samples.from),
        "Start this long after the first sample: 1.5, 1.5s, 500ms, 2m or 1:30"),
    key("Samples", "to", "T", field!(options.samples.to),
        "End just before this time"),
    key("Samples", "event", "NAME", field!(options.samples.event),
        "Use the samples of this event; `flamereel info` lists the events [default: CPU time]"),
    key("Samples", "thread", "REGEX", field!(options.samples.thread),
        "Keep only the threads whose name matches"),
    key("Samples", "focus", "REGEX", field!(options.samples.focus),
        "Keep only the samples that have a matching frame; any name that flamereel prints works as a REGEX"),
    key("Samples", "exclude", "REGEX", field!(options.samples.exclude),
        "Drop the samples that have a matching frame"),
    key("Samples", "weight", "WEIGHT", field!(options.samples.weight),
        "period, the default, weighs each sample by its period, bytes or duration; count weighs all alike"),
    key("Frames", "root", "REGEX", field!(options.samples.root),
        "Start the graph at this function, and keep only its samples"),
    key("Frames", "hide", "REGEX", field!(options.samples.hide),
        "Take matching frames out of their stacks, and keep their samples; may repeat"),
    key("Frames", "rename", "REGEX=TEXT", field!(options.samples.rename),
        "Replace text in every name, with $1 for a group; may repeat"),
        key("Frames", "group", "BY", field!(options.samples.group),
        "Draw a box for each file or each package, in place of each function"),
    key("Functions", "own", "REGEX", field!(options.frames.own),
        "Which functions are your own code; captions and folded rows name these before any library's \
         [default: guessed from modules, paths and packages]"),
    key("Functions", "merge-threads", "", field!(options.frames.merge_threads),
        "Draw no row for threads, so that their stacks merge"),
    key("Windows", "windows", "N", field!(options.windows.count),
        "Slice the recording into N time windows [default: chosen from the number of samples]"),
    key("Windows", "window", "T", field!(options.windows.length),
        "Slice the recording into windows of this length"),
    key("Windows", "smooth", "X", field!(options.windows.smooth),
        "Average each window with about X neighbours on each side; 0 is off \
         [default: only a window with few samples is averaged]"),
    key("Windows", "cumulative", "", field!(options.windows.cumulative),
        "In each window, show all samples up to its end"),
    key("Windows", "skip-idle", "", field!(options.windows.skip_idle),
        "Leave out the time in which the program was idle"),
    key("Windows", "scale", "SCALE", field!(options.windows.scale),
        "With load, the graph narrows when the program is less busy; with share, it always fills the width \
         [default: load for fire, share for blog]"),
    key("Motion", "tween", "N", field!(options.motion.tween),
        "How many frames to draw between two windows"),
    key("Motion", "fps", "N", field!(options.motion.fps),
        "Frames a second [default: 20]"),
    key("Motion", "duration", "T", field!(options.motion.duration),
        "The length of one whole loop"),
    key("Motion", "transition", "TRANSITION", field!(options.motion.transition),
        "How one window becomes the next [default: morph]"),
    key("Motion", "loop", "LOOP", field!(options.motion.looping),
        "At the end, play backwards, start again or stop [default: palindrome for fire, forward for blog]"),
    key("Motion", "hold", "T", field!(options.motion.hold),
        "Show the last frame this much longer, unless the clip is a palindrome \
         [default: for blog, long enough to read it]"),
    key("Picture", "theme", "THEME", field!(options.picture.theme),
        "The colours of the background and the text [default: dark]"),
    key("Picture", "size", "WxH", field!(options.picture.size),
        "The picture's size in pixels [default: 960x540]"),
    key("Picture", "background", "FILE|COLOUR", field!(options.picture.background),
        "A PNG, JPEG, WebP, GIF or SVG file, a CSS colour, fireplace or transparent"),
    key("Picture", "area", "X,Y,W,H", field!(options.picture.area),
        "Where the graph goes, in pixels; over a --background picture, the whole figure"),
    key("Picture", "hearth", "X,Y,W,H|none", field!(options.picture.hearth),
        "The fireplace's opening in the --background picture, in its own pixels or with % [default: looked for]"),
    key("Picture", "logo", "FILE", field!(options.picture.logo),
        "A PNG or SVG file for the top right corner"),
    key("Picture", "colors", "NAME|LIST", COLORS,
        "The colours of the boxes: a list such as '#268bd2,#2aa198', or a name \
         [default: fire for fire, phases for blog]\n\n\
         The names are phases, fire, hot, mem, io, java, js, python, rust, colorblind, red, orange, yellow, \
         green, aqua, blue and purple."),
    key("Picture", "accent", "COLOUR", field!(options.picture.accent),
        "The colour of what captions point at, and of what --search finds"),
    key("Picture", "title", "TEXT", field!(options.picture.title),
        "The heading; \"\" for none"),
    key("Picture", "subtitle", "TEXT", field!(options.picture.subtitle),
        "The text after the heading; \"\" for none"),
    key("Picture", "labels", "", field!(options.picture.labels),
        "Write each function's name on its box; --no-labels does not [default: on, except for fire]"),
    key("Picture", "font", "FILE", field!(options.picture.font),
        "A TrueType or OpenType font for all text"),
    key("Picture", "font-size", "PX", field!(options.picture.font_size),
        "The size of the names on the boxes"),
    key("Picture", "min-width", "PX", field!(options.picture.min_width),
        "Leave out boxes that are narrower than this"),
    key("Picture", "raw", "", field!(options.picture.raw),
        "Give every frame its own row and its full name"),
    key("Views", "reverse", "", field!(options.view.reverse),
        "Merge stacks from their leaves, to show the hot functions with their callers above them"),
    key("Views", "inverted", "", field!(options.view.inverted),
        "Hang the graph from the top"),
    key("Views", "flamechart", "", field!(options.view.flamechart),
        "Put time on the x axis, and scroll through it"),
    key("Views", "diff", "first|previous|FILE", field!(options.view.diff),
        "Colour a box red if its share grew and blue if it shrank, since the first window, the previous one \
         or another recording"),
    key("Views", "search", "REGEX", field!(options.view.search),
        "Highlight matching frames, and show their share"),
    key("Views", "caption", "T=TEXT", field!(options.view.captions),
        "Show TEXT from time T of the recording; may repeat"),
    key("Views", "at", "T", field!(options.view.at),
        "In a .png, show this moment instead of the whole recording"),
    key("Views", "no-captions", "", field!(options.view.no_captions),
        "Leave out the automatic captions"),
    key("Views", "keep-captions", "", field!(options.view.keep_captions),
        "Keep the automatic captions beside a config file's beats"),
    key("Views", "tour", "", field!(options.view.tour),
        "Only walk down the path to the cost; --no-tour only plays time \
         [default: a tour, after the time in which something happens]"),
    key("Views", "no-timeline", "", field!(options.view.no_timeline),
        "Leave out the chart of load over time"),
    key("Reporting", "json", "", field!(json),
        "Print the results as JSON, one object a line"),
    key("Reporting", "quiet", "", field!(quiet),
        "Print no progress, summary or warnings"),
];

/// Every key that is saved, in that order.
pub(super) fn saved() -> impl Iterator<Item = &'static Key> {
    FILES.iter().chain(OPTIONS)
}

pub(super) fn find(name: &str) -> Parsed<&'static Key> {
    let all = || saved().chain(ALIASES);
    let names = all().map(|key| key.name).chain(["beat", "versions"]);
    all()
        .find(|key| key.name == name)
        .ok_or_else(|| unknown(name, names, "`flamereel --help` lists the options"))
}

pub(super) fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a str>, help: &str) -> String {
    /// A known key is suggested if its Jaro similarity to the unknown one is at least this.
    const LEAST_SIMILARITY: f64 = 0.8;
    let likeness = known.map(|known| (strsim::jaro(name, known), known));
    match likeness.max_by(|(a, _), (b, _)| a.total_cmp(b)) {
        Some((LEAST_SIMILARITY.., nearest)) => {
            format!("unknown key `{name}`; did you mean `{nearest}`?")
        }
        _ => format!("unknown key `{name}`; {help}"),
    }
}
