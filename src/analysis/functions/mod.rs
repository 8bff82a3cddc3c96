//! Interns the recording's frames as functions, so that JIT tiers, clones and overloads are one.
//!
//! Frames with the same name and kind get the same `FunctionId`. `own` decides which are the user's
//! code. A `--diff` recording's frames take the ids of their counterparts, if any.

mod own;

use std::collections::BTreeSet;

use foldhash::HashMap;

use self::own::Owner;
use super::code::Code;
use super::evidence::Evidence;
use super::path::has_vague_name;
use super::{conduits, threads};
use crate::error::Result;
use crate::recording::names::{Activity, Duty, Origin, is_template};
use crate::recording::naming::Naming;
use crate::recording::pattern::Pattern;
use crate::recording::{Counterparts, FrameId, FrameKind, Group, Selection, activities};
use crate::settings::Analysis;

pub type FunctionId = u32;

/// The root of every graph.
pub const ALL: FunctionId = 0;

impl Activity {
    /// The function that stands for it. These follow `ALL`.
    pub fn id(self) -> FunctionId {
        self as FunctionId + 1
    }
}

/// A function, or something that a finding can name in the place of one.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub label: String,
    pub kind: FrameKind,
    pub origin: Origin,
    pub duty: Duty,
    /// What the runtime is doing in it, or the activity that it stands for.
    pub activity: Option<Activity>,
    /// It has no frames of its own, and stands for a file, a package or an activity.
    pub is_stand_in: bool,
    /// What stands for its file if it is own code, and else for its package. `ALL` if unknown.
    pub group: FunctionId,
    /// Its file, without directories, and its line, where the recording has them.
    pub place: Option<(String, Option<u32>)>,

    /// The user can open and fix it. If next to no code is theirs, dependencies count as own.
    pub is_own: bool,
    pub is_anonymous: bool,
    pub is_entry: bool,
    /// It only runs what it is handed, as `forEach` does. See `conduits`.
    pub is_conduit: bool,
    /// It runs only on threads that run no own code, such as a JIT compiler's.
    pub is_on_helper_thread: bool,
    /// `--search` finds it.
    pub matched: bool,
    /// `--focus`, `--root`, `--search` or a beat names it, so it keeps a box of its own.
    pub pinned: bool,
}

impl Function {
    /// Whether its label says what the program was doing.
    pub fn is_telling(&self) -> bool {
        self.origin >= Origin::Kernel && !self.is_anonymous
    }

    pub fn stands_for_activity(&self) -> Option<Activity> {
        self.activity.filter(|_| self.is_stand_in)
    }

    /// Whether it stands for a file or a package.
    pub fn is_group(&self) -> bool {
        self.is_stand_in && self.activity.is_none()
    }

    /// Whether it is a function whose label has no class or module.
    pub fn is_bare(&self) -> bool {
        !self.is_stand_in && !self.label.contains(['.', ':', '#'])
    }

    /// Whether its label alone would not lead a reader to it: a vague name without a type, such as `run`, or one
    /// that any template may have, such as `block_content`.
    pub fn is_generic(&self) -> bool {
        // A script in a web page has the line of its definition, and a name that its author chose.
        let is_in_template = matches!(&self.place, Some((file, None)) if is_template(file));
        self.is_bare() && (is_in_template || has_vague_name(&self.label))
    }

    /// The row beneath a gathered box, which names its callers.
    pub(super) fn callers(label: &str) -> Self {
        Self::stand_in(label, Origin::Heading)
    }

    fn stand_in(label: &str, origin: Origin) -> Self {
        Self {
            name: label.to_owned(),
            label: label.to_owned(),
            kind: FrameKind::Label,
            origin,
            is_stand_in: true,
            ..Self::all()
        }
    }

    fn all() -> Self {
        Self {
            name: "all".into(),
            label: "all".into(),
            kind: FrameKind::Thread,
            origin: Origin::Heading,
            duty: Duty::Work,
            activity: None,
            is_stand_in: false,
            group: ALL,
            place: None,

            is_own: false,
            is_anonymous: false,
            is_entry: false,
            is_conduit: false,
            is_on_helper_thread: false,
            matched: false,
            pinned: false,
        }
    }

    /// The function with the fields that one frame determines. The rest keep their defaults.
    fn of_frame(naming: &Naming<'_>, frame: FrameId, raw: bool) -> Self {
        let about = naming.of(frame);
        let symbol = naming.symbol(frame);
        let kind = naming.kind(frame);
        let name = match kind {
            _ if raw => symbol,
            FrameKind::Thread => &about.label,
            _ => &about.identity,
        };
        let label = if raw { symbol } else { &about.label };
        Self {
            name: name.to_owned(),
            label: label.to_owned(),
            kind,
            origin: about.origin,
            duty: about.duty,
            activity: about.activity,
            place: naming
                .file_of(frame)
                .zip(about.place.as_ref())
                .map(|(file, place)| (file, place.line)),

            is_anonymous: about.is_anonymous,
            is_entry: about.is_entry,
            ..Self::all()
        }
    }

    fn key(&self) -> Key {
        Key {
            name: self.name.clone(),
            kind: self.kind,
            matched: self.matched,
        }
    }
}

/// Frames with equal keys are one function.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    name: String,
    kind: FrameKind,
    /// In the key because a search for one JIT tier must not count the function's other tiers.
    matched: bool,
}

/// The functions that a beat's patterns match.
pub struct Highlighted {
    /// In order of id, until `Merged::pin` puts the busiest first.
    pub matches: Vec<FunctionId>,
    /// Empty for a beat without an `under`.
    pub under: Vec<FunctionId>,
}

pub struct Functions {
    pub list: Vec<Function>,
    /// The function of each of the recording's frames.
    pub of_frame: Vec<FunctionId>,
    /// The function of each frame of the `--diff` recording, if there is one.
    pub of_baseline_frame: Vec<FunctionId>,
    /// One for each of `Analysis::highlights`.
    pub highlighted: Vec<Highlighted>,
    /// For each stack, its activity, or `None` if it is the program's.
    pub activities: Vec<Option<Activity>>,
    pub warnings: Vec<String>,
    index: HashMap<Key, FunctionId>,
}

impl Functions {
    pub fn new(
        selection: &Selection<'_>,
        baseline: Option<&Selection<'_>>,
        settings: &Analysis,
    ) -> Result<Self> {
        let naming = Naming::new(&selection.recording);
        let pattern = |option, text| Pattern::new(option, text, &[&naming]);
        let search = settings
            .search
            .as_ref()
            .map(|text| pattern("--search", text));
        let own = settings.own.as_ref().map(|text| pattern("--own", text));
        let (search, own) = (search.transpose()?, own.transpose()?);
        let asked_for = [
            ("--focus", &settings.samples.focus),
            ("--root", &settings.samples.root),
        ];
        let asked_for = asked_for
            .into_iter()
            .filter_map(|(option, text)| Some(pattern(option, text.as_ref()?)))
            .collect::<Result<Vec<_>>>()?;

        let mut functions = Self {
            list: vec![Function::all()],
            of_frame: Vec::new(),
            of_baseline_frame: Vec::new(),
            highlighted: Vec::new(),
            activities: activities::of_stacks(&naming, selection),
            warnings: Vec::new(),
            index: HashMap::default(),
        };
        let owners = match &own {
            Some(pattern) => own::as_told(&naming, pattern),
            None => own::infer(&naming, selection),
        };
        if own.is_some() && !owners.iter().any(|owner| owner.is_own) {
            let warning = "--own matches no function; `flamereel fold` prints the names";
            functions.warnings.push(warning.into());
        }
        // `Activity::id` relies on these coming first.
        functions
            .list
            .extend(Activity::ALL.iter().map(|&activity| Function {
                activity: Some(activity),
                matched: search.as_ref().is_some_and(|search| search.names(activity)),
                ..Function::stand_in(activity.label(), Origin::Runtime)
            }));
        functions.list.reserve(naming.frames().len());
        functions.index.reserve(naming.frames().len());
        let mut groups: HashMap<(String, bool), FunctionId> = HashMap::default();
        for (frame, Owner { origin, is_own }) in naming.frames().zip(owners) {
            let group = match is_own {
                true => naming.source_of(frame),
                false => naming.group_of(frame, Group::Package),
            };
            let group = group.map_or(ALL, |name| {
                *groups
                    .entry((name, is_own))
                    .or_insert_with_key(|(name, _)| {
                        functions.list.push(Function {
                            is_own,
                            ..Function::stand_in(name, origin)
                        });
                        functions.list.len() as FunctionId - 1
                    })
            });

            let matched = finds(search.as_ref(), &naming, frame);
            // A group is unresolved only if all its frames are.
            let stand_in = &mut functions.list[group as usize];
            if group != ALL {
                stand_in.origin = stand_in.origin.max(origin);
            }
            let id = functions.intern(Function {
                origin,
                is_own,
                group,
                matched,
                pinned: matched || asked_for.iter().any(|one| one.matches(&naming, frame)),
                ..Function::of_frame(&naming, frame, settings.raw)
            });
            functions.of_frame.push(id);
        }
        for highlight in &settings.highlights {
            let matching = |option, text| -> Result<Vec<FunctionId>> {
                let frames = functions
                    .of_frame
                    .iter()
                    .zip(pattern(option, text)?.find(&naming));
                let ids: BTreeSet<_> = frames.filter_map(|(&id, is)| is.then_some(id)).collect();
                Ok(ids.into_iter().collect())
            };
            let under = highlight
                .under
                .as_ref()
                .map(|text| matching("a beat's `under`", text));
            let highlighted = Highlighted {
                matches: matching("a beat's highlight", &highlight.pattern)?,
                under: under.transpose()?.unwrap_or_default(),
            };
            functions.highlighted.push(highlighted);
        }
        if let Some(baseline) = baseline {
            let other = Naming::new(&baseline.recording);
            let counterparts = Counterparts::new(&naming, selection, &other, baseline);
            for frame in other.frames() {
                let id = match counterparts.of(frame) {
                    Some(ours) => functions.variant(ours, finds(search.as_ref(), &other, frame)),
                    None => functions.intern(Function::of_frame(&other, frame, settings.raw)),
                };
                functions.of_baseline_frame.push(id);
            }
        }
        functions.mark_roles(selection);
        Ok(functions)
    }

    pub(super) fn evidence<'a>(&'a self, selection: &'a Selection<'a>) -> Evidence<'a> {
        let code = Code {
            stacks: &selection.recording.stacks,
            function_of: &self.of_frame,
            functions: &self.list,
        };
        Evidence {
            selection,
            code,
            activities: &self.activities,
        }
    }

    /// Sets `is_on_helper_thread` and `is_conduit`, which depend on whole stacks and not on a name.
    fn mark_roles(&mut self, selection: &Selection<'_>) {
        let code = self.evidence(selection).code;
        let (helpers, conduits) = rayon::join(
            || threads::find_helpers(code),
            || conduits::find(code, selection),
        );
        for (id, function) in self.list.iter_mut().enumerate() {
            function.is_on_helper_thread = helpers[id];
            function.is_conduit = conduits[id];
        }
    }

    /// The function of `frame`. If `--search` has split it, the half with this `matched`.
    fn variant(&self, frame: FrameId, matched: bool) -> FunctionId {
        let id = self.of_frame[frame as usize];
        let key = Key {
            matched,
            ..self.list[id as usize].key()
        };
        self.index.get(&key).copied().unwrap_or(id)
    }

    fn intern(&mut self, function: Function) -> FunctionId {
        let fresh = self.list.len() as FunctionId;
        let id = *self.index.entry(function.key()).or_insert(fresh);
        match self.list.get_mut(id as usize) {
            None => self.list.push(function),
            Some(known) => {
                known.pinned |= function.pinned;
                if function.is_own {
                    known.is_own = true;
                    known.origin = function.origin;
                    known.group = function.group;
                }
            }
        }
        id
    }
}

fn finds(pattern: Option<&Pattern<'_>>, naming: &Naming<'_>, frame: FrameId) -> bool {
    pattern.is_some_and(|pattern| pattern.matches(naming, frame))
}
