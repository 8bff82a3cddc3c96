//! The author's own cut: roots, hidden and renamed frames, colours and captions.

use crate::support::{Place, stacks};

const PROFILE: &str = "main;serve;secret;parse 30\nmain;serve;secret 10\nmain;serve;parse 5\nmain;boot 20\nsecret 1\n";

#[test]
fn hiding_moves_no_sample_between_other_functions() {
    let folded = Place::new().pipe("fold - --hide secret", PROFILE).stacks();
    assert_eq!(
        folded,
        stacks("[no stack] 1\nmain;boot 20\nmain;serve 10\nmain;serve;parse 35")
    );
}

#[test]
fn a_root_starts_stacks_at_its_outermost_frame() {
    let folded = Place::new()
        .pipe("fold - --root ^f$", "main;f;g;f 3\nmain;h;f 2\nmain 9\n")
        .stacks();
    assert_eq!(folded, stacks("f 2\nf;g;f 3"));
}

#[test]
fn renaming_merges_functions_and_leaves_both_names_to_filters() {
    let place = Place::new();
    place.write(
        "p",
        "main;get_user 3\nmain;get_cart 4\nmain;A::operator== 1\nmain;put 2\n",
    );
    let fold = |options: &str| place.run(&format!("fold p {options}")).stacks();
    assert_eq!(
        fold("--rename get_.*=get --focus ^get$"),
        stacks("main;get 7")
    );
    assert_eq!(
        fold("--rename get_(.*)=$1s$x --focus get_user"),
        stacks("main;users$x 3")
    );
    assert_eq!(
        fold("--rename A::operator===same --focus same"),
        stacks("main;same 1")
    );
    place
        .run("fold p --rename nothing=x")
        .warns("matches no name");
    place.run("fold p --hide nothing").warns("matches no frame");
}

#[test]
fn a_hidden_or_renamed_name_is_in_no_output() {
    let place = Place::new();
    let everything = |command: &str| {
        let look = "--size 640x360 --fps 1 -o a.svg --json --save-config p.toml --force";
        let report = place.run(&format!("{command} {look}")).ok();
        let config = place.text("p.toml");
        let beats = config
            .split_once("[[beat]]")
            .unwrap_or_default()
            .1
            .to_owned();
        [report.out, report.err, place.text("a.svg"), beats].concat()
    };
    for command in [
        "s --style blog",
        "s --style blog --raw",
        "s --style blog --diff s",
        "compare s s --from 8",
    ] {
        let plain = everything(command);
        assert!(plain.contains("dedupeScan") || command.contains("--raw"));
        for edit in [
            "--hide dedupe --hide ^node$",
            "--rename dedupeScan=scan --rename ^node$=app",
        ] {
            let edited = everything(&format!("{command} {edit}"));
            assert!(
                !edited.contains("dedupe") && !edited.contains("of node"),
                "{command} {edit}"
            );
        }
    }
    let renamed = place.run("info s --rename ^dedupeScan$=scan --json").json();
    assert_eq!(renamed["changes"][0]["function"], "scan");
}

fn luminance(color: [u8; 3]) -> f64 {
    let [r, g, b] = color.map(|channel| match f64::from(channel) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    });
    0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05
}

#[test]
fn any_colour_is_drawn_with_a_legible_label() {
    let place = Place::new();
    place.write("p", "main;work 60\nmain;rest 40\n");
    let mut random = fastrand::Rng::with_seed(3);
    let mut colors = vec![[0x26, 0x8b, 0xd2], [0x77; 3], [0x7c, 0x7c, 0x80]];
    colors.extend((0..8).map(|_| [random.u8(..), random.u8(..), random.u8(..)]));
    for color @ [r, g, b] in colors {
        let look = "--style blog --no-captions --font-size 30 -o a.png";
        place
            .run(&format!("p {look} --colors #{r:02x}{g:02x}{b:02x},white"))
            .ok();
        let picture = place.picture("a.png");
        let mut best = 1.0_f64;
        for row in picture.rows() {
            let row: Vec<[u8; 3]> = row.map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect();
            let ends = row
                .iter()
                .position(|&one| one == color)
                .zip(row.iter().rposition(|&one| one == color));
            for &ink in ends.map_or(&[][..], |(first, last)| &row[first..last]) {
                let ratio = luminance(ink) / luminance(color);
                best = best.max(ratio.max(1.0 / ratio));
            }
        }
        assert!(best >= 4.5, "{color:?}: {best}");
    }
}

#[test]
fn captions_at_one_time_are_all_shown_or_warned_of() {
    let place = Place::new();
    let both = "--caption 3s=first --caption 3s=second --size 480x270 --no-captions -o a.svg";
    for timing in [
        "--style blog --fps 2",
        "--style blog --tween 1",
        "--tween 1",
    ] {
        let outcome = place.run(&format!("s {both} {timing}")).ok();
        let svg = place.text("a.svg");
        assert!(
            svg.contains(">first<") && svg.contains(">second<"),
            "{timing}"
        );
        assert!(!outcome.err.contains("takes the place"), "{}", outcome.err);
    }
    place
        .run("s --style blog --caption 3s=first --caption 9s=second -o a.png")
        .warns("'second' takes the place of 'first'");
    let over_finding = "s --style blog --windows 8 --tween 1 --caption 10s=mine --size 480x270";
    place.run(over_finding).warns("'mine' takes the place of");
}
