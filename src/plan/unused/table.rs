//! Where each option has no effect. Of two rows that hold for one option, the first is reported.

use super::Unused;
use super::case::Case;
use crate::options::{Background, Colors, Diff, Layout, Loop, MaxSize, Options, Style, Transition};

/// An option's name, if it was given.
type Given = Option<&'static str>;

fn is_other<T: PartialEq>(value: Option<T>, than: T) -> bool {
    value.is_some_and(|value| value != than)
}

// Formatted, a row would take five lines.
#[rustfmt::skip]
pub fn rows(options: &Options, case: &Case) -> Vec<Unused> {
    let Options { samples, windows: slicing, motion, picture, view, compare, .. } = options;
    let medium = case.medium;

    let from = samples.from.and(Some("from"));
    let to = samples.to.and(Some("to"));
    let windows = slicing.count.and(Some("windows"));
    let window = slicing.length.and(Some("window"));
    let smooth = slicing.smooth.and(Some("smooth"));
    let cumulative = slicing.cumulative.then_some("cumulative");
    let skip_idle = slicing.skip_idle.then_some("skip-idle");
    let scale = slicing.scale.and(Some("scale"));
    let tween = motion.tween.and(Some("tween"));
    let fps = motion.fps.and(Some("fps"));
    let duration = motion.duration.and(Some("duration"));
    let looping = motion.looping.and(Some("loop"));
    let hold = motion.hold.and(Some("hold"));
    let theme = picture.theme.and(Some("theme"));
    let size = picture.size.and(Some("size"));
    let area = picture.area.and(Some("area"));
    let accent = picture.accent.and(Some("accent"));
    let font = (picture.font.is_some() || picture.font_bytes.is_some()).then_some("font");
    let font_size = picture.font_size.and(Some("font-size"));
    let at = view.at.and(Some("at"));
    let layout = compare.layout.and(Some("layout"));
    let per = compare.per.and(Some("per"));
    let names = compare.names.as_ref().and(Some("names"));

    // These are unused with only some of their values.
    let is_flat = matches!(picture.background, None | Some(Background::Color([.., u8::MAX])));
    let scenery = (!is_flat).then_some("background");
    let fire = is_other(picture.style, Style::Blog).then_some("style");
    let box_colors = is_other(picture.colors, Colors::Phases).then_some("colors");
    let fade_or_cut = is_other(motion.transition, Transition::Morph).then_some("transition");
    // Every page is given a morph, asked for or not.
    let transition = motion.transition.filter(|_| !medium.is_page).and(Some("transition"));
    let palindrome = (motion.looping == Some(Loop::Palindrome)).then_some("loop");
    let once = (motion.looping == Some(Loop::Once)).then_some("loop");
    let side_by_side = (compare.layout == Some(Layout::Side)).then_some("layout");
    let morph = (compare.layout == Some(Layout::Morph)).then_some("layout");
    let earlier = matches!(view.diff, Some(Diff::First | Diff::Previous)).then_some("diff");
    let byte_limit = matches!(options.max_size, MaxSize::Bytes(_)).then_some("max-size");
    let no_limit = (options.max_size == MaxSize::Unlimited).then_some("max-size");

    let has_search = view.search.is_some();
    let counts_frames = motion.duration.is_none() && medium.is_series;

    let mut found = Vec::new();
    let mut row = |holds: bool, options: &[Given], reason: &'static str| {
        let unused = options.iter().flatten().filter(|_| holds);
        found.extend(unused.map(|&option| Unused { option, reason }));
    };

    row(!case.is_comparison, &[layout, per, names],
        "on one recording; give two to `flamereel compare`");
    row(case.is_of_totals, &[windows, window, smooth, cumulative, at],
        "on the totals of a comparison; a clip with --layout side plays timed recordings through time");

    row(case.is_terminal, &[size, area, font, font_size],
        "in a terminal, which has its own size and font; leave it out");
    row(case.is_live, &[from, to, windows, window, skip_idle, tween, fps, duration, looping, hold],
        "while a stream is live; let it end, or play a file");

    row(medium.is_page, &[fire, scenery, area, fade_or_cut, palindrome, side_by_side],
        "on a page, which always plays one blog graph forward on a flat colour; write a .gif or a video too");
    row(medium.is_page && medium.is_still, &[windows, smooth, tween, fps, duration, looping, hold],
        "on the page of one profile, which has no time to play; give a series of profiles");

    row(medium.is_still, &[tween, fps, duration, transition, looping, hold],
        "on a still; write a .gif or a video");
    row(medium.is_still, &[morph],
        "on a still, which shows both graphs; write a .gif or a video");
    row(!medium.is_still, &[at],
        "on a clip; write a .png of that moment");

    row(case.is_timeless, &[skip_idle, scale],
        "on one profile, which has no time; give a series of profiles");
    row(case.is_poster && !case.is_comparison, &[windows, window, smooth, skip_idle, scale],
        "on a still of the whole range; choose a moment with --at, or write a .gif");
    row(case.is_poster && case.burns, &[cumulative],
        "on a still of the whole range; choose a moment with --at, or write a .gif");
    row(case.is_poster, &[earlier],
        "on a still of the whole range, which has no earlier window; choose one with --at, or give --diff FILE");
    row(slicing.cumulative, &[smooth],
        "with --cumulative, whose windows are sums; leave one of them out");
    row(view.flamechart, &[scale, smooth.filter(|_| !has_search)],
        "on a flame chart, whose widths are times; leave it out");

    row(case.has_no_tween, &[fade_or_cut],
        "with no frames between windows; raise --tween");
    row(case.is_palindrome, &[hold],
        "on a palindrome; add --loop forward");
    row(!medium.can_repeat && case.usual_loop == Loop::Forward, &[once],
        "on a video or on frames, which cannot say whether they repeat; tell their player");
    row(counts_frames, &[hold],
        "on a directory of frames, which have no length; write a .gif or a video");
    row(counts_frames && tween.is_some() && !case.burns && !case.is_of_totals, &[fps],
        "on a directory of frames that --tween counts; leave one of them out");

    row(medium.is_series, &[byte_limit],
        "on a directory of frames, which is never reduced; lower --size or --fps");
    row(case.site_limits_bytes, &[no_limit],
        "on the limit of the site; leave out --for");

    row(case.burns && !case.has_labels, &[font_size],
        "on a fire without labels; add --labels");
    row(!case.uses_font, &[font],
        "on a fire without text; add --labels or --title");
    row(!case.uses_theme, &[theme],
        "on this fire, whose background and colours are its own; use --style blog or --background");
    row(!case.uses_accent, &[accent],
        "where nothing is pointed at; add --search or --caption");
    row(case.shows_difference && !case.burns && !has_search, &[box_colors],
        "with --diff, which colours every box; leave one of them out");
    found
}
