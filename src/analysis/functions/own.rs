//! Decides which code is the user's own, where one symbol alone cannot tell.
//!
//! Each frame starts with the origin that its name suggests. An interpreter's native code is then
//! demoted to the runtime, and the package that was launched is promoted to the program.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use crate::recording::names::Origin;
use crate::recording::naming::Naming;
use crate::recording::pattern::Pattern;
use crate::recording::{FrameId, FrameKind, ROOT, Selection};

/// If the program's functions have a smaller inclusive share, dependencies count as own code too.
const LEAST_OWN_SHARE: f64 = 0.02;
/// With this much of the work under scripts, the binary that runs them is only their host.
const LEAST_SCRIPT_SHARE: f64 = 0.1;

#[derive(Clone, Copy)]
pub struct Owner {
    pub origin: Origin,
    pub is_own: bool,
}

/// The owner of each frame, when exactly the functions that match are the user's.
pub fn as_told(naming: &Naming<'_>, pattern: &Pattern<'_>) -> Vec<Owner> {
    let owner = |(frame, matches): (FrameId, bool)| {
        let origin = match naming.of(frame).origin {
            Origin::Heading => Origin::Heading,
            _ if matches => Origin::Program,
            origin => origin.min(Origin::Dependency),
        };
        Owner {
            origin,
            is_own: origin == Origin::Program,
        }
    };
    naming
        .frames()
        .zip(pattern.find(naming))
        .map(owner)
        .collect()
}

/// The owner of each frame. All samples of the event count, so that no filter changes the answer.
pub fn infer(naming: &Naming<'_>, selection: &Selection<'_>) -> Vec<Owner> {
    let mut survey = Survey::new(naming, selection);
    survey.disown_host();
    let entry = survey.entry_point();
    if let Some(entry) = entry {
        survey.adopt_package_of(entry);
    }
    survey.adopt_package_named_like_program(entry);
    let explains_work = |&least: &Origin| {
        let is_own = |frame| survey.origin(frame) >= least && survey.is_real(frame);
        survey.share_under(is_own) >= LEAST_OWN_SHARE
    };
    // A script that only calls libraries is still the program, and they are not.
    let is_script =
        entry.is_some_and(|entry| survey.is_script(entry) && survey.launcher_name(entry).is_none());
    let candidates = [Origin::Program, Origin::Dependency];
    let least_own = candidates
        .into_iter()
        .find(|least| is_script || explains_work(least));
    let owner = |&origin: &Origin| Owner {
        origin,
        is_own: least_own.is_some_and(|least| origin >= least),
    };
    survey.origins.iter().map(owner).collect()
}

struct Survey<'a> {
    naming: &'a Naming<'a>,
    /// Of each frame, as settled so far.
    origins: Vec<Origin>,
    selection: &'a Selection<'a>,
}

impl<'a> Survey<'a> {
    fn new(naming: &'a Naming<'a>, selection: &'a Selection<'a>) -> Self {
        let origins = naming.frames().map(|frame| naming.of(frame).origin);
        Self {
            naming,
            origins: origins.collect(),
            selection,
        }
    }

    /// The stack and the work of every sample, whichever the user chose.
    fn work(&self) -> impl Iterator<Item = (usize, f64)> {
        let samples = self.selection.event.samples.iter();
        samples.map(|sample| (sample.stack as usize, self.selection.work(sample)))
    }

    fn origin(&self, frame: FrameId) -> Origin {
        self.origins[frame as usize]
    }

    /// Whether a frame is a named function other than an entry point. A mere launcher has none.
    fn is_real(&self, frame: FrameId) -> bool {
        let about = self.naming.of(frame);
        !about.is_entry && !about.is_anonymous
    }

    fn is_script(&self, frame: FrameId) -> bool {
        self.naming.kind(frame) == FrameKind::Jit || self.naming.of(frame).place.is_some()
    }

    /// Whether a frame is compiled native code. Folded stacks mark most frames as native, so one
    /// with no module and a `.` or `/` in its name is taken for a class's method instead.
    fn is_machine_code(&self, frame: FrameId) -> bool {
        let has_module = !self.naming.recording.frames.module(frame).is_empty();
        let is_dotted = self.naming.of(frame).identity.contains(['.', '/']);
        self.naming.kind(frame) == FrameKind::Native
            && !self.is_script(frame)
            && (has_module || !is_dotted)
    }

    /// Whether an entry point is the JVM's or .NET's, and not Go's `main.main` or Rust's `a::main`.
    fn is_managed(&self, entry: FrameId) -> bool {
        let about = self.naming.of(entry);
        about.place.is_none()
            && about.identity.contains(['.', '/'])
            && !about.identity.starts_with("main.")
    }

    /// The share of all work whose stack has a frame that passes `test`.
    fn share_under(&self, test: impl Fn(FrameId) -> bool) -> f64 {
        let passes: Vec<bool> = self.naming.frames().map(test).collect();
        let found = self
            .naming
            .recording
            .stacks
            .containing(|frame| passes[frame as usize]);
        let (mut under, mut all) = (0.0, f64::MIN_POSITIVE);
        for (stack, work) in self.work() {
            all += work;
            under += if found[stack] { work } else { 0.0 };
        }
        under / all
    }

    /// An interpreter's functions are not the user's, though an extension that a script calls may be.
    fn disown_host(&mut self) {
        let is_script = |frame| self.is_script(frame) && self.origin(frame) >= Origin::Dependency;
        if self.share_under(is_script) < LEAST_SCRIPT_SHARE {
            return;
        }
        let hosts = self.host_modules();
        for frame in self.naming.frames() {
            if self.origin(frame) == Origin::Program
                && self.is_machine_code(frame)
                && hosts.contains(self.naming.recording.frames.module(frame))
            {
                self.origins[frame as usize] = Origin::Runtime;
            }
        }
    }

    /// The modules whose code leads up to the outermost script of some stack.
    fn host_modules(&self) -> HashSet<&'a str> {
        let recording = self.naming.recording;
        let stacks = &recording.stacks;
        let is_in_script = stacks.containing(|frame| self.is_script(frame));
        let mut leads_to_script = is_in_script.clone();
        let mut hosts = HashSet::default();
        for stack in stacks.ids().rev() {
            if !leads_to_script[stack as usize] {
                continue;
            }
            leads_to_script[stacks.parent(stack) as usize] = true;
            let frame = stacks.frame(stack);
            if !is_in_script[stack as usize] && self.naming.kind(frame) == FrameKind::Native {
                hosts.insert(recording.frames.module(frame));
            }
        }
        hosts
    }

    /// For each frame, the work of the stacks in which it is the outermost that passes `test`.
    fn work_as_outermost(&self, test: impl Fn(FrameId) -> bool) -> Vec<f64> {
        let stacks = &self.naming.recording.stacks;
        let outermost = stacks.inherit(ROOT, |outer, stack| match outer {
            ROOT if test(stacks.frame(stack)) => stack,
            outer => outer,
        });
        let mut work = vec![0.0; self.origins.len()];
        for (stack, own) in self.work().filter(|&(stack, _)| outermost[stack] != ROOT) {
            work[stacks.frame(outermost[stack]) as usize] += own;
        }
        work
    }

    /// The main entry point. Every loaded module's top level looks like one, so only a stack's outermost
    /// counts. The program's beats a dependency's. Among installed scripts, the package that is outermost in
    /// most work wins. After that, the entry point with most work does.
    fn entry_point(&self) -> Option<FrameId> {
        let is_code = |frame| self.origin(frame) >= Origin::Dependency;
        let work = self.work_as_outermost(|frame| self.naming.of(frame).is_entry && is_code(frame));
        let leaders = LazyCell::new(|| self.leading_packages());
        // The runtime itself runs the top level of each ES module, so those of all dependencies are outermost too.
        let lead = |frame: FrameId| {
            let about = self.naming.of(frame);
            match self.origin(frame) == Origin::Dependency && about.place.is_some() {
                true => leaders.get(&*about.package).copied().unwrap_or(0.0),
                false => 1.0,
            }
        };
        let is_entry =
            |&frame: &FrameId| work[frame as usize] > 0.0 && lead(frame) >= LEAST_OWN_SHARE;
        // The bits of numbers that are not negative sort as the numbers do.
        let rank = |&frame: &FrameId| {
            (
                self.origin(frame),
                lead(frame).to_bits(),
                work[frame as usize].to_bits(),
            )
        };
        self.naming.frames().filter(is_entry).max_by_key(rank)
    }

    /// For each package, the share of the work in which it has the outermost code.
    fn leading_packages(&self) -> HashMap<&'a str, f64> {
        let work = self.work_as_outermost(|frame| self.origin(frame) >= Origin::Dependency);
        let all: f64 = work.iter().sum();
        let mut shares = HashMap::default();
        for (frame, work) in self
            .naming
            .frames()
            .zip(work)
            .filter(|&(_, work)| work > 0.0)
        {
            *shares.entry(&*self.naming.of(frame).package).or_default() += work / all;
        }
        shares
    }

    /// `black` for `venv/bin/black`: a script that a package installs to start itself.
    fn launcher_name(&self, entry: FrameId) -> Option<&'a str> {
        let mut parts = self
            .naming
            .of(entry)
            .place
            .as_ref()?
            .path
            .rsplit(['/', '\\']);
        let file = parts.next()?;
        let is_launcher = match parts.next() {
            Some(directory) => ["bin", "Scripts"].contains(&directory),
            // py-spy leaves the directory out.
            None => !file.contains(['.', '<']),
        };
        file.split(['.', '-']).next().filter(|_| is_launcher)
    }

    /// An installed program's package has the name of its launcher, or of its binary.
    fn adopt_package_named_like_program(&mut self, entry: Option<FrameId>) {
        let naming = self.naming;
        let launcher = entry.and_then(|entry| self.launcher_name(entry));
        let is_module_path =
            |frame| naming.of(frame).package.contains('/') && !self.is_script(frame);
        let is_home = |&frame: &FrameId| {
            let package = &naming.of(frame).package;
            match launcher {
                Some(name) => package.trim_start_matches('_').starts_with(name),
                None => {
                    is_module_path(frame)
                        && naming
                            .module_name(frame)
                            .is_some_and(|name| package.split('/').any(|part| part == name))
                }
            }
        };
        let is_code = |&frame: &FrameId| self.origin(frame) >= Origin::Dependency;
        let (home, others): (Vec<FrameId>, Vec<FrameId>) =
            naming.frames().filter(is_code).partition(is_home);
        // A Go program's own module is now known, so any other is a dependency.
        let foreign: Vec<FrameId> = others
            .into_iter()
            .filter(|&frame| !home.is_empty() && is_module_path(frame))
            .collect();
        for (frames, origin) in [(home, Origin::Program), (foreign, Origin::Dependency)] {
            frames
                .into_iter()
                .for_each(|frame| self.origins[frame as usize] = origin);
        }
    }

    /// The package that holds the entry point is the program, wherever it is installed.
    fn adopt_package_of(&mut self, entry: FrameId) {
        let naming = self.naming;
        let home = &naming.of(entry).package;
        if home.is_empty() {
            return;
        }
        let is_home = |frame| naming.of(frame).package == *home;
        // Class names, unlike paths, do not show what is a dependency. So on the JVM and .NET every
        // other package is taken for one, unless the entry point's package is only a launcher.
        let is_only_home = self.is_managed(entry)
            && self.share_under(|frame| is_home(frame) && self.is_real(frame)) > 0.0;
        for frame in naming.frames() {
            let is_elsewhere = !is_home(frame) && !naming.of(frame).package.is_empty();
            self.origins[frame as usize] = match self.origin(frame) {
                Origin::Dependency if is_home(frame) => Origin::Program,
                Origin::Program if is_only_home && is_elsewhere => Origin::Dependency,
                origin => origin,
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recording::select;
    use crate::recording::{Recording, SampleOptions};

    /// The own functions of a stack of `name package traits`, which stand for what symbols say.
    fn own_of(stack: &[&'static str]) -> Vec<&'static str> {
        let word = |frame: &'static str, index| frame.split(' ').nth(index).unwrap_or_default();
        let mut recording = Recording::aggregated();
        let intern = |&frame: &&'static str| {
            let is_jit = frame.contains(" jit");
            let kind = if is_jit {
                FrameKind::Jit
            } else {
                FrameKind::Native
            };
            recording.frames.intern(word(frame, 0), kind)
        };
        let ids: Vec<FrameId> = stack.iter().map(intern).collect();
        recording.add_count(&ids, 1.0).unwrap();
        let mut naming = Naming::new(&recording);
        for (&id, &frame) in ids.iter().zip(stack) {
            let about = naming.of_mut(id);
            about.package = word(frame, 1).replace('-', "");
            about.is_entry = frame.contains(" entry");
            about.origin = if frame.contains(" installed") {
                Origin::Dependency
            } else {
                Origin::Program
            };
        }
        let selection = select(&recording, &SampleOptions::default()).unwrap();
        let owners = infer(&naming, &selection);
        let own = ids
            .iter()
            .zip(stack)
            .filter(|&(&id, _)| owners[id as usize].is_own);
        own.map(|(_, &frame)| word(frame, 0)).collect()
    }

    #[test]
    fn an_installed_tool_is_own_and_its_host_and_dependencies_are_not() {
        let stack = [
            "main - entry",
            "Start -",
            "tsc.js typescript jit installed entry",
            "check typescript jit installed",
            "index.js glob jit installed entry",
            "walk glob jit installed",
        ];
        assert_eq!(own_of(&stack), ["tsc.js", "check"]);
    }

    #[test]
    fn on_the_jvm_other_packages_are_dependencies_unless_main_only_launches() {
        let main = "com.acme.App.main com.acme jit entry";
        let query = "query org.h2 jit";
        let own = own_of(&[main, "serve com.acme jit", query]);
        assert_eq!(own, ["com.acme.App.main", "serve"]);
        assert_eq!(own_of(&[main, query]), ["com.acme.App.main", "query"]);
    }

    #[test]
    fn in_go_and_rust_a_program_has_many_packages() {
        for main in ["main.main main entry", "main::main main entry"] {
            assert_eq!(own_of(&[main, "serve main", "route router"]).len(), 3);
        }
    }

    #[test]
    fn dependencies_are_the_next_best() {
        let own = own_of(&["main - entry", "parse serde installed"]);
        assert_eq!(own, ["main", "parse"]);
        assert!(own_of(&["main - entry"]).is_empty());
    }
}
