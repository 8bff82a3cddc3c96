//! Every figure that a still page states is what `fold` counts for the span that it states.
#![cfg(unix)]

use crate::in_each_browser;
use crate::reader::{Reader, by_id, labelled};
use crate::samples::fixture;
use crate::support::{Place, corpus};

in_each_browser!(figures_of_a_service, figures_of_a_series);

/// The busy samples of the span at the start of `status`, and those of them with a frame that has `name`.
fn folded(place: &Place, input: &str, status: &str, name: &str, options: &str) -> [f64; 2] {
    let span = status.split(" · ").next().unwrap();
    let numbers: Vec<&str> = span
        .split(' ')
        .filter(|word| word.parse::<f64>().is_ok())
        .collect();
    let (first, last) = (numbers[0], numbers[numbers.len() - 1]);
    let arguments = match span.starts_with("profile") {
        true => (first.parse::<u32>().unwrap()..=last.parse().unwrap())
            .map(|number| format!("{input}/{number} "))
            .collect(),
        false => format!("{input} --from {first} --to {last}"),
    };
    let stacks = crate::support::stacks(&place.run(&format!("fold {arguments} {options}")).out);
    let busy = || stacks.iter().filter(|(stack, _)| !stack.contains("(idle)"));
    [
        busy().map(|(_, count)| count).sum(),
        busy()
            .filter(|(stack, _)| stack.contains(name))
            .map(|(_, count)| count)
            .sum(),
    ]
}

/// The number before `suffix`.
fn before(text: &str, suffix: &str) -> Option<f64> {
    text.split_once(suffix)?
        .0
        .rsplit(' ')
        .next()?
        .replace(',', "")
        .parse()
        .ok()
}

fn check(reader: &mut Reader, input: &str, name: &str) {
    let status = reader.text("status");
    let [all, its] = folded(&reader.place, input, &status, name, "");
    // V8 does not keep its rate, and shares follow the time.
    let [all_time, its_time] = folded(&reader.place, input, &status, name, "--weight period");
    assert_eq!(before(&status, " sample"), Some(all), "{status}");
    match before(&status, "% found") {
        Some(share) => assert!(
            (share - 100.0 * its_time / all_time).abs() <= if share < 9.95 { 0.06 } else { 0.51 },
            "{status}: {its} of {all}"
        ),
        None => assert!(its == 0.0 && status.contains("no match"), "{status}: {its}"),
    }
    if reader.evaluate("document.querySelectorAll('.match').length") == 1 && reader.shows(name) {
        reader.hover(&labelled(name));
        // Where samples weigh differently, a box states only its share.
        let Some(its_box) = before(&reader.text("tip-facts"), " sample") else {
            return assert!(reader.text("tip-facts").contains("% of "));
        };
        let has_others = reader.evaluate("document.querySelectorAll('.holds').length") != 0;
        assert!(
            its_box == its || (has_others && its_box < its),
            "{status}: {its_box}, not {its}"
        );
    }
}

/// At seeded moments of the clip, clicks on the timeline and ranges.
fn check_all_over(reader: &mut Reader, input: &str, name: &str) {
    let mut random = fastrand::Rng::with_seed(7);
    reader.render(input);
    for _ in 0..3 {
        reader.visit(&format!("#t={:.2}&search={name}", random.f64() * 9.0));
        check(reader, input, name);
        let at = random.f64();
        reader.drag(&by_id("timeline"), [at, at], false);
        check(reader, input, name);
        reader.drag(
            &by_id("timeline"),
            [random.f64() / 2.0, 0.5 + random.f64() / 2.0],
            true,
        );
        check(reader, input, name);
    }
    reader.visit(&format!("#t=9999&search={name}"));
    check(reader, input, name);
    let whole = reader.place.run(&format!("fold {input}")).stacks();
    let busy = whole
        .iter()
        .filter(|(stack, _)| !stack.contains("(idle)"))
        .map(|(_, count)| count)
        .sum();
    assert_eq!(before(&reader.text("status"), " sample"), Some(busy));
    reader.assert_quiet();
}

fn figures_of_a_service(mut reader: Reader) {
    reader
        .place
        .write("feed", fixture("regressions/feed-before.cpuprofile.gz"));
    check_all_over(&mut reader, "feed", "formatDate");
}

fn figures_of_a_series(mut reader: Reader) {
    for number in 1..=12 {
        reader.place.write(
            &format!("series/{number}"),
            format!("main;serve 4000\nmain;serve;grow {}\n", 373 * number),
        );
    }
    check_all_over(&mut reader, "series", "grow");
}

#[test]
#[ignore = "needs chromium, and the shared recordings beside FLAMEREEL_CORPUS"]
fn figures_of_a_compiler_are_exact_unless_calls_had_to_go() {
    let mut reader = Reader::chromium();
    reader.place.write(
        "tsc",
        std::fs::read(corpus().with_file_name("recordings/tsc.perf.txt.gz")).unwrap(),
    );
    check_all_over(&mut reader, "tsc", "LoadIC_Megamorphic");
    assert!(reader.text("status").ends_with(" · 2.5% found"));
    reader.render("tsc --max-size 200kB");
    reader.visit("#t=9999&search=LoadIC_Megamorphic");
    let status = reader.text("status");
    assert!(
        status.contains("at least ") || status.ends_with("among the calls kept"),
        "{status}"
    );
    reader.visit("#t=9999&zoom=1");
    assert_ne!(
        reader.evaluate("document.querySelectorAll('.cut').length"),
        0
    );
}

#[test]
#[ignore = "needs chromium"]
fn running_totals_snapshots_and_close_ups_say_what_they_show() {
    let mut reader = Reader::chromium();
    reader.render_kiln("--cumulative");
    reader.visit("#t=0");
    reader.drag(&by_id("timeline"), [0.36, 0.36], false);
    assert_eq!(reader.text("status"), "0 s – 3.6 s · 720 samples");
    reader.render(&crate::support::repository("tests/data/leak").to_string_lossy());
    reader.visit("#range=2,12");
    reader.hover(&labelled("main.loadTemplates"));
    let (status, facts) = (reader.text("status"), reader.text("tip-facts"));
    assert!(
        status == "profile 12" && facts.starts_with("30 MB"),
        "{status}: {facts}"
    );
    reader.place.write(
        "c.toml",
        "version = 1\n[[beat]]\nat = \"1s\"\nhighlight = \"poll\"\nzoom = true\n",
    );
    reader.render_kiln("--config c.toml");
    reader.visit("");
    reader.wait_for(&format!(
        "{}.textContent.includes('magnified ×5')",
        by_id("status")
    ));
}
