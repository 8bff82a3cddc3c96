//! Writes the `<animate>` elements that take an attribute through the key frames.

use crate::playback::Timing;
use crate::settings::{Loop, Transition};

/// How an attribute gets from one value to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Glide,
    Jump,
}

#[derive(Clone, Copy)]
struct Key {
    /// From 0 to 1 of the loop.
    time: f64,
    scene: usize,
}

pub struct Keyframes {
    /// In the order of play.
    keys: Vec<Key>,
    /// The attributes that every `<animate>` shares.
    common: String,
    is_morph: bool,
}

impl Keyframes {
    /// `seconds` has the time of each scene.
    pub fn new(timing: &Timing, seconds: &[f64]) -> Self {
        let duration = timing.duration();
        let key = |(scene, second): (usize, &f64)| Key {
            time: second / duration,
            scene,
        };
        let mut keys: Vec<Key> = seconds.iter().enumerate().map(key).collect();
        let last = keys.len() - 1;
        if timing.looping == Loop::Palindrome && last > 0 {
            for scene in (0..last).rev() {
                let time = 1.0 - keys[scene].time;
                keys.push(Key { time, scene });
            }
        } else {
            keys.push(Key {
                time: 1.0,
                scene: last,
            });
        }
        let repeat = match timing.looping {
            Loop::Once => r#"fill="freeze""#,
            Loop::Forward | Loop::Palindrome => r#"repeatCount="indefinite""#,
        };
        Self {
            keys,
            common: format!(r#"dur="{duration:.3}s" {repeat}"#),
            is_morph: timing.transition == Transition::Morph,
        }
    }

    /// For one scene that never changes.
    pub fn still() -> Self {
        Self {
            keys: vec![Key {
                time: 0.0,
                scene: 0,
            }],
            common: String::new(),
            is_morph: false,
        }
    }

    pub fn steps(&self) -> usize {
        self.keys.len() - 1
    }

    fn time_of(&self, key: usize, change: Change) -> String {
        let mut time = self.keys[key].time;
        // In a morph, what cannot glide changes halfway between two keys.
        if change == Change::Jump && self.is_morph && key > 0 {
            time = (self.keys[key - 1].time + time) / 2.0;
        }
        let digits = format!("{time:.4}");
        digits
            .trim_end_matches('0')
            .trim_end_matches('.')
            .to_owned()
    }

    /// An `<animate>` through each scene's value, or nothing if that never changes.
    pub fn animate(&self, attribute: &str, values: &[impl AsRef<str>], change: Change) -> String {
        self.element(
            &format!(r#"animate attributeName="{attribute}""#),
            values,
            change,
        )
    }

    /// A group that glides through each scene's place.
    pub fn moving(&self, places: &[(i32, i32)], content: &str) -> String {
        let values: Vec<String> = places.iter().map(|(x, y)| format!("{x} {y}")).collect();
        let opening = r#"animateTransform attributeName="transform" type="translate""#;
        let motion = self.element(opening, &values, Change::Glide);
        format!(
            r#"<g transform="translate({})">{motion}{content}</g>"#,
            values[0]
        )
    }

    fn element(&self, opening: &str, values: &[impl AsRef<str>], change: Change) -> String {
        let value = |key: usize| values[self.keys[key].scene].as_ref();
        let last = self.steps();
        if (0..=last).all(|key| value(key) == value(0)) {
            return String::new();
        }
        let begins_run = |key: usize| key == 0 || value(key) != value(key - 1);
        let ends_run = |key: usize| key == last || value(key) != value(key + 1);
        let is_needed =
            |&key: &usize| begins_run(key) || (change == Change::Glide && ends_run(key));
        let needed: Vec<usize> = (0..=last).filter(is_needed).collect();
        let times: Vec<String> = needed
            .iter()
            .map(|&key| self.time_of(key, change))
            .collect();
        let values: Vec<&str> = needed.iter().map(|&key| value(key)).collect();
        let mode = match change {
            Change::Glide => "",
            Change::Jump => r#" calcMode="discrete""#,
        };
        format!(
            r#"<{opening} {}{mode} keyTimes="{}" values="{}"/>"#,
            self.common,
            times.join(";"),
            values.join(";")
        )
    }

    /// A group that is there only in some scenes.
    pub fn showing(&self, is_shown: &[bool], content: &str) -> String {
        let display = |&is_shown: &bool| if is_shown { "inline" } else { "none" };
        let values: Vec<&str> = is_shown.iter().map(display).collect();
        let motion = self.animate("display", &values, Change::Jump);
        format!(r#"<g display="{}">{motion}{content}</g>"#, values[0])
    }
}
