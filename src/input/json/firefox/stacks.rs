//! Turns a stack table into the recording's stacks.

use super::schema::{Lib, Tables};
use super::sidecar::{Names, Sidecar};
use crate::input::ReadOptions;
use crate::input::json::Converted;
use crate::input::symbolize::{Library, Located, Offset};
use crate::recording::{FrameId, FrameKind, ROOT, Recording, StackId};

pub struct Loaded<'a> {
    pub library: Library,
    saved_names: Option<Names<'a>>,
    /// In a Gecko profile.
    addresses: std::ops::Range<u64>,
}

impl<'a> Loaded<'a> {
    pub fn new(lib: &Lib, sidecar: &'a Sidecar) -> Self {
        let path = lib.path.as_ref().or(lib.name.as_ref());
        let id = lib.code_id.as_ref().or(lib.breakpad_id.as_ref());
        let [path, id] = [path, id].map(|text| text.map_or("", String::as_str));
        let [start, end] = [lib.start, lib.end].map(|address| address.index().unwrap_or(0) as u64);
        Self {
            library: Library::new(path, id),
            saved_names: sidecar.names_in(lib),
            addresses: start..end,
        }
    }

    fn frames_at(
        &self,
        offset: u64,
        options: &ReadOptions,
        recording: &mut Recording,
    ) -> Vec<FrameId> {
        match self.saved_names.and_then(|names| names.at(offset)) {
            Some(name) => named(name, FrameKind::Native, self.library.path(), recording),
            None => self
                .library
                .frames_at(Offset::InImage(offset), options, recording),
        }
    }
}

pub struct Reader<'a> {
    pub tables: &'a Tables,
    pub shared: &'a Tables,
    pub libs: &'a [Loaded<'a>],
    pub options: &'a ReadOptions,
    /// The category of frames in which a thread does nothing.
    pub idle_category: Option<usize>,
}

impl Reader<'_> {
    /// For each row of the stack table.
    pub fn stacks(&self, recording: &mut Recording) -> Converted<Vec<StackId>> {
        let Some(table) = &self.tables.stack_table else {
            return Ok(Vec::new());
        };
        let frames = self.frames(recording);
        let (prefixes, offsets) = (table.column("prefix"), table.column("prefixOffset"));
        let categories = self.tables.frame_table.column("category");
        let mut stacks: Vec<(StackId, usize)> = Vec::new();
        let mut sampled = Vec::new();
        for (row, frame) in table.column("frame").iter().enumerate() {
            let prefix = match offsets.get(row).and_then(|offset| offset.index()) {
                Some(0) => None,
                Some(offset) => Some(row.wrapping_sub(offset)),
                None => prefixes.get(row).and_then(|prefix| prefix.index()),
            };
            let caller = prefix.map_or(Some(&(ROOT, 0)), |prefix| stacks.get(prefix));
            let (mut stack, mut depth) = *caller.ok_or("a stack comes before its prefix")?;
            let its = frame.index().and_then(|frame| frames.get(frame));
            for &frame in its.ok_or("a stack has a frame that it lacks")? {
                stack = recording.callee(stack, depth, frame)?;
                depth += 1;
            }
            stacks.push((stack, depth));
            let category = frame
                .index()
                .and_then(|frame| categories.get(frame)?.index());
            let is_idle = category.is_some() && category == self.idle_category;
            sampled.push(if is_idle {
                recording.idle_in(stack)
            } else {
                stack
            });
        }
        Ok(sampled)
    }

    fn text(&self, index: Option<usize>) -> &str {
        let strings = self
            .tables
            .string_array
            .as_ref()
            .or(self.shared.string_array.as_ref());
        let text = strings
            .zip(index)
            .and_then(|(strings, index)| strings.get(index));
        text.map_or("", String::as_str)
    }

    /// For each row of the frame table, the outermost first.
    fn frames(&self, recording: &mut Recording) -> Vec<Vec<FrameId>> {
        let table = &self.tables.frame_table;
        let locations = table.column("location");
        if locations.is_empty() {
            let rows = 0..table.column("func").len();
            return rows.map(|row| self.processed(row, recording)).collect();
        }
        let texts = locations.iter().map(|location| self.text(location.index()));
        texts.map(|text| self.gecko(text, recording)).collect()
    }

    fn gecko(&self, location: &str, recording: &mut Recording) -> Vec<FrameId> {
        let location = without_source_index(location);
        let address = location
            .strip_prefix("0x")
            .and_then(|hex| u64::from_str_radix(hex, 16).ok());
        let inside = address.and_then(|address| {
            let loaded = self
                .libs
                .iter()
                .find(|lib| lib.addresses.contains(&address))?;
            Some((loaded, address - loaded.addresses.start))
        });
        match inside {
            Some((library, offset)) => library.frames_at(offset, self.options, recording),
            None if location.ends_with(')') && location.contains("://") => {
                named(location, FrameKind::Jit, "", recording)
            }
            None => named(location, FrameKind::Native, "", recording),
        }
    }

    fn processed(&self, row: usize, recording: &mut Recording) -> Vec<FrameId> {
        let Tables {
            frame_table,
            func_table,
            resource_table,
            ..
        } = self.tables;
        let of_function = |column: &str| func_table.cell(column, frame_table.cell("func", row)?);
        let name = self.text(of_function("name"));
        let lib = of_function("resource").and_then(|resource| resource_table.cell("lib", resource));
        let library = lib
            .or(frame_table.cell("lib", row))
            .and_then(|lib| self.libs.get(lib));

        if let Some((library, offset)) = library.zip(frame_table.cell("address", row))
            && name.starts_with("0x")
        {
            return library.frames_at(offset as u64, self.options, recording);
        }
        let by_source = || self.shared.sources.cell("filename", of_function("source")?);
        let file = self.text(of_function("fileName").or_else(by_source));
        let running = frame_table.cell("line", row);
        if of_function("isJS") != Some(1) {
            let located = Located {
                function: name.to_owned(),
                line: running
                    .filter(|_| !file.is_empty())
                    .map(|line| (file.to_owned(), line as u32)),
            };
            let module = library.map_or("", |loaded| loaded.library.path());
            return named(
                &located.name(self.options),
                FrameKind::Native,
                module,
                recording,
            );
        }
        let line = running
            .filter(|_| self.options.lines)
            .or(of_function("lineNumber"));
        let name = match file {
            "" => name.to_owned(),
            "<cfunc>" => format!("{name} [c function] - (unknown)"),
            _ => format!("{name} ({file}:{})", line.unwrap_or(0)),
        };
        named(&name, FrameKind::Jit, "", recording)
    }
}

/// Newer versions of Gecko write a script's index after its location: `f (app.js:1:2)[0]`.
fn without_source_index(location: &str) -> &str {
    let split = location
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once('['));
    match split {
        Some((rest, index)) if rest.ends_with(')') && index.parse::<u32>().is_ok() => rest,
        _ => location,
    }
}

fn named(name: &str, kind: FrameKind, module: &str, recording: &mut Recording) -> Vec<FrameId> {
    match name {
        "(root)" => Vec::new(),
        "" => vec![recording.frames.intern("(anonymous)", kind)],
        _ => vec![recording.frames.intern_in(name, kind, module)],
    }
}
