//! The command's manners: exit codes, streams, and care for the user's files.

use std::process::Stdio;

use crate::samples::{kiln_text, perf_text};
use crate::support::{Place, SMALL};

#[test]
fn the_output_is_named_after_the_input_and_summed_up_in_one_line() {
    let place = Place::new();
    place.write("runs/v1.2.perf.txt.gz", place.read("s"));
    let outcome = place.run(&format!("runs/v1.2.perf.txt.gz {SMALL}")).ok();
    assert!(
        outcome.out.starts_with("v1.2.gif: ")
            && outcome.out.lines().count() == 1
            && outcome.err.is_empty()
    );
    assert_eq!(place.names(""), ["runs", "s", "v1.2.gif"]);
    let quiet = place.pipe(&format!("- {SMALL} --quiet"), kiln_text()).ok();
    assert!(quiet.out.is_empty() && quiet.err.is_empty());
}

#[test]
fn a_command_after_an_option_is_misuse_unless_it_names_a_file() {
    let place = Place::new();
    place
        .run("--style blog demo")
        .fails(2, "flamereel demo [OPTIONS]");
    place.write("demo", place.read("s"));
    place.run("--style blog demo -o a.png").ok();
}

#[test]
fn misuse_exits_2_and_names_the_limit() {
    let place = Place::new();
    for (options, words) in [
        ("--size 9000x10", "8192"),
        ("--size 0x10", "8192"),
        ("--windows 20001", "20000"),
        ("--window 1us", "20000"),
        ("--windows 1000 --tween 100", "20000"),
        ("--fps 60", "50 fps"),
        ("--smooth NaN", "--smooth"),
        ("--max-size lots", "5MB"),
        ("--flamechart --reverse", "cannot be combined"),
        ("-o a.bmp", ".gif"),
    ] {
        place.run(&format!("s {options}")).fails(2, words);
    }
    assert_eq!(place.names(""), ["s"]);
}

#[test]
fn an_earlier_output_survives_every_failure() {
    let place = Place::new();
    place.write("a.gif", "earlier");
    place.write("empty", "");
    for arguments in [
        "missing",
        "empty",
        "s --from 99",
        "s --background missing.png",
        "s --max-size 100",
        "s -o no/such/b.gif",
    ] {
        place
            .run(&format!("{arguments} -o a.gif"))
            .fails(1, "error: ");
    }
    assert!(place.read("a.gif") == b"earlier" && place.names("") == ["a.gif", "empty", "s"]);
}

#[test]
fn an_output_never_replaces_an_input() {
    let place = Place::new();
    place.write("p.gif", kiln_text());
    place.write("w/0000.folded", "a;b 1\n");
    place.run(&format!("s {SMALL} -o b.gif")).ok();
    for arguments in [
        "p.gif -o ./p.gif",
        "s --background b.gif -o b.gif",
        "s --diff p.gif -o p.gif",
        "fold s -o s",
        "fold w --windows 1 -o w/",
    ] {
        place.run(arguments).fails(2, "would replace the input");
    }
}

#[test]
fn frames_from_an_earlier_longer_run_are_kept_and_mentioned() {
    let place = Place::new();
    place.run(&format!("s {SMALL} -o a/b/")).ok();
    place
        .run(&format!("s {SMALL} --loop forward -o a/b/"))
        .warns("0013.png");
    assert_eq!(place.names("a/b").len(), 24);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let place = Place::new();
    for arguments in ["fold s", "info s", "man", "completions bash"] {
        let mut child = place
            .command(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{arguments}"
        );
    }
}

#[test]
fn escape_sequences_in_names_never_reach_the_terminal() {
    let place = Place::new();
    place.write(
        "p",
        perf_text([(0.0, "a\x1b]0;x\x07"), (1.0, "b\u{9b}2J")])
            .replace("kiln ", "k\x1b[2J ")
            .replace("cpu-clock", "e\x1b[H"),
    );
    for arguments in [
        "info p",
        "fold p",
        "fold p --event none",
        "p --size 50x50 --json",
    ] {
        let outcome = place.run(arguments);
        assert!(
            !(outcome.out + &outcome.err).contains(['\x1b', '\x07', '\u{9b}']),
            "{arguments}"
        );
    }
}

#[test]
fn help_manual_and_completions() {
    let place = Place::new();
    let short = place.run("-h").ok().out;
    assert!(
        short.starts_with("Examples:")
            && short.lines().count() <= 24
            && short.lines().all(|line| line.len() <= 80),
        "{short}"
    );
    let long = place.run("--help").ok().out;
    assert!(
        [
            "Samples:",
            "Views:",
            "--flamechart",
            "slack-emoji:",
            "NAME-{n}.png",
            "50 frames"
        ]
        .iter()
        .all(|words| long.contains(words))
    );
    assert!(
        place.run("man").ok().out.contains("{n}.png")
            && place.run("completions zsh").ok().out.contains("--max-size")
    );
    place.run("play s").fails(1, "needs a terminal");
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_the_earlier_file_and_no_litter() {
    use rustix::process::{Pid, Signal, kill_process};
    let place = Place::new();
    place.write("a.gif", "earlier");
    let mut child = place
        .command("s --windows 100 --tween 150 -o a.gif")
        .spawn()
        .unwrap();
    while !place
        .names("")
        .iter()
        .any(|name| name.starts_with('.') && !place.names(name).is_empty())
    {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(place.read("a.gif") == b"earlier" && place.names("") == ["a.gif", "s"]);
}
