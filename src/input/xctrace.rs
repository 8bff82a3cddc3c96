//! The XML of `xctrace export`: rows of elements, each written once with an `id` and later as a `ref`.

use std::io::BufReader;

use foldhash::HashMap;
use memchr::memmem;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Context;
use super::source::Source;
use super::symbolize::Located;
use crate::error::Result;
use crate::input::ReadOptions;
use crate::input::perf_stack::unresolved_name;
use crate::recording::{
    FrameId, FrameKind, Meaning, MeasureName, ROOT, Recording, Sample, StackId,
};

const ROOT_ELEMENT: &[u8] = b"<trace-query-result";
/// No export nests nearly as deep.
const MOST_NESTING: usize = 64;

pub fn detect(head: &[u8]) -> bool {
    const EXAMINED_BYTES: usize = 4096;
    memmem::find(&head[..head.len().min(EXAMINED_BYTES)], ROOT_ELEMENT).is_some()
}

/// What an element means to those that hold it.
#[derive(Clone)]
enum Value {
    Time(u64),
    Weight(u64),
    Thread(u32),
    IsRunning(bool),
    Binary(String),
    Path(String),
    Source(String, u32),
    Frame(FrameId),
    Stack(StackId),
}

#[derive(Default)]
struct Element {
    name: String,
    id: Option<u64>,
    /// Its `name`, `path`, `line` or `fmt`: whichever of them is used of its kind.
    attribute: String,
    text: String,
    children: Vec<Value>,
}

struct Builder<'a> {
    options: &'a ReadOptions,
    recording: Recording,
    known: HashMap<u64, Value>,
    open: Vec<Element>,
}

fn attribute(start: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = start.try_get_attribute(name).ok()??;
    Some(
        found
            .normalized_value(XmlVersion::Implicit1_0)
            .ok()?
            .into_owned(),
    )
}

impl Builder<'_> {
    fn open(&mut self, start: &BytesStart<'_>) {
        let name = start.name().0;
        let number = |name: &str| attribute(start, name)?.parse::<u64>().ok();
        if let Some(earlier) = number("ref") {
            self.give(self.known.get(&earlier).cloned());
            return self.open.push(Element::default());
        }
        let wanted = match name {
            "frame" => "name",
            "binary" => "path",
            "source" => "line",
            _ => "fmt",
        };
        self.open.push(Element {
            name: name.to_owned(),
            id: number("id"),
            attribute: attribute(start, wanted).unwrap_or_default(),
            ..Element::default()
        });
    }

    fn give(&mut self, value: Option<Value>) {
        if let Some(parent) = self.open.last_mut() {
            parent.children.extend(value);
        }
    }

    fn close(&mut self) -> Result<()> {
        let Some(element) = self.open.pop() else {
            return Ok(());
        };
        let value = self.value_of(&element)?;
        self.known.extend(element.id.zip(value.clone()));
        self.give(value);
        Ok(())
    }

    fn value_of(&mut self, element: &Element) -> Result<Option<Value>> {
        let number = || element.text.trim().parse().ok();
        let children = &element.children;
        Ok(match element.name.as_str() {
            "sample-time" => number().map(Value::Time),
            "weight" => number().map(Value::Weight),
            "thread-state" => Some(Value::IsRunning(element.attribute == "Running")),
            "thread" => Some(Value::Thread(self.thread(element))),
            "binary" => Some(Value::Binary(element.attribute.clone())),
            "path" => Some(Value::Path(element.text.clone())),
            "source" => match (children.first(), element.attribute.parse()) {
                (Some(Value::Path(path)), Ok(line)) => Some(Value::Source(path.clone(), line)),
                _ => None,
            },
            "frame" => Some(Value::Frame(self.frame(element))),
            "backtrace" | "tagged-backtrace" => Some(Value::Stack(self.stack(children)?)),
            "row" => {
                self.row(children)?;
                None
            }
            _ => None,
        })
    }

    /// Its text is `main  0x8480c1 (app, pid: 49374)`.
    fn thread(&mut self, element: &Element) -> u32 {
        let (name, _) = element.attribute.split_once(" 0x").unwrap_or_default();
        self.recording
            .thread(name.trim(), element.id.unwrap_or(0) as i64)
    }

    fn frame(&mut self, element: &Element) -> FrameId {
        let mut module = "";
        let mut located = Located::bare(element.attribute.clone());
        for child in &element.children {
            match child {
                Value::Binary(path) => module = path,
                Value::Source(path, line) => located.line = Some((path.clone(), *line)),
                _ => {}
            }
        }
        if located.function.is_empty() || located.function.starts_with("0x") {
            located.function = unresolved_name(module);
        }
        let name = located.name(self.options);
        self.recording
            .frames
            .intern_in(&name, FrameKind::Native, module)
    }

    fn stack(&mut self, leaf_first: &[Value]) -> Result<StackId> {
        let mut frames = Vec::new();
        for child in leaf_first.iter().rev() {
            match *child {
                Value::Frame(frame) => frames.push(frame),
                Value::Stack(whole) => return Ok(whole),
                _ => {}
            }
        }
        self.recording.stack(&frames)
    }

    fn row(&mut self, cells: &[Value]) -> Result<()> {
        let recording = &mut self.recording;
        let (mut time, mut thread, mut weight) = (None, None, None);
        let (mut stack, mut is_running) = (ROOT, true);
        for cell in cells {
            match *cell {
                Value::Time(nanos) => time = Some(nanos),
                Value::Weight(nanos) => weight = Some(nanos),
                Value::Thread(index) => thread = Some(index),
                Value::IsRunning(is) => is_running = is,
                Value::Stack(id) => stack = id,
                _ => {}
            }
        }
        let Some(time) = time else {
            return Ok(());
        };
        let sample = Sample {
            time,
            value: 1.0,
            stack: if is_running {
                stack
            } else {
                recording.idle_in(stack)
            },
            thread: thread.unwrap_or_else(|| recording.thread("", 0)),
        };
        let event = recording.event("cpu", || Meaning::sampled(MeasureName::Cpu, weight));
        recording.push(event, sample)
    }
}

pub fn read(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    let mut builder = Builder {
        options: context.options,
        recording: Recording::new(),
        known: HashMap::default(),
        open: Vec::new(),
    };
    // A title or a prompt above the document may hold anything.
    let preamble = memmem::find(source.head(), ROOT_ELEMENT).unwrap_or(0);
    source.skip_head(preamble);
    let mut reader = Reader::from_reader(BufReader::new(&mut *source));
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let is_whole = loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(start)) if builder.open.len() < MOST_NESTING => builder.open(&start),
            Ok(Event::End(_)) if builder.open.len() == 1 => break true,
            Ok(Event::End(_)) => builder.close()?,
            Ok(Event::Text(text)) => {
                if let Some(leaf) = builder.open.last_mut().filter(|one| one.id.is_some()) {
                    leaf.text += &text.xml10_content();
                }
            }
            Ok(Event::Start(_) | Event::Eof) | Err(_) => break false,
            Ok(_) => {}
        }
    };
    let mut recording = builder.recording;
    if !is_whole {
        recording.warn(source.cut_off_warning());
    }
    Ok(recording)
}
