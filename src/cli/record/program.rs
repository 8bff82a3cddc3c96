//! What kind of program is to be recorded.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::Object;

use crate::cli::args::RecordArgs;
use flamereel::Error;

/// Linux reads no more of a script's first line.
const LONGEST_SHEBANG: u64 = 256;
const JVM_LAUNCHERS: [&str; 9] = [
    "java", "kotlin", "scala", "sbt", "mvn", "mvnw", "gradle", "gradlew", "clojure",
];
/// These run the work in further Node processes.
const NODE_LAUNCHERS: [&str; 4] = ["npm", "npx", "yarn", "pnpm"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runtime {
    Native,
    Go,
    Node,
    NodeLauncher,
    Jvm,
    Python,
}

pub struct Program {
    /// For messages.
    pub name: String,
    pub runtime: Runtime,
    /// What to run, starting with the interpreter if it is a Node or Python script.
    /// Empty for a running process.
    pub words: Vec<OsString>,
}

impl Program {
    pub fn find(args: &RecordArgs) -> Result<Self, Error> {
        let Some((first, arguments)) = args.command.split_first() else {
            let pid = args.pid.unwrap_or(0);
            let path = std::fs::read_link(format!("/proc/{pid}/exe")).unwrap_or_default();
            return Ok(Self {
                name: format!("process {pid}"),
                runtime: runtime_named(path.as_os_str()).unwrap_or_else(|| compiled(&path)),
                words: Vec::new(),
            });
        };
        let name = format!("'{}'", first.display());
        let path = which::which(first).map_err(|_| {
            Error::Program(format!(
                "{name} cannot be run; check that the command exists and is executable"
            ))
        })?;
        let mut words = args.command.clone();
        let runtime = runtime_named(first).or_else(|| {
            let interpreter = interpreter_of(&path)?;
            let runtime = runtime_named(interpreter.first()?)?;
            words = [&interpreter, &[path.clone().into()][..], arguments].concat();
            Some(runtime)
        });
        Ok(Self {
            name,
            runtime: runtime.unwrap_or_else(|| compiled(&path)),
            words,
        })
    }

    /// The command, with `flags` for its interpreter.
    pub fn words_with(&self, flags: impl IntoIterator<Item: Into<OsString>>) -> Vec<OsString> {
        let mut words = self.words.iter().cloned();
        let interpreter = words.next();
        let flags = flags.into_iter().map(Into::into);
        interpreter.into_iter().chain(flags).chain(words).collect()
    }

    /// Whether this Python can tell perf the names of its functions.
    pub fn has_perf_trampolines(&self) -> bool {
        const QUESTION: &str = "import sys; sys.activate_stack_trampoline('perf')";
        let answer = |python| Command::new(python).args(["-c", QUESTION]).output().ok();
        (self.words.first().and_then(answer)).is_some_and(|output| output.status.success())
    }
}

fn runtime_named(program: &OsStr) -> Option<Runtime> {
    // The stem of python3.12 is python3, and that of node.exe is node.
    let stem = Path::new(program).file_stem()?.to_str()?;
    let name = stem.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    match name {
        "node" | "nodejs" => Some(Runtime::Node),
        "python" | "pythonw" => Some(Runtime::Python),
        "go" => Some(Runtime::Go),
        _ if NODE_LAUNCHERS.contains(&name) => Some(Runtime::NodeLauncher),
        _ if JVM_LAUNCHERS.contains(&name) => Some(Runtime::Jvm),
        _ => None,
    }
}

/// The words of a script's `#!` line, without `env` and its flags.
fn interpreter_of(script: &Path) -> Option<Vec<OsString>> {
    let mut head = Vec::new();
    let mut start = File::open(script).ok()?.take(LONGEST_SHEBANG);
    start.read_to_end(&mut head).ok()?;
    let head = String::from_utf8_lossy(head.strip_prefix(b"#!")?);
    let words = head.lines().next()?.split_whitespace();
    let words = words.skip_while(|word| word.ends_with("/env") || word.starts_with('-'));
    Some(words.map(OsString::from).collect())
}

fn compiled(path: &Path) -> Runtime {
    let is_go = || {
        let data = object::ReadCache::new(File::open(path).ok()?);
        let file = object::File::parse(&data).ok()?;
        Some(file.section_by_name(".go.buildinfo").is_some())
    };
    match is_go() {
        Some(true) => Runtime::Go,
        _ => Runtime::Native,
    }
}

pub fn installed(program: &str) -> Option<PathBuf> {
    which::which(program).ok()
}
