//! The Firefox Profiler's processed and Gecko formats, which samply and vernier write too.

mod schema;
mod sidecar;
mod stacks;

use serde::Deserialize;
use serde_json::value::RawValue;

use self::schema::{Lib, Profile, Table, Tables, Thread};
use self::sidecar::Sidecar;
use self::stacks::{Loaded, Reader};
use super::{Converted, Document, Number};
use crate::error::Result;
use crate::input::source::Source;
use crate::input::symbolize::Library;
use crate::input::{Context, ReadOptions, meanings};
use crate::recording::{Evidence, Meaning, MeasureName, ROOT, Recording, Sample, StackId, Time};

/// The profile, and its list of threads.
const WHOLE_BELOW: usize = 2;
const NANOS_A_MILLI: f64 = 1e6;
/// A child process can have started before its parent's profiler.
const TIME_OFFSET: f64 = (1_u64 << 50) as f64;
/// Firefox nests processes one deep.
const DEEPEST_PROCESS: usize = 4;
/// Until it is known whether any thread says how much CPU it used.
const SAMPLES: &str = "samples";

pub fn read(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    #[derive(Deserialize)]
    struct Wrapped<'a> {
        #[serde(borrow)]
        profile: Profile<'a>,
    }
    let document = Document::read(source, |opening| {
        WHOLE_BELOW + usize::from(opening.is_wrapped)
    })?;
    let options = context.options;
    let (sidecar, warning) = match Sidecar::beside(&source.name) {
        Ok(sidecar) => (sidecar, None),
        Err(warning) => (Sidecar::default(), Some(warning)),
    };
    let convert = |profile: Profile<'_>| convert(&profile, options, &sidecar);
    let mut recording = if document.opening.is_wrapped {
        document.convert(source, |wrapped: Wrapped<'_>| convert(wrapped.profile))?
    } else {
        document.convert(source, convert)?
    };
    recording.warnings.extend(warning);
    Ok(recording)
}

struct Importer<'a> {
    options: &'a ReadOptions,
    sidecar: &'a Sidecar,
    recording: Recording,

    /// When the outermost process started.
    start: f64,
    has_cpu_use: bool,
    libs: Vec<Loaded<'a>>,
}

fn convert(profile: &Profile<'_>, options: &ReadOptions, sidecar: &Sidecar) -> Converted {
    let mut importer = Importer {
        options,
        sidecar,
        recording: Recording::new(),
        start: profile.meta.start_time.0.unwrap_or(0.0),
        has_cpu_use: false,
        libs: Vec::new(),
    };
    importer.add_process(profile, 0)?;
    let Importer {
        mut recording,
        has_cpu_use,
        libs,
        ..
    } = importer;
    recording
        .warnings
        .extend(Library::warning(libs.iter().map(|loaded| &loaded.library)));
    let interval = profile
        .meta
        .interval
        .0
        .map(|millis| (millis * NANOS_A_MILLI) as u64);
    for event in recording
        .events
        .iter_mut()
        .filter(|event| event.name == SAMPLES)
    {
        let measure = if has_cpu_use {
            MeasureName::Cpu
        } else {
            MeasureName::Wall
        };
        event.meaning = Meaning::sampled(measure, interval).with_evidence(Evidence::COUNTED);
        if profile
            .meta
            .product
            .as_deref()
            .is_some_and(|name| name.contains("Vernier"))
            && let Some(interval) =
                vernier_interval(&event.samples).or(interval.filter(|&nanos| nanos > 0))
        {
            event.meaning.make_runs(interval);
        }
    }

    recording.marks_inlined = true;
    recording.rename_event(SAMPLES, if has_cpu_use { "cpu" } else { "wall" });
    Ok(recording)
}

/// What a JSON string holds, if it is one.
fn quoted(raw: &RawValue) -> Option<String> {
    raw.get()
        .starts_with('"')
        .then(|| serde_json::from_str(raw.get()).ok())?
}

/// vernier writes a run of equal samples as one weighted row, and always states an interval of 1 ms.
/// The real one is the median of each row's time until the next, divided by its weight.
fn vernier_interval(rows: &[Sample]) -> Option<u64> {
    let pairs = rows
        .windows(2)
        .filter(|pair| pair[0].thread == pair[1].thread);
    let interval =
        |pair: &[Sample]| (pair[1].time.saturating_sub(pair[0].time) as f64 / pair[0].value) as u64;
    let mut intervals: Vec<u64> = pairs.map(interval).collect();
    intervals.sort_unstable();
    intervals
        .get(intervals.len() / 2)
        .copied()
        .filter(|&nanos| nanos > 0)
}

fn load<'a>(libs: &[Lib], sidecar: &'a Sidecar) -> Vec<Loaded<'a>> {
    libs.iter().map(|lib| Loaded::new(lib, sidecar)).collect()
}

impl Importer<'_> {
    fn add_process(&mut self, profile: &Profile<'_>, depth: usize) -> Converted<()> {
        if depth > DEEPEST_PROCESS {
            return Err("its processes nest too deep".into());
        }
        let listed = profile
            .libs
            .map(|raw| quoted(raw).unwrap_or_else(|| raw.get().to_owned()));
        let libs = load(
            &serde_json::from_str::<Vec<Lib>>(listed.as_deref().unwrap_or("[]"))?,
            self.sidecar,
        );
        let shared = &profile.shared;
        let options = self.options;
        let idle_category = profile
            .meta
            .categories
            .iter()
            .position(|one| one.name == "Idle");

        let stacks_of = |tables: &Tables, libs: &[Loaded<'_>], recording: &mut Recording| {
            Reader {
                tables,
                shared,
                libs,
                options,
                idle_category,
            }
            .stacks(recording)
        };
        let shared_stacks = stacks_of(shared, &libs, &mut self.recording)?;
        let delay = profile
            .meta
            .start_time
            .0
            .map_or(0.0, |start| start - self.start);
        for raw in &profile.threads {
            if let Some(process) = quoted(raw) {
                self.add_process(&serde_json::from_str(&process)?, depth + 1)?;
                continue;
            }
            let thread: Thread = serde_json::from_str(raw.get())?;
            let tables: Tables = serde_json::from_str(raw.get())?;
            let own_libs = load(&thread.libs, self.sidecar);
            let its_libs = if own_libs.is_empty() {
                &libs
            } else {
                &own_libs
            };
            let own_stacks = stacks_of(&tables, its_libs, &mut self.recording)?;
            let stacks = if tables.stack_table.is_some() {
                &own_stacks
            } else {
                &shared_stacks
            };
            self.add_samples(&thread, stacks, delay)?;
            self.libs.extend(own_libs);
        }
        self.libs.extend(libs);
        let add_child =
            |raw: &&RawValue| self.add_process(&serde_json::from_str(raw.get())?, depth + 1);
        profile.processes.iter().try_for_each(add_child)
    }

    fn add_samples(&mut self, thread: &Thread, stacks: &[StackId], delay: f64) -> Converted<()> {
        let recording = &mut self.recording;
        // samply gave every main thread Firefox's name.
        let name = match thread.name.as_deref().unwrap_or_default() {
            name @ "GeckoMain" => thread.process_name.as_deref().unwrap_or(name),
            name => name,
        };
        let index = recording.thread(name, recording.threads.len() as i64 + 1);
        let table = &thread.samples;
        let (weights, cpu_use) = (table.column("weight"), table.column("threadCPUDelta"));
        self.has_cpu_use |= cpu_use.iter().any(|delta| delta.0.is_some());
        let name = table.weight_type.as_deref().unwrap_or(SAMPLES);
        let unit = name.trim_start_matches("tracing-");
        let event = recording.event(name, || meanings::of_unit(unit).with_time(Time::Instant));
        let rows = table.column("stack");
        for (row, (stack, millis)) in rows.iter().zip(times(table)).enumerate() {
            let stack = stack.index().map_or(Some(&ROOT), |stack| stacks.get(stack));
            let stack = *stack.ok_or("a sample has a stack that it lacks")?;
            let is_blocked = cpu_use.get(row) == Some(&Number(Some(0.0)));
            let sample = Sample {
                time: ((millis + delay) * NANOS_A_MILLI + TIME_OFFSET) as u64,
                value: weights
                    .get(row)
                    .and_then(|weight| weight.0)
                    .map_or(1.0, |weight| weight.max(0.0)),
                stack: if is_blocked {
                    recording.idle_in(stack)
                } else {
                    stack
                },
                thread: index,
            };
            recording.push(event, sample)?;
        }
        Ok(())
    }
}

fn times(samples: &Table) -> Vec<f64> {
    let mut now = 0.0;
    let deltas = samples.column("timeDeltas");
    let mut times: Vec<f64> = samples
        .column("time")
        .iter()
        .map(|time| time.0.unwrap_or(0.0))
        .collect();
    for delta in deltas.iter() {
        now += delta.0.unwrap_or(0.0);
        times.push(now);
    }
    times
}
