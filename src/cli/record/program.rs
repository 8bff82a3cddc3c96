//! What kind of program is to be recorded.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::Object;

use flamereel::Error;

use super::session::Request;
use super::{processes, wrapper};

/// Linux reads no more of a script's first line.
const LONGEST_SHEBANG: u64 = 256;
/// The JDK's tools that are written in Java. They pass `-JOPTION` on to their JVM.
const JDK_TOOLS: [&str; 8] = [
    "javac", "javadoc", "javap", "jar", "jdeps", "jlink", "jpackage", "jshell",
];
/// Scripts and binaries that start a runtime, perhaps several times.
const JVM_LAUNCHERS: [&str; 16] = [
    "ant", "clj", "clojure", "gradle", "gradlew", "groovy", "jbang", "jruby", "kotlin", "kotlinc",
    "lein", "mvn", "mvnw", "sbt", "scala", "scalac",
];
const NODE_LAUNCHERS: [&str; 4] = ["npm", "npx", "yarn", "pnpm"];
const PYTHON_LAUNCHERS: [&str; 9] = [
    "hatch", "pdm", "pip", "pipenv", "poetry", "pytest", "tox", "uv", "uvx",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    Native,
    Go,
    Node,
    Jvm,
    Python,
}

pub struct Program {
    /// For messages.
    pub name: String,
    pub runtime: Runtime,
    /// The file that is run. Empty if unknown.
    pub path: PathBuf,

    /// What to run, starting with the interpreter if it is a Node or Python script.
    /// Empty for a running process.
    pub words: Vec<OsString>,
}

impl Program {
    pub fn find(request: &Request<'_>) -> Result<Self, Error> {
        let Some((first, arguments)) = request.command.split_first() else {
            let pid = request.pid.unwrap_or(0);
            let path = processes::executable(pid).unwrap_or_default();
            return Ok(Self {
                name: format!("process {pid}"),
                runtime: runtime_named(path.as_os_str()).unwrap_or_else(|| compiled(&path)),
                path,
                words: Vec::new(),
            });
        };
        let name = format!("'{}'", first.display());
        let path = which::which(first).map_err(|_| {
            Error::Program(format!(
                "{name} cannot be run; check that the command exists and is executable"
            ))
        })?;
        let mut words = request.command.to_vec();
        let runtime = runtime_named(first).or_else(|| {
            let interpreter = interpreter_of(&path)?;
            let runtime = runtime_named(interpreter.first()?)?;
            words = [&interpreter, &[path.clone().into()][..], arguments].concat();
            Some(runtime)
        });
        Ok(Self {
            name,
            runtime: runtime
                .or_else(|| wrapper::runtime_of(&path))
                .unwrap_or_else(|| compiled(&path)),
            path,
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

    /// The name of the command's first word, or of the running process's file.
    fn stem(&self) -> &str {
        let first = self
            .words
            .first()
            .map_or(self.path.as_os_str(), |word| word);
        bare_name(first).unwrap_or_default()
    }

    pub fn is_java(&self) -> bool {
        matches!(self.stem(), "java" | "javaw")
    }

    /// Whether the first word is `node` itself, which takes flags, and not a launcher.
    pub fn is_node(&self) -> bool {
        matches!(self.stem(), "node" | "nodejs")
    }

    /// The command with options for its JVM. A launcher cannot be given them as arguments, so for
    /// one this also returns a value for `JAVA_TOOL_OPTIONS`, which each JVM announces on stderr.
    pub fn with_jvm_options(&self, options: &[String]) -> (Vec<OsString>, Option<String>) {
        if self.is_java() {
            return (self.words_with(options), None);
        }
        if JDK_TOOLS.contains(&self.stem()) {
            return (
                self.words_with(options.iter().map(|option| format!("-J{option}"))),
                None,
            );
        }
        let quoted: Vec<String> = options
            .iter()
            .map(|option| format!("\"{option}\""))
            .collect();
        (self.words.clone(), Some(quoted.join(" ")))
    }

    /// Whether this Python can tell perf the names of its functions.
    pub fn has_perf_trampolines(&self) -> bool {
        const QUESTION: &str = "import sys; sys.activate_stack_trampoline('perf')";
        let answer = |python| Command::new(python).args(["-c", QUESTION]).output().ok();
        let python = self
            .words
            .first()
            .filter(|_| self.stem().starts_with("python"));
        python
            .and_then(answer)
            .is_some_and(|output| output.status.success())
    }
}

/// `python` for `/usr/bin/python3.12`, and `node` for `node.exe`.
fn bare_name(program: &OsStr) -> Option<&str> {
    let stem = Path::new(program).file_stem()?.to_str()?;
    Some(stem.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.'))
}

pub fn runtime_named(program: &OsStr) -> Option<Runtime> {
    match bare_name(program)? {
        "node" | "nodejs" => Some(Runtime::Node),
        "python" | "pythonw" => Some(Runtime::Python),
        "java" | "javaw" => Some(Runtime::Jvm),
        "go" => Some(Runtime::Go),
        name if NODE_LAUNCHERS.contains(&name) => Some(Runtime::Node),
        name if PYTHON_LAUNCHERS.contains(&name) => Some(Runtime::Python),
        name if JVM_LAUNCHERS.contains(&name) || JDK_TOOLS.contains(&name) => Some(Runtime::Jvm),
        _ => None,
    }
}

/// The words of a script's `#!` line, without `env` and its flags.
pub fn interpreter_of(script: &Path) -> Option<Vec<OsString>> {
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

pub fn installed(program: impl AsRef<OsStr>) -> Option<PathBuf> {
    which::which(program).ok()
}
