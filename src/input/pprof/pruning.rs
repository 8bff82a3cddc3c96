//! A profile's `drop_frames`: functions, such as an allocator's, to leave out with all that they call.

use regex::Regex;

use super::schema::Profile;
use crate::recording::{FrameId, Recording};

/// For each frame, whether it is to be dropped.
pub struct Pruning(Vec<bool>);

impl Pruning {
    /// Call this once all the frames are interned.
    pub fn new(profile: &Profile, recording: &mut Recording) -> Self {
        let mut whole_name = |index: u64| {
            let pattern = profile.text(index);
            let regex = Regex::new(&format!("^(?:{pattern})$"));
            if regex.is_err() {
                let warning = "ignored the profile's drop_frames or keep_frames, which is invalid";
                recording.warn(warning.into());
            }
            regex.ok().filter(|_| !pattern.is_empty())
        };
        let (drop, keep) = (
            whole_name(profile.drop_frames),
            whole_name(profile.keep_frames),
        );
        let matches = |regex: &Option<Regex>, name: &str| {
            regex.as_ref().is_some_and(|regex| regex.is_match(name))
        };
        let is_dropped = |frame: FrameId| {
            let name = without_arguments(recording.frames.name(frame));
            matches(&drop, name) && !matches(&keep, name)
        };
        Self(recording.frames.ids().map(is_dropped).collect())
    }

    /// As in pprof, frames to drop that come before any other stay, so that no stack is emptied.
    pub fn apply(&self, root_first: &mut Vec<FrameId>) {
        let is_dropped = |frame: &FrameId| self.0[*frame as usize];
        let leading = root_first
            .iter()
            .take_while(|frame| is_dropped(frame))
            .count();
        if let Some(at) = root_first[leading..].iter().position(is_dropped) {
            root_first.truncate(leading + at);
        }
    }
}

/// Cuts `f(int)` and `f (a.c:3)` to `f`. Go's `pkg.(*T).f` and `(anonymous namespace)` stay whole.
fn without_arguments(name: &str) -> &str {
    let opens_arguments = |&(at, _): &(usize, &str)| {
        at > 0 && !name[..at].ends_with(['.', ':']) && !name[..at].ends_with("operator")
    };
    let opening = name.match_indices('(').find(opens_arguments);
    opening.map_or(name, |(at, _)| name[..at].trim_end())
}
