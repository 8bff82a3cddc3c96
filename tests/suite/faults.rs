//! Inputs that are easy to misread. The right results follow from how each was made.

use std::collections::BTreeMap;

use crate::support::{Outcome, Place, outcome, repository, stacks};

pub fn run(arguments: &str, file: &str) -> Outcome {
    let path = repository("tests/data/faults").join(file);
    outcome(Place::new().command(arguments).arg(path), b"")
}

pub fn total(stacks: &BTreeMap<String, f64>) -> f64 {
    stacks.values().sum()
}

/// `perf script` text with one sample of each stack, which is given as in folded text.
fn perf_text(event: &str, folded: &[&str]) -> String {
    let mut text = String::new();
    for (second, stack) in folded.iter().enumerate() {
        let (thread, frames) = stack.split_once(';').unwrap();
        text += &format!("{thread} 7 {second}.000000: 1000 {event}:\n");
        for frame in frames.rsplit(';') {
            text += &format!("\t401130 {frame} (/opt/app)\n");
        }
        text += "\n";
    }
    text
}

/// What `info` says of the hottest functions.
fn hottest(input: &str) -> String {
    Place::new().pipe("info --json -", input).json()["hottest"].to_string()
}

#[test]
fn from_and_to_cut_spans() {
    let cut = |range: &str| run(&format!("fold {range}"), "long-span.json").stacks();
    assert_eq!(cut("--from 2 --to 8"), stacks("main;slow 6"));
    assert_eq!(
        cut("--from 0.5 --to 1.25"),
        stacks("main 0.5\nmain;slow 0.25")
    );
    let info = run("info --json --from 2 --to 8", "long-span.json").json();
    assert!(info["hottest"][0].to_string().contains("slow"), "{info}");
    run("fold --from 11", "long-span.json").fails(1, "no samples in the range");
}

#[test]
fn both_types_of_core_are_one_event() {
    let both = run("fold", "hybrid-cpu.txt.gz");
    assert_eq!(both.err, "");
    let both = both.stacks();
    assert_eq!((total(&both), both["oven;main;sweep"]), (3000.0, 1200.0));
    assert_eq!(
        run("fold --event cycles", "hybrid-cpu.txt.gz").stacks(),
        both
    );
    let one = run("fold --event cpu_atom/cycles/P", "hybrid-cpu.txt.gz");
    assert_eq!(total(&one.stacks()), 1200.0);
}

#[test]
fn the_idle_task_is_no_work_but_is_folded() {
    let info = run("info --json", "whole-machine.txt.gz").json();
    let hottest = info["hottest"].to_string();
    assert!(
        hottest.contains("knead") && !hottest.contains("halt"),
        "{hottest}"
    );
    let folded = run("fold", "whole-machine.txt.gz").stacks();
    assert_eq!(folded["swapper;do_idle;pv_native_safe_halt"], 1800.0);
}

#[test]
fn interrupts_on_an_idle_cpu_are_work() {
    let samples = [
        "swapper;do_idle;default_idle_call;arch_local_irq_enable",
        "swapper;intel_idle",
        "swapper;do_idle;default_idle_call;el1h_64_irq;gic_handle_irq;nvme_irq",
        "swapper;do_idle;intel_idle;asm_common_interrupt;__do_softirq;tcp_v4_rcv",
        "game;main;do_idle;animate",
    ];
    let folded = samples.join(" 1\n") + " 1\n";
    for input in [folded, perf_text("cpu-clock", &samples)] {
        let hottest = hottest(&input);
        for work in ["nvme_irq", "tcp_v4_rcv", "animate"] {
            assert!(hottest.contains(work), "{hottest}");
        }
        for idle in ["arch_local_irq_enable", "intel_idle"] {
            assert!(!hottest.contains(idle), "{hottest}");
        }
    }
    let traced = perf_text("power:cpu_idle", &samples);
    assert!(hottest(&traced).contains("intel_idle"));
}

#[test]
fn a_stack_of_127_frames_is_truncated_only_if_it_can_be() {
    let is_marked = |text: String| {
        let place = Place::new();
        place.pipe("- --style blog -o a.svg", text).ok();
        String::from_utf8_lossy(&place.read("a.svg")).contains("[truncated]")
    };
    let stack = |root: &str, depth: usize| {
        let callees: String = (1..depth).map(|index| format!(";f{index}")).collect();
        format!("app;{root}{callees}")
    };
    let beside = |first: String, second: String| {
        perf_text("cycles", &[first.as_str(), second.as_str()].repeat(20))
    };
    assert!(is_marked(beside(stack("walk", 127), stack("main", 3))));
    assert!(!is_marked(beside(stack("_start", 127), stack("main", 3))));
    assert!(!is_marked(beside(stack("walk", 127), stack("main", 200))));
}

#[test]
fn sleeping_java_threads_are_not_cpu_time() {
    assert_eq!(
        run("fold", "wall-as-cpu.jfr").stacks(),
        stacks("main;knead 100")
    );
    let wall = run("fold --event wall", "wall-as-cpu.jfr").stacks();
    assert_eq!(wall, stacks("main;knead 100\nmain;nap 900"));
}

#[test]
fn locks_say_that_parks_are_left_out() {
    run("fold --event lock", "locks.jfr").warns("leaves out 999 parks");
    assert_eq!(run("fold --event park", "locks.jfr").ok().err, "");
}

#[test]
fn native_allocations_are_read() {
    let calls = run("fold", "malloc.jfr").stacks();
    let bytes = run("fold --event malloc --weight period", "malloc.jfr").stacks();
    assert!(total(&bytes) > total(&calls));
}

#[test]
fn py_spys_threads_come_with_a_warning() {
    run("fold", "relay.speedscope.json")
        .warns("every thread at 0")
        .warns("--format chrometrace");
}

#[test]
fn a_folded_root_with_a_tid_is_a_thread() {
    let folded = run("fold --thread worker-2", "java-lambdas.txt").stacks();
    assert_eq!(total(&folded), 70.0);
    assert!(
        folded
            .keys()
            .all(|stack| stack.starts_with("[worker-2 tid=102];java/"))
    );
}

#[test]
fn spaces_around_a_semicolon_are_no_part_of_a_name() {
    let folded = Place::new().pipe("fold -", "main; read_[k] ;copy 2\nmain;read;copy 1\n");
    assert_eq!(folded.stacks(), stacks("main;read;copy 3"));
}

#[test]
fn an_event_is_found_by_its_short_name() {
    let cycles = run("fold --event cycles", "event-modifiers.txt.gz");
    assert_eq!(total(&cycles.stacks()), 500.0);
    let text = perf_text("sched:sched_switch", &["app;wait"]) + &perf_text("cycles", &["app;run"]);
    let switches = Place::new().pipe("fold --event sched_switch -", text);
    assert_eq!(switches.stacks(), stacks("app;wait 1"));
}

#[test]
fn one_skipped_sample_is_singular() {
    let file = r#"{"shared": {"frames": [{"name": "a"}]}, "profiles": [
        {"unit": "seconds", "startValue": 0, "samples": [[0], [0]], "weights": [1]}]}"#;
    Place::new()
        .pipe("fold -", file)
        .warns("skipped 1 sample without");
}
