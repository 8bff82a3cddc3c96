//! Waiting, loading and closures are known by a frame's name, in any format.

use serde_json::Value;

use crate::support::{Place, corpus, outcome};

fn finding(folded: &str) -> Value {
    Place::new().pipe("info - --json", folded).json()["finding"].take()
}

#[test]
fn a_wait_is_the_innermost_frame_and_an_event_loop_also_calls_work() {
    let stacks = "_worker (gevent/threadpool.py:195);wait (gevent/_threading.py:112) 500\n\
        run (gevent/hub.py:647) 300\n\
        run (gevent/hub.py:647);rank (shop/ranking.py:18) 150\n\
        run (gevent/hub.py:647);render (shop/pages.py:9) 50\n";
    assert_eq!(
        finding(stacks)["headline"],
        "80% of the time is waiting, and rank takes 75% of the rest"
    );
}

#[test]
fn yielding_and_a_debuggers_wait_count_for_no_caller() {
    for wait in [
        "__sched_yield;do_syscall_64;schedule",
        "inspectorWaitForDebugger node:inspector:197",
    ] {
        let stacks = format!("main;solve;{wait} 500\nmain;solve 300\nmain;report 200\n");
        assert_eq!(
            finding(&stacks)["headline"],
            "50% of the time is waiting, and solve takes 60% of the rest"
        );
    }
}

#[test]
fn importing_a_package_is_loading_however_long_it_takes() {
    let import = "_find_and_load (<frozen importlib._bootstrap>:1176)";
    let stacks = format!(
        "<module> (cli.py:3);{import};<module> (pandas/__init__.py:11) 850\n<module> (cli.py:9);summarise (cli.py:20) 150\n"
    );
    assert_eq!(
        finding(&stacks)["headline"],
        "Loading modules takes 85% of the samples, mostly in pandas"
    );
}

#[test]
fn an_async_function_has_its_own_name() {
    let stacks = "main;shop::list_items::_{{closure}};serde_json::ser::to_vec 550\nmain;shop::login::_{{closure}} 150\nmain;writev 300\n";
    assert_eq!(finding(stacks)["function"], "shop::list_items");
}

#[test]
fn thread_dumps_may_lack_a_title_or_have_a_logs_prefix() {
    let place = Place::new();
    let thread = |method: &str| {
        format!("\"main\" prio=5 Id=1 RUNNABLE\n\tat app//Shop.{method}(Shop.java:9)\n\n")
    };
    let untitled = ["priceAll", "indexAll", "priceAll"].map(thread).concat();
    assert_eq!(
        place.pipe("fold -", untitled).ok().out,
        "Shop.indexAll 1\nShop.priceAll 2\n"
    );

    let dumps = crate::kept_files::real_dumps();
    let logged = |(number, line): (usize, &str)| {
        format!("app-1  | 10:18:{:02} {line}\ndb-1   | ready\n", number % 60)
    };
    let log: String = dumps.lines().enumerate().map(logged).collect();
    assert_eq!(
        place.pipe("fold - --event wall", log).stacks(),
        place.pipe("fold - --event wall", dumps).stacks()
    );
}

#[test]
fn advice_on_missing_names_fits_the_program() {
    for (stack, wanted, unwanted) in [
        ("git;[git];[git]", "symbols of git", "perf-basic-prof"),
        (
            "node;[unknown];[unknown];[unknown]",
            "--perf-basic-prof",
            "unstripped",
        ),
    ] {
        let said = Place::new()
            .pipe("info -", format!("{stack} 500\n"))
            .warns(wanted);
        assert!(!said.err.contains(unwanted));
    }
}

#[test]
#[ignore = "needs the faults beside the corpus"]
fn real_files_of_each_kind_get_their_names() {
    let run = |name: &str| {
        outcome(
            Place::new()
                .command("info")
                .arg(corpus().join("../faults/names").join(name)),
            b"",
        )
    };
    for (name, words) in [
        ("tokio-handlers.svg", "list_items takes 55%"),
        (
            "pyspy-idle-hub.svg",
            "94% of the time is waiting, and rank takes 75% of the rest",
        ),
        (
            "pyspy-imports.svg",
            "Loading modules takes 85% of the samples, mostly in pandas",
        ),
        ("threadmxbean.txt", "Shop.priceAll takes 75%"),
        ("jstack-compose-log.txt", "jstack: "),
    ] {
        assert!(run(name).ok().out.contains(words), "{name}");
    }
    run("node-prof.log.gz").fails(1, "node --cpu-prof");
}

#[test]
#[ignore = "needs perf and Go"]
fn a_stripped_go_program_has_its_names() {
    let place = Place::new();
    place.write("kiln.go", crate::samples::fixture("record/kiln.go"));
    place.tool("go", "build -ldflags=-s kiln.go");
    let report = place
        .run("record --time 1 --size 200x120 -o a.png --json -- ./kiln")
        .json();
    assert!(
        report["finding"]["function"]
            .as_str()
            .unwrap()
            .starts_with("main."),
        "{report}"
    );
}
