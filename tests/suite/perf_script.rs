use crate::samples::{gzip, kiln_text, perf_text};
use crate::support::{Place, repository, stacks};

fn check_case(input: &str, options: &str, expected: &str) {
    let read = |name: &str| std::fs::read(repository("tests/data/cases").join(name)).unwrap();
    let expected = stacks(&String::from_utf8(read(&format!("{expected}.folded"))).unwrap());
    assert_eq!(
        Place::new()
            .pipe(&format!("fold - {options}"), read(input))
            .stacks(),
        expected
    );
}

macro_rules! cases {
    ($($name:ident)+) => {$(
        #[test]
        fn $name() {
            let name = stringify!($name).replace('_', "-");
            check_case(&format!("{name}.txt"), "", &name);
        }
    )+};
}

cases!(comm_spaces_digits cpp_template_parens invalid_utf8 no_call_graph no_final_blank_line tab_separated tracepoint_payload two_events varying_period);

#[test]
fn varying_period_by_period() {
    check_case(
        "varying-period.txt",
        "--weight period",
        "varying-period.period",
    );
}

#[test]
fn negative_time_delta() {
    check_case("negative-time-delta.cpuprofile", "", "negative-time-delta");
}

#[test]
fn any_header_field_may_be_absent() {
    let place = Place::new();
    for (header, root) in [
        ("pool 2 700/701 [003] 10.000001: 5 cycles:u:", "pool 2;"),
        ("pool 2   701    10.000001:", "pool 2;"),
        ("kiln    10.000001: cycles:", "kiln;"),
        ("kiln   701 [003] K   10.000001123:  5 cycles:", "kiln;"),
        ("kiln 701 cycles:", "kiln;"),
        ("dd 701 [003]     250000 cycles:", "dd;"),
        ("kiln 701", "kiln;"),
        ("   10.000001:", ""),
        ("", ""),
    ] {
        let text = format!("{header}\n\t 401260 a;b+0x5 (/opt/my lib (v2)/x.so)\n  kiln.c:12\n\t 401 [unknown] (/lib/libc.so.6)\n\t 401130 main\n\n").repeat(2);
        assert_eq!(
            place.pipe("fold -", text).stacks(),
            stacks(&format!("{root}main;[libc.so.6];a:b 2")),
            "{header}"
        );
    }
}

#[test]
fn simpleperf_microseconds_are_not_padded() {
    let text = "kiln\t7 [002] 10.999999:\t\t1 task-clock:u:\n   a0001260\tload (/x.so)\n\nkiln\t7 [002] 11.8374:\t\t1 task-clock:u:\n   a0001260\tload (/x.so)\n\n";
    assert_eq!(
        Place::new().pipe("info - --json", text).json()["duration_s"],
        0.008375
    );
}

#[test]
fn a_decimal_comma_reads_as_a_point() {
    let (place, text) = (Place::new(), kiln_text());
    assert_eq!(
        place.pipe("info - --json", text.replace('.', ",")).json()["duration_s"],
        2.0
    );
}

#[test]
fn the_cpu_event_is_chosen_and_others_can_be() {
    let place = Place::new();
    let text = kiln_text().replace("cpu-clock", "page-faults")
        + &perf_text([(0.1, "main;spin")]).replace("cpu-clock", "cycles:u");
    assert_eq!(
        place.pipe("fold -", &text).stacks(),
        stacks("kiln;main;spin 1")
    );
    assert_eq!(
        place
            .pipe("info - --json --event page-faults", &text)
            .json()["samples"],
        4
    );
    place
        .pipe("fold - --event nope", &text)
        .fails(1, "page-faults, cycles:u");
}

#[test]
fn text_without_time_is_sliced_by_order() {
    let place = Place::new();
    let text: String = ["a", "a", "b", "b"]
        .map(|name| format!("kiln 700 cycles:\n\t401 {name} (/x)\n\n"))
        .concat();
    place
        .pipe("fold - --windows 2 -o w/", text)
        .warns("sliced by sample order");
    assert_eq!(
        [place.read("w/0000.folded"), place.read("w/0001.folded")],
        [b"kiln;a 2\n", b"kiln;b 2\n"]
    );
}

#[test]
fn a_cut_anywhere_invents_no_stack() {
    let (place, text) = (Place::new(), kiln_text().repeat(2));
    let whole = place.pipe("fold -", &text).stacks();
    for length in text.len() / 2..text.len() {
        let cut = place.pipe("fold -", &text[..length]).stacks();
        assert!(cut.keys().eq(whole.keys()), "cut at {length}: {cut:?}");
    }
    place
        .pipe("fold -", &text[..text.len() - 20])
        .warns("cut off");
}

#[test]
fn frames_whose_header_is_lost_join_no_other_sample() {
    let text = kiln_text();
    let without_second_header: Vec<&str> = text
        .lines()
        .filter(|line| !line.contains("10.500000"))
        .collect();
    let outcome = Place::new()
        .pipe("fold -", without_second_header.join("\n") + "\n")
        .warns("skipped 3 lines that could not be read; the first is line 5");
    assert_eq!(
        outcome.stacks(),
        stacks("kiln;main;load 1\nkiln;main;fire;heat 1\nkiln;main;cool 1")
    );
}

#[test]
fn cut_off_gzip_gives_what_is_whole() {
    let packed = gzip(
        perf_text((0..3000).map(|index| (f64::from(index), format!("main;work;leaf{index}"))))
            .as_bytes(),
    );
    let found = Place::new()
        .pipe("fold -", &packed[..packed.len() / 2])
        .warns("cut off")
        .stacks();
    assert!(
        found.len() > 1000
            && found
                .keys()
                .all(|stack| stack.starts_with("kiln;main;work;leaf"))
    );
}

#[test]
fn blocks_parsed_in_parallel_lose_nothing() {
    let text = perf_text((0..40_000).map(|index| {
        (
            f64::from(index) / 1e3,
            format!("main;f{};g{}", index % 5, index % 8),
        )
    }));
    let found = Place::new()
        .pipe("fold -", text + "stray words\n")
        .warns("the first is line 200001")
        .stacks();
    assert!(found.len() == 40 && found.values().all(|&count| count == 1000.0));
}

#[test]
fn limits_on_symbols_depth_and_lines_hold() {
    let place = Place::new();
    let long = place
        .pipe(
            "fold -",
            perf_text([(0.0, format!("a{}", "é".repeat(40_000)))]),
        )
        .stacks();
    assert_eq!(long.keys().next().unwrap().len(), "kiln;".len() + 65_535);
    place.write(
        "deep",
        perf_text([0.0, 1.0].map(|second| (second, ["a", "b"].repeat(9000).join(";")))),
    );
    let deep = place
        .run("fold deep")
        .warns("16384 frames")
        .stacks()
        .into_keys()
        .next()
        .unwrap();
    assert!(deep.ends_with(";[too deep]") && deep.split(';').count() == 16_385);
    place.run("deep --raw --size 100x100 --tween 0").ok();
    place
        .pipe("fold -", kiln_text() + &"x".repeat(70 << 20))
        .fails(1, "64 MiB");
}

#[test]
fn source_lines_give_lines_and_mark_inlined_calls() {
    let sample = "a 7 1.0: 1 cycles:\n\t10 heat (/a)\n  src/a.c:2 (inlined)\n\t10 main (/a)\n  a.c:3\n\t20 [truncated] ([unknown])\n\n";
    for (option, wanted) in [
        ("", "a;main;heat"),
        ("--lines", "a;main (a.c:3);heat (a.c:2)"),
        ("--no-inline", "a;main"),
    ] {
        let folded = Place::new().pipe(&format!("fold - {option}"), sample).ok();
        assert_eq!(folded.out, format!("{wanted} 1\n"));
    }
}
