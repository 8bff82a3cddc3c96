use std::time::Duration;

use super::*;
use crate::options::Style;
use crate::plan::style::StyleTraits;

fn wishes(style: Style, windows: usize, motion: &MotionOptions) -> Wishes<'_> {
    Wishes {
        motion,
        tempo: StyleTraits::of(style).tempo,
        story_seconds: None,
        windows,
        windows_are_fixed: false,
        frames: 1.0,
        most_played: usize::MAX,
        most_fps: limits::GIF_FPS,
        least_fps: 0.0,
    }
}

fn lasting(seconds: u64) -> MotionOptions {
    MotionOptions {
        duration: Some(Duration::from_secs(seconds)),
        ..MotionOptions::default()
    }
}

#[test]
fn windows_and_tween_fix_the_ticks() {
    let motion = MotionOptions {
        tween: Some(4),
        ..MotionOptions::default()
    };
    let mut wishes = wishes(Style::Fire, 30, &motion);
    wishes.windows_are_fixed = true;
    wishes.frames = 0.3;
    let timing = wishes.settle().unwrap();
    assert_eq!((timing.ticks, timing.played_ticks()), (146, 290));
    assert_eq!(timing.duration(), 14.5);
    let around_the_turn = [144, 145, 146, 289].map(|played| timing.forward_tick(played));
    assert_eq!(around_the_turn, [144, 145, 144, 1]);
}

#[test]
fn defaults_give_each_step_whole_ticks_and_at_most_a_second() {
    let motion = MotionOptions::default();
    let ticks = |windows| {
        wishes(Style::Fire, windows, &motion)
            .settle()
            .unwrap()
            .ticks
    };
    assert_eq!([21, 13, 2, 1].map(ticks), [81, 85, 21, 1]);
}

#[test]
fn a_duration_is_one_whole_loop_with_its_hold() {
    for style in [Style::Fire, Style::Blog] {
        for seconds in [1, 6, 45] {
            let timing = wishes(style, 15, &lasting(seconds)).settle().unwrap();
            assert!((timing.duration() - seconds as f64).abs() < 1e-9);
            assert!((timing.fps - DEFAULT_FPS).abs() < 1.0);
        }
    }
    assert_eq!(
        wishes(Style::Blog, 9, &lasting(2)).settle().unwrap().hold,
        0.3
    );
}

#[test]
fn with_fewer_frames_an_explanation_keeps_its_length_and_a_fire_its_flicker() {
    let motion = MotionOptions::default();
    let at = |style, frames| {
        Wishes {
            frames,
            ..wishes(style, 21, &motion)
        }
        .settle()
        .unwrap()
    };
    let (full, reduced) = (at(Style::Blog, 1.0), at(Style::Blog, 0.25));
    assert!((full.duration() - reduced.duration()).abs() < 1e-9);
    assert_eq!((full.ticks, reduced.ticks), (181, 45));
    let fire = at(Style::Fire, 0.25);
    assert_eq!((fire.ticks, fire.windows), (20, 11));
    assert!(fire.fps > 10.0);
}

#[test]
fn a_limit_on_frames_holds_for_both_ways_of_a_palindrome() {
    let motion = MotionOptions::default();
    for most_played in [6, 50, 51] {
        let timing = Wishes {
            most_played,
            ..wishes(Style::Fire, 21, &motion)
        }
        .settle()
        .unwrap();
        assert_eq!(timing.played_ticks(), most_played / 2 * 2);
    }
}

#[test]
fn wishes_that_cannot_all_hold_are_refused() {
    let refusal = |motion: MotionOptions| {
        let mut wishes = wishes(Style::Blog, 30, &motion);
        wishes.windows_are_fixed = true;
        wishes.settle().unwrap_err().to_string()
    };
    let hold = Some(Duration::from_secs(2));
    let (tween, fps) = (Some(9), Some(20.0));
    assert!(refusal(MotionOptions { hold, ..lasting(2) }).contains("must be shorter"));
    assert!(
        refusal(MotionOptions {
            tween,
            fps,
            ..lasting(2)
        })
        .contains("leave out one")
    );
    assert!(
        refusal(MotionOptions {
            tween,
            ..lasting(2)
        })
        .contains("limit of 50 fps")
    );
    assert!(refusal(lasting(9000)).contains("ticks pass the limit"));
}
