//! Parses a symbol into a [`Description`]: the function's identity, label, and whose code it is.
//!
//! Profiles rarely say which language a frame is in, so [`describe`] tries each ecosystem's parser
//! in turn, the most distinctive syntax first. Each ecosystem has a file with its parser and with
//! tables of well-known names, which decide the [`Origin`]. `duty` spots start-up and shut-down.

mod activity;
mod binaries;
mod c;
mod cpp;
mod dotnet;
mod duty;
mod engines;
mod free_text;
mod go;
mod javascript;
mod jvm;
mod native;
mod python;
mod ruby;
mod rust;
mod scoped;
mod script;
mod table;
#[cfg(test)]
mod tests;
mod text;

pub use self::activity::{Activity, Waits};
pub use self::javascript::script_position;
pub use self::python::{
    built_in as python_built_in, is_template, process as python_process, waits as python_waits,
};
pub use self::table::Table;
pub use self::text::words_of;
use crate::recording::{FrameKind, is_unresolved};

/// A frame, as a reader found it.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    pub name: &'a str,
    pub kind: FrameKind,
    /// The path of its binary or library. Empty where the format does not say.
    pub module: &'a str,
}

/// Whose code a function is, from the least to the most worth naming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// Not a function: a thread, the root, or a marker such as `(idle)`.
    Heading,
    /// An address, or a library without symbols.
    Unresolved,
    /// It only passes a call on: trampolines, thread starts, iterator adapters, interpreter loops.
    Plumbing,
    Kernel,
    /// A virtual machine's own work: collecting garbage, compiling, loading modules.
    Runtime,
    /// The language's standard library, the system's libraries, and built-ins.
    Library,
    /// Someone else's package.
    Dependency,
    /// The user's own code: the default when nothing marks it as anyone else's.
    Program,
}

/// What a function's name says about when it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    Work,
    StartUp,
    ShutDown,
}

/// Where a function is defined, for formats that say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The function's own name, without the place. Empty if it has none.
    pub function: String,
    pub path: String,
    /// The line of the definition. The sampled line is not part of a function's identity.
    pub line: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Description {
    /// Equal for all frames of one function within a recording. Without a `place`, also across runs.
    pub identity: String,
    /// What a box and a caption say.
    pub label: String,
    pub origin: Origin,
    pub duty: Duty,
    /// What the runtime is doing, if the name alone says that.
    pub activity: Option<Activity>,
    pub waits: Waits,

    /// A closure, lambda or block. Captions prefer to name a function that is not anonymous.
    pub is_anonymous: bool,
    /// Where a program starts: `main`, or a script's top level.
    pub is_entry: bool,
    /// The crate, module or package, cut to what one project owns (`org.h2`). Empty if unknown.
    pub package: String,
    pub place: Option<Place>,
}

impl Description {
    fn new(identity: impl Into<String>, label: impl Into<String>, origin: Origin) -> Self {
        Self {
            identity: identity.into(),
            label: label.into(),
            origin,
            duty: Duty::Work,
            activity: None,
            waits: Waits::Asleep,

            is_anonymous: false,
            is_entry: false,
            package: String::new(),
            place: None,
        }
    }

    fn verbatim(name: &str, origin: Origin) -> Self {
        Self::new(name, name, origin)
    }
}

/// Pseudo-frames for processes, threads and states, which some formats write like functions.
static HEADINGS: Table = Table::new(
    "Process64~* Process32~* Thread~(* thread~(* (Non-Activities) Threads CPU_TIME UNMANAGED_CODE_TIME (idle)",
);

pub fn describe(symbol: Symbol<'_>) -> Description {
    let name = symbol.name.trim();
    if let Some(process) = python::process(name) {
        return Description::new("process", process, Origin::Heading);
    }

    let mut about = match symbol.kind {
        FrameKind::Thread => {
            return Description {
                activity: activity::of_thread(name),
                ..Description::verbatim(symbol.name, Origin::Heading)
            };
        }
        FrameKind::LostRoot | FrameKind::Idle => {
            return Description::verbatim(symbol.name, Origin::Heading);
        }
        FrameKind::Label => {
            return Description {
                is_entry: name == "main",
                ..Description::verbatim(symbol.name, Origin::Program)
            };
        }
        _ if is_heading(name) => return Description::verbatim(name, Origin::Heading),
        _ if name.starts_with("[perf-") => {
            return Description::verbatim("[JIT code]", Origin::Unresolved);
        }
        _ if name.is_empty() || (is_unresolved(name) && !name.contains(" /")) => {
            return Description::verbatim(name, Origin::Unresolved);
        }
        FrameKind::Kernel => c::describe_kernel(name),
        FrameKind::Native | FrameKind::Jit => describe_function(Symbol { name, ..symbol }),
    };
    if about.label.trim().is_empty() {
        about.label = name.to_owned();
    }
    if about.identity.is_empty() {
        about.identity = name.to_owned();
    }
    about.duty = duty::of(&about);
    about.waits = activity::waits(&about);
    about.activity = activity::of_function(&about);
    about
}

/// Corrects what one name alone could not show, given all those of a recording.
pub fn settle(descriptions: &mut [Description]) {
    javascript::mark_inner_helpers(descriptions);
    scoped::name_lone_closures(descriptions);
}

/// Tries each language's parser, starting with those whose syntax is hardest to mistake.
fn describe_function(symbol: Symbol<'_>) -> Description {
    let name = symbol.name;
    javascript::describe_engine_code(name)
        .or_else(|| python::describe(name))
        .or_else(|| ruby::describe(name))
        .or_else(|| script::describe_with_file(symbol))
        .or_else(|| javascript::describe(name))
        .or_else(|| dotnet::describe(name))
        .unwrap_or_else(|| native::describe(symbol))
}

fn is_heading(name: &str) -> bool {
    let is_java_thread = name.starts_with('[') && name.contains("tid=");
    let is_austin_process = name.strip_prefix('P').is_some_and(text::is_number);
    let is_austin_thread = name
        .strip_prefix('T')
        .and_then(text::without_line)
        .is_some_and(text::is_number);
    is_java_thread || is_austin_process || is_austin_thread || HEADINGS.has(name)
}
