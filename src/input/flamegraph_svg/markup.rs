//! Finds the boxes in the XML: each is a `<title>` followed by a `<rect>` in the same group.
//!
//! quick-xml neither reads a DTD nor expands the entities that one declares, so a file cannot make
//! this load another or grow in memory.

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::tooltip::Tooltip;

/// A flamegraph's elements nest five deep, however deep its stacks are.
const MOST_NESTING: usize = 64;
const CHILD_OF_ROOT: usize = 2;
/// flamegraph.pl writes its boxes in no order, so any of the callers could be in the lost part.
const CUT_OFF: &str = "this SVG is cut off, and the boxes that remain do not form whole stacks; \
    copy it again";

pub struct FlameBox {
    pub tooltip: Tooltip,
    /// In samples, pixels or percent: the same for every box of a file.
    pub left: f64,
    pub width: f64,
    pub top: f64,
}

#[derive(Default)]
pub struct Drawing {
    pub boxes: Vec<FlameBox>,
    /// How many rectangles have a tooltip of another form.
    pub uncounted: usize,
}

#[derive(Default)]
struct Parser {
    drawing: Drawing,
    depth: usize,
    is_in_title: bool,
    /// The text of the title that waits for its rectangle.
    title: Option<String>,
}

impl Drawing {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        // Old versions of flamegraph.pl did not escape the `&` in C++ names.
        reader.config_mut().allow_dangling_amp = true;
        let mut parser = Parser::default();
        loop {
            match reader.read_event() {
                Ok(Event::Start(start)) => parser.open(&start)?,
                Ok(Event::End(_)) if parser.depth <= 1 => return Ok(parser.drawing),
                Ok(Event::End(end)) => parser.close(end.name().0),
                Ok(Event::Text(text)) => parser.add_text(&text.xml10_content()),
                Ok(Event::GeneralRef(reference)) => parser.add_text(&resolved(&reference)),
                Ok(Event::Eof) => return Err(CUT_OFF.into()),
                Ok(_) => {}
                Err(_) if reader.buffer_position() >= text.len() as u64 && !is_closed(text) => {
                    return Err(CUT_OFF.into());
                }
                Err(error) => {
                    return Err(format!(
                        "this SVG is not valid XML ({error}); \
                         give the file as its tool wrote it, or the recording behind it"
                    ));
                }
            }
        }
    }
}

fn is_closed(text: &str) -> bool {
    text.trim_end().ends_with("</svg>")
}

/// The text for `&lt;` or `&#60;`. An entity that the file itself declares stays as it is written.
fn resolved(reference: &BytesRef<'_>) -> String {
    if let Ok(Some(character)) = reference.resolve_char_ref() {
        return character.into();
    }
    let name = reference.xml10_content();
    resolve_xml_entity(&name).map_or_else(|| format!("&{name};"), str::to_owned)
}

impl Parser {
    fn open(&mut self, start: &BytesStart<'_>) -> Result<(), String> {
        self.depth += 1;
        if self.depth > MOST_NESTING {
            return Err(format!(
                "this SVG's elements nest deeper than the limit of {MOST_NESTING}, \
                 so it is not a flamegraph; give the recording that it was drawn from"
            ));
        }
        match start.name().0 {
            // The title of the root element is that of the whole picture.
            "title" if self.depth > CHILD_OF_ROOT => {
                self.is_in_title = true;
                self.title = Some(String::new());
            }
            "rect" => self.add_rectangle(start)?,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, name: &str) {
        self.depth -= 1;
        if name != "title" {
            self.title = None;
        }
        self.is_in_title = false;
    }

    fn add_text(&mut self, text: &str) {
        if let Some(title) = self.title.as_mut().filter(|_| self.is_in_title) {
            title.push_str(text);
        }
    }

    fn add_rectangle(&mut self, rectangle: &BytesStart<'_>) -> Result<(), String> {
        let Some(title) = self.title.take() else {
            return Ok(());
        };
        let Some(tooltip) = Tooltip::parse(&title) else {
            self.drawing.uncounted += 1;
            return Ok(());
        };
        let number = |name: &str| {
            let text = attribute(rectangle, name)?;
            let number: f64 = text.trim_end_matches('%').parse().ok()?;
            number.is_finite().then_some(number)
        };
        // inferno also gives the position in samples, which is not rounded.
        let exact = number("fg:x").zip(number("fg:w"));
        let extent = exact.or_else(|| number("x").zip(number("width")));
        let Some(((left, width), top)) = extent.zip(number("y")) else {
            return Err("a box of this SVG lacks its x, y or width; \
                        give the file as its tool wrote it"
                .into());
        };
        self.drawing.boxes.push(FlameBox {
            tooltip,
            left,
            width,
            top,
        });
        Ok(())
    }
}

fn attribute(start: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = start.try_get_attribute(name).ok()??;
    let value = found.normalized_value(XmlVersion::Implicit1_0).ok()?;
    Some(value.into_owned())
}
