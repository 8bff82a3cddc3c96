//! Which of the captions an output shows.

use crate::captions::Caption;
use crate::settings::{Settings, Tour};

pub fn shown(settings: &Settings, all: &[Caption]) -> Vec<Caption> {
    let mut captions = all.to_vec();
    captions.retain(|caption| caption.is_users || settings.wording.draws_automatic);
    let takes_step = |step: &Caption| match settings.wording.tour {
        Tour::None => false,
        Tour::UsersOwn => step.is_users,
        Tour::Usual | Tour::Alone => true,
    };
    captions.retain(|caption| !caption.is_step() || takes_step(caption));
    if settings.picture.is_poster {
        // A poster draws the summary's range, so a caption about another would not match the graph.
        // The user's own is kept only if there is no other, and it goes before automatic ones.
        let is_of_span = |caption: &Caption| caption.claim.is_some() && !caption.is_summary();
        let has_other = !captions.iter().all(is_of_span);
        captions.retain(|caption| !is_of_span(caption) || (caption.is_users && !has_other));
        let has_users = captions.iter().any(|caption| caption.is_users);
        captions.retain(|caption| caption.is_users || !has_users);
    } else if settings.wording.why_no_pauses.is_some() {
        captions.retain(|caption| caption.is_users || !caption.is_summary());
    }
    for caption in captions.iter_mut().filter(|_| settings.wording.draws_notes) {
        if let Some(note) = &caption.note {
            (caption.text, caption.detail) = (note.clone(), String::new());
        }
    }
    captions
}
