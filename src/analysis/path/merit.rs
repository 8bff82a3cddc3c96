//! How much a function's name tells a reader about what the work is.

use crate::analysis::{Function, Origin, member_of};
use crate::recording::FrameKind;
use crate::recording::names::{Table, words_of};

/// A name made only of these words says that work is handed on, or held, but not what it is.
static VAGUE_WORDS: Table = Table::new(
    "accept add and answer app apply as async await begin block body call callback child command connection
    context continue core create default dispatch do each emit enter entry eval event exec execute exit
    filter fn for foreach func function get getattr getitem go handle handler helper hook http impl init
    inner intercept interceptor internal invoke item iter job launch loop main map method middleware new
    next on once one operator perform poll proceed process proxy request resume root run runner safe
    serve server service set single start step sync task then thread tick transform try unsafe update view
    visit work worker wrap wrapped wrapper",
);

/// Linux cuts a thread's name to this many bytes.
const CUT_THREAD_NAME: usize = 15;

/// From the least to the most telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merit {
    /// It is never named.
    None,
    /// A package's function that mostly calls the program back, as a router does. It can only name a stage.
    Framework,
    /// Someone else's code that says little: a vague name, the runtime or the kernel.
    Foreign,
    /// It says only where the work is: a file, a package or a pool of threads.
    Place,
    /// An entry point, which holds whatever the program does.
    Entry,
    /// An own function with a vague name or none, or one that only runs what it is handed.
    Vague,
    /// A library's function, or a named thread or process that runs no own code.
    Library,
    /// A function that the user can open, or an activity of the runtime.
    Own,
}

impl Merit {
    pub fn of(function: &Function) -> Self {
        let Function { label, origin, .. } = function;
        let is_vague = || function.is_anonymous || function.is_conduit || has_vague_name(label);
        match function {
            _ if function.stands_for_activity().is_some() => Self::Own,
            _ if function.kind == FrameKind::Thread => match function.is_on_helper_thread {
                false => Self::None,
                true if label.len() == CUT_THREAD_NAME || label.contains('*') => Self::Place,
                true => Self::Library,
            },
            // The standard library and the runtime are too wide to be an answer.
            _ if function.is_group() => match origin {
                Origin::Program | Origin::Dependency | Origin::Unresolved => Self::Place,
                _ => Self::None,
            },
            _ if *origin < Origin::Kernel => Self::None,
            Function {
                is_own: true,
                is_entry: true,
                ..
            } => Self::Entry,
            Function { is_own: true, .. } if is_vague() => Self::Vague,
            Function { is_own: true, .. } => Self::Own,
            _ if *origin < Origin::Library || function.is_entry || is_vague() => Self::Foreign,
            _ => Self::Library,
        }
    }

    /// The factor on a function's work, when it competes with others to be a step.
    pub fn weight(self) -> f64 {
        /// A library's function must be this much larger than an own one to be preferred.
        const OF_LIBRARY: f64 = 0.6;
        /// So a vague caller gives way to three equal callees, but a file is named for four.
        const OF_VAGUE: f64 = 0.3;
        match self {
            Self::None | Self::Framework => 0.0,
            Self::Foreign => OF_LIBRARY * OF_VAGUE,
            Self::Place | Self::Entry | Self::Vague => OF_VAGUE,
            Self::Library => OF_LIBRARY,
            Self::Own => 1.0,
        }
    }
}

/// Whether a label, without its type, has no word that says what is done. What follows `with` says only
/// how, as in `runWithLock`.
pub fn has_vague_name(label: &str) -> bool {
    let words = words_of(member_of(label));
    words
        .iter()
        .take_while(|word| *word != "with")
        .all(|word| VAGUE_WORDS.has(word))
}

/// Whether `detail` has no word that `subject` lacks, vague ones aside: `minifySync` under `minify`.
pub fn restates(detail: &str, subject: &str) -> bool {
    let known = words_of(subject);
    words_of(detail)
        .iter()
        .all(|word| known.contains(word) || VAGUE_WORDS.has(word))
}
