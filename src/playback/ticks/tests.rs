use super::*;
use crate::options::Style;
use crate::settings::Transition;

const FIRE: &StyleTraits = &StyleTraits::of(Style::Fire);
const BLOG: &StyleTraits = &StyleTraits::of(Style::Blog);

fn constraints<'a>(style: &'a StyleTraits, windows: usize, motion: &'a Motion) -> Constraints<'a> {
    Constraints {
        motion,
        style,
        scripted_seconds: None,
        usual_hold: style.hold_seconds,
        windows,
        windows_are_fixed: false,
        frames: 1.0,
        most_played: usize::MAX,
        most_fps: limits::GIF_FPS,
        least_fps: 0.0,
    }
}

fn usual(style: &StyleTraits) -> Motion {
    Motion {
        tween: None,
        fps: None,
        duration: None,
        hold: None,
        transition: Transition::Morph,
        looping: style.looping,
        morph: None,
        still_at: None,
        seconds_before: 0.0,
    }
}

fn lasting(style: &StyleTraits, seconds: u32) -> Motion {
    Motion {
        duration: Some(seconds.into()),
        ..usual(style)
    }
}

#[test]
fn windows_and_tween_fix_the_ticks() {
    let motion = Motion {
        tween: Some(4),
        ..usual(FIRE)
    };
    let mut constraints = constraints(FIRE, 30, &motion);
    constraints.windows_are_fixed = true;
    constraints.frames = 0.3;
    let timing = constraints.settle().unwrap();
    assert_eq!((timing.ticks, timing.played_ticks()), (146, 290));
    assert_eq!(timing.duration(), 14.5);
    let around_the_turn = [144, 145, 146, 289].map(|played| timing.forward_tick(played));
    assert_eq!(around_the_turn, [144, 145, 144, 1]);
}

#[test]
fn defaults_give_each_step_whole_ticks_and_at_most_a_second() {
    let motion = usual(FIRE);
    let ticks = |windows| constraints(FIRE, windows, &motion).settle().unwrap().ticks;
    assert_eq!([21, 13, 2, 1].map(ticks), [81, 85, 21, 1]);
}

#[test]
fn a_duration_is_one_whole_loop_with_its_hold() {
    for style in [FIRE, BLOG] {
        for seconds in [1, 6, 45] {
            let timing = constraints(style, 15, &lasting(style, seconds))
                .settle()
                .unwrap();
            assert!((timing.duration() - f64::from(seconds)).abs() < 1e-9);
            assert!((timing.fps - DEFAULT_FPS).abs() < 1.0);
        }
    }
    assert_eq!(
        constraints(BLOG, 9, &lasting(BLOG, 2))
            .settle()
            .unwrap()
            .hold,
        0.3
    );
}

#[test]
fn with_fewer_frames_an_explanation_keeps_its_length_and_a_fire_its_flicker() {
    let at = |style, frames| {
        let motion = usual(style);
        Constraints {
            frames,
            ..constraints(style, 21, &motion)
        }
        .settle()
        .unwrap()
    };
    let (full, reduced) = (at(BLOG, 1.0), at(BLOG, 0.25));
    assert!((full.duration() - reduced.duration()).abs() < 1e-9);
    assert_eq!((full.ticks, reduced.ticks), (181, 45));
    let fire = at(FIRE, 0.25);
    assert_eq!((fire.ticks, fire.windows), (20, 11));
    assert!(fire.fps > 10.0);
}

#[test]
fn a_limit_on_frames_holds_for_both_ways_of_a_palindrome() {
    let motion = usual(FIRE);
    for most_played in [6, 50, 51] {
        let timing = Constraints {
            most_played,
            ..constraints(FIRE, 21, &motion)
        }
        .settle()
        .unwrap();
        assert_eq!(timing.played_ticks(), most_played / 2 * 2);
    }
}

#[test]
fn constraints_that_cannot_all_hold_are_refused() {
    let refusal = |motion: Motion| {
        let mut constraints = constraints(BLOG, 30, &motion);
        constraints.windows_are_fixed = true;
        constraints.settle().unwrap_err().to_string()
    };
    let hold = Some(2.0);
    let (tween, fps) = (Some(9), Some(20.0));
    assert!(
        refusal(Motion {
            hold,
            ..lasting(BLOG, 2)
        })
        .contains("must be shorter")
    );
    assert!(
        refusal(Motion {
            tween,
            fps,
            ..lasting(BLOG, 2)
        })
        .contains("leave out one")
    );
    assert!(
        refusal(Motion {
            tween,
            ..lasting(BLOG, 2)
        })
        .contains("limit of 50 fps")
    );
    assert!(refusal(lasting(BLOG, 9000)).contains("ticks pass the limit"));
}
