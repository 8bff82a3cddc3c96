//! flamereel's public library, as the studio's worker calls it. `page/protocol.ts` has the shapes of
//! the JSON.

mod cut;
mod host;
mod refusal;

use std::ops::ControlFlow;
use std::path::PathBuf;

use flamereel::{
    At, Background, Config, Finding, Format, FunctionBox, Message, Options, Overview, Phase,
    Recording, Reel, Version,
};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use self::refusal::Refusal;

/// The formats that need no other program.
const FORMATS: [Format; 5] = [
    Format::Gif,
    Format::Mp4,
    Format::Png,
    Format::Svg,
    Format::Html,
];

const TIMELINE_BARS: usize = 100;

/// Some bytes, and the facts about them as JSON.
#[wasm_bindgen(getter_with_clone)]
pub struct Answer {
    pub bytes: Vec<u8>,
    pub facts: String,
}

enum Recordings {
    One(Box<Recording>),
    /// The runs of each version.
    Compared(Vec<Vec<Recording>>),
}

/// The recordings of a cut, which are read once and drawn after each edit.
#[wasm_bindgen]
pub struct Studio(Recordings);

#[wasm_bindgen]
impl Studio {
    #[wasm_bindgen(constructor)]
    pub fn new(cut: &str) -> Result<Studio, Refusal> {
        let config = cut::to_config(cut)?;
        // A page has no files to open, so the source maps go in with the recording.
        let mut options = config.options.read.clone();
        let maps = std::mem::take(&mut options.source_maps);
        let read = |inputs: &[PathBuf]| {
            let files = inputs
                .iter()
                .chain(&maps)
                .flat_map(|input| host::files_of(input));
            Recording::from_readers(files, &options)
        };
        let runs = |inputs: &[PathBuf]| inputs.chunks(1).map(read).collect::<Result<Vec<_>, _>>();
        Ok(Self(if config.compare {
            let versions = config.compared_versions()?;
            let read = versions.iter().map(|version| runs(&version.runs));
            Recordings::Compared(read.collect::<Result<_, _>>()?)
        } else if config.demo && config.inputs.is_empty() {
            Recordings::One(Box::new(Recording::demo()?))
        } else {
            Recordings::One(Box::new(read(&config.inputs)?))
        }))
    }

    /// The whole recording's timeline, its events and its findings. `null` for a comparison.
    pub fn overview(&self, cut: &str) -> Result<String, Refusal> {
        let Recordings::One(recording) = &self.0 else {
            return Ok(Value::Null.to_string());
        };
        let mut options = Options::default();
        options.samples = cut::to_config(cut)?.options.samples;
        (options.samples.from, options.samples.to) = (None, None);
        let overview = recording.overview(&options)?;
        let phase = |phase: &Phase| json!({ "name": phase.function, "start": phase.during.start, "end": phase.during.end });
        let story = |(event, finding): &(String, Finding)| json!({ "event": event, "headline": finding.headline });
        let facts = json!({
            "headline": overview.finding.headline,
            "stories": Value::from_iter(overview.other_findings.iter().map(story)),
            "range": overview.range.as_ref().map(|range| [range.start, range.end]),
            "busy": load_of(&overview),
            "phases": Value::from_iter(overview.phases.iter().map(phase)),
            "event": overview.event,
            "events": Value::from_iter(overview.events.into_iter().map(|event| event.name)),
        });
        Ok(facts.to_string())
    }

    /// The pixels after `part` of one loop, with the boxes that can be clicked and the captions.
    pub fn freeze(&self, cut: &str, format: &str, part: f64) -> Result<Answer, Refusal> {
        let config = with_contents(cut)?;
        let (reel, options) = (self.reel(&config)?, &config.options);
        let is_taken = |format: &Format| options.target.is_none_or(|site| site.takes(*format));
        let formats: Vec<Format> = FORMATS.into_iter().filter(is_taken).collect();
        let asked: Format = format.parse()?;
        let format = match options.target {
            Some(site) if !site.takes(asked) => site.format(),
            _ => asked,
        };
        let frozen = reel.freeze_frame(format, part)?;
        let mut captions = Config::default();
        captions.options.view.beats = reel.shown_beats().to_vec();
        let function_box = |found: &FunctionBox| json!({ "name": found.function, "pattern": found.pattern, "area": found.area });
        let facts = json!({
            "format": format.to_string(),
            "formats": Value::from_iter(formats.iter().map(Format::to_string)),
            "width": frozen.frame.width,
            "height": frozen.frame.height,
            "at": match frozen.at {
                At::Time(time) => format!("{}s", time.as_secs_f64()),
                At::Before => "before".into(),
                _ => "end".into(),
            },
            "boxes": Value::from_iter(frozen.boxes.iter().map(function_box)),
            "beats": cut::of_config(&captions)?.get("beat").unwrap_or(&json!([])),
        });
        Ok(Answer {
            bytes: frozen.frame.rgba,
            facts: facts.to_string(),
        })
    }

    /// The file to download.
    pub fn render(&self, cut: &str, format: &str) -> Result<Answer, Refusal> {
        let reel = self.reel(&with_contents(cut)?)?.on_progress(|progress| {
            host::tell_progress(progress.done, progress.total);
            ControlFlow::Continue(())
        });
        let mut bytes = Vec::new();
        let report = reel.write_to(format.parse()?, &mut bytes)?;
        let facts = json!({
            "width": report.width,
            "height": report.height,
            "duration": report.duration,
            "altText": report.alt_text,
            "hearth": report.hearth,
            "reduced": report.reduced,
            "warnings": Value::from_iter(report.warnings.iter().map(|text| refusal::to_json(&Message::new(text)))),
        });
        Ok(Answer {
            bytes,
            facts: facts.to_string(),
        })
    }

    fn reel(&self, config: &Config) -> Result<Reel<'_>, flamereel::Error> {
        match &self.0 {
            Recordings::One(recording) => Reel::new(recording, &config.options),
            Recordings::Compared(runs) => {
                let versions = config.compared_versions()?.into_iter().zip(runs);
                let versions: Vec<Version<&Recording>> = versions
                    .map(|(version, runs)| version.with_runs(runs))
                    .collect();
                Reel::compare_versions(&versions, &config.options)
            }
        }
    }
}

/// With the contents of the dropped pictures and font in place of their names.
fn with_contents(cut: &str) -> Result<Config, Refusal> {
    let mut config = cut::to_config(cut)?;
    let picture = &mut config.options.picture;
    if let Some(Background::File(path)) = &picture.background {
        picture.background = Some(Background::Bytes(host::bytes_of(path)?));
    }
    if let Some(path) = picture.font.take() {
        picture.font_bytes = Some(host::bytes_of(&path)?);
    }
    if let Some(path) = picture.logo.take() {
        picture.logo_bytes = Some(host::bytes_of(&path)?);
    }
    Ok(config)
}

/// How much work each bar of the timeline has.
fn load_of(overview: &Overview) -> Vec<f64> {
    let mut bars = vec![0.0; TIMELINE_BARS];
    let range = overview.range.clone().unwrap_or_default();
    for (time, weight) in overview.busy_times.iter().zip(&overview.busy_weights) {
        let part = (time - range.start) / (range.end - range.start);
        bars[((part * TIMELINE_BARS as f64) as usize).min(TIMELINE_BARS - 1)] += weight;
    }
    bars
}
