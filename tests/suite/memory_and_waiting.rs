//! Leaks and stalls.

use serde_json::{Value, json};

use crate::support::{Place, repository};

fn place_with_service() -> Place {
    let place = Place::new();
    place.write(
        "j",
        std::fs::read(repository("tests/data/real/service.jfr.gz")).unwrap(),
    );
    place
}

fn info(place: &Place, arguments: &str) -> Value {
    place.run(&format!("info {arguments} --json")).json()
}

fn headline(info: &Value) -> &str {
    info["finding"]["headline"].as_str().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn svg(place: &Place, arguments: &str) -> String {
    place
        .run(&format!("{arguments} --style blog --fps 2 -o x.svg"))
        .ok();
    place.text("x.svg")
}

/// Go's heap text, with every allocation sampled. Each row is a function, its live and its allocated MB.
fn go_heap(rows: &[(&str, u64, u64)]) -> String {
    let count = rows.len();
    let row = |(index, (name, live, all)): (usize, &(&str, u64, u64))| {
        let (live, all, at) = (live * 1_000_000, all * 1_000_000, 0x1000 * (index + 1));
        format!(
            "1: {live} [1: {all}] @ {:#x} 0x91\n#\t{at:#x}\tmain.{name}+0x1\t/srv/a.go:1\n#\t0x90\tmain.main+0x1\t/srv/a.go:9\n\n",
            at + 1
        )
    };
    let body: String = rows.iter().enumerate().map(row).collect();
    format!("heap profile: {count}: 0 [{count}: 0] @ heap/2\n{body}")
}

fn place_with_heaps(cache: impl Fn(u64) -> u64, count: u64) -> Place {
    let place = Place::new();
    for n in 0..count {
        let garbage = [5, 60, 20][n as usize % 3];
        let rows = [
            ("loadTable", 300, 300),
            ("addToCache", cache(n), 90),
            ("render", garbage, 1000 * (n + 5)),
        ];
        place.write(&format!("heap/{n}"), go_heap(&rows));
    }
    place
}

#[test]
fn snapshots_are_never_added_up_and_the_subject_is_what_grows() {
    // More snapshots than windows too.
    for count in [12, 89] {
        let place = place_with_heaps(|n| 2 + n * 88 / (count - 1), count);
        let info = info(&place, "heap");
        assert_eq!(headline(&info), "main.addToCache grows from 2 MB to 90 MB");
        let last = 390e6 + [5e6, 60e6, 20e6][(count as usize - 1) % 3];
        assert_eq!(
            info["measure"],
            json!({"name": "live", "unit": "bytes", "total": last as u64})
        );
        assert_eq!(place.run("fold heap").stacks().values().sum::<f64>(), last);
        let drawn = svg(&place, "heap");
        assert!(
            drawn.contains(">300 MB<") && drawn.contains(">90 MB<") && !drawn.contains(" GB<"),
            "{count}"
        );
        place
            .run("heap --cumulative --size 200x120 --fps 2")
            .warns("never added up");
    }
}

#[test]
fn a_cache_that_fills_and_garbage_that_comes_and_goes_are_no_leak() {
    let place = place_with_heaps(|n| if n < 2 { 2 } else { 90 }, 12);
    let info = info(&place, "heap");
    assert_eq!(info["finding"]["kind"], "steady");
    assert_eq!(
        headline(&info),
        "main.loadTable holds 300 MB of the 410 MB in use"
    );
}

#[test]
fn running_totals_become_differences_and_a_fall_is_a_restart() {
    let place = place_with_heaps(|_| 90, 12);
    let allocated = |arguments: &str| {
        number(&info(&place, &format!("{arguments} --event alloc_space"))["measure"]["total"])
    };
    assert_eq!(allocated("heap"), 11e9);
    assert_eq!(
        headline(&info(&place, "heap --event alloc_space")),
        "main.render allocates 11 GB of 11 GB"
    );
    assert_eq!(allocated("heap/1 heap/0"), allocated("heap/0"));
}

#[test]
fn allocation_is_in_bytes_and_bytes_a_second() {
    let place = place_with_service();
    assert!(
        headline(&info(&place, "j --event alloc"))
            .starts_with("Svc.renderPage allocates 660 MB of 703 MB")
    );
    let drawn = svg(&place, "j --event alloc --no-tour");
    assert!(drawn.contains(">660 MB<") && drawn.matches(" MB/s<").count() > 3);
}

#[test]
fn survivors_name_the_leak_and_the_heap_gives_its_size() {
    let info = info(&place_with_service(), "j --event live");
    // `jfr print` has 230 old objects, and 6.5 MiB and 112.3 MiB after the first and the last collection.
    assert_eq!(
        headline(&info),
        "Svc.rememberSession allocated 229 of 230 sampled survivors, as the heap grew from 6.8 MB to 118 MB"
    );
    assert!((number(&info["measure"]["total"]) / 118e6 - 1.0).abs() < 0.01);
    assert!((number(&info["finding"]["start_s"]) - 3.0).abs() < 0.3);
}

#[test]
fn a_stall_is_on_the_recordings_clock_and_names_the_holder() {
    let place = place_with_service();
    let locks = info(&place, "j --event lock");
    assert_eq!(
        headline(&locks),
        "4 threads lose 11.1 s in Svc.lookupCache, behind cache-refresher"
    );
    assert!((number(&locks["finding"]["start_s"]) - 5.0).abs() < 0.1);
    assert!((number(&locks["duration_s"]) - 10.0).abs() < 0.1);
    let first = info(&place, "j --event lock --from 4 --to 5.8");
    assert!(
        (number(&first["measure"]["total"]) - 2.8).abs() < 0.1,
        "{first}"
    );
    let drawn = svg(&place, "j --event lock");
    assert!(
        ["http-0", "http-3", "cache-refresher"]
            .iter()
            .all(|lane| drawn.contains(&format!(">{lane}<")))
    );
    assert!(!svg(&place, "j --event lock --hide cache-refresher").contains("refresher"));
    assert!(
        !place
            .run("j --event lock --for card")
            .ok()
            .err
            .contains("rate")
    );
}

#[test]
fn info_tells_the_stories_of_other_events() {
    let place = place_with_service();
    let events: Vec<Value> = info(&place, "j")["other_findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["event"].clone())
        .collect();
    assert_eq!(events, ["lock", "live"]);
    assert!(
        place
            .run("info j")
            .ok()
            .out
            .contains("With --event lock: 4 threads lose 11.1 s")
    );
}

/// Four nameless threads that alternate between two calls. `save` takes 3 s once, from `held(thread)`.
fn crawl(held: impl Fn(u64) -> u64) -> String {
    let mut events = Vec::new();
    for thread in 1..=4 {
        let (mut millis, mut was_held) = (thread, false);
        while millis < 20_000 {
            let is_held = !was_held && millis >= held(thread);
            was_held |= is_held;
            for (name, length) in [("fetch", 80), ("save", if is_held { 3000 } else { 20 })] {
                events.push(json!({"ph": "X", "name": name, "pid": 1, "tid": thread, "ts": millis * 1000, "dur": length * 1000}));
                millis += length;
            }
        }
    }
    Value::from(events).to_string()
}

#[test]
fn threads_on_the_clock_stall_only_if_they_stop_together() {
    let place = Place::new();
    place.write("together", crawl(|_| 8000));
    place.write("in-turn", crawl(|thread| 4000 * thread - 2000));
    let together = info(&place, "together");
    assert_eq!(headline(&together), "4 threads lose 12.0 s in save");
    assert!(!headline(&info(&place, "in-turn")).contains("lose"));
    for thread in together["threads"].as_array().unwrap() {
        let mut command = place.command("info together --json --thread");
        let alone =
            crate::support::outcome(command.arg(thread["name"].as_str().unwrap()), b"").json();
        assert_eq!(alone["samples"], thread["samples"]);
    }
    place.write("folded", "main 5\n");
    assert_eq!(info(&place, "folded")["threads"], json!([]));
}

/// Ten dumps, a second apart. Three workers are at `stack` in the fifth to the seventh.
fn dumps(state: &str, stack: &str) -> String {
    let thread = |name: &str, state: &str, stack: &str| {
        format!(
            "\"{name}\" #1 prio=5\n   java.lang.Thread.State: {state}\n{stack}\tat shop.Main.run(Main.java:1)\n\n"
        )
    };
    let dump = |second: u32| {
        let mut text = format!("2026-01-05 10:00:0{second}\nFull thread dump OpenJDK:\n\n");
        for worker in 0..3 {
            text += &match (4..7).contains(&second) {
                true => thread(&format!("worker-{worker}"), state, stack),
                false => thread(
                    &format!("worker-{worker}"),
                    "RUNNABLE",
                    "\tat shop.Page.render(Page.java:1)\n",
                ),
            };
        }
        text + &thread(
            "janitor",
            "RUNNABLE",
            "\tat shop.Cache.sweep(Cache.java:9)\n\t- locked <0x7a> (a shop.Cache)\n",
        ) + "JNI global refs: 1\n\n"
    };
    (0..10).map(dump).collect()
}

#[test]
fn thread_dumps_show_a_stall_but_not_in_an_idle_pool() {
    let place = Place::new();
    place.write(
        "blocked",
        dumps(
            "BLOCKED",
            "\tat shop.Cache.lookUp(Cache.java:3)\n\t- waiting to lock <0x7a> (a shop.Cache)\n",
        ),
    );
    let locks = info(&place, "blocked --event lock");
    assert_eq!(
        headline(&locks),
        "3 threads lose 9.0 s in Cache.lookUp, behind janitor"
    );
    assert_eq!(locks["finding"]["start_s"], 4.0);
    let idle = "\tat jdk.internal.misc.Unsafe.park(Native Method)\n\tat java.util.concurrent.LinkedBlockingQueue.take(Q.java:1)\n";
    place.write("idle", dumps("WAITING", idle));
    let all = info(&place, "idle --event wall");
    assert!(
        all["other_findings"] == json!([]) && !headline(&all).contains("lose"),
        "{all}"
    );
}

#[test]
fn off_cpu_waits_end_at_their_sample_and_sleep_is_no_stall() {
    let wait = |thread: u32, end: f64, seconds: f64, leaf: &str| {
        let nanos = (seconds * 1e9) as u64;
        format!(
            "app {thread} {end:.6}: {nanos} offcpu-time:\n\t1 {leaf} (/lib/libc.so.6)\n\t2 commit (/bin/app)\n\t3 main (/bin/app)\n\n"
        )
    };
    let place = Place::new();
    for (leaf, expected) in [
        ("pthread_mutex_lock", "2 threads lose 4.0 s in commit"),
        ("clock_nanosleep", "Threads wait idly"),
    ] {
        let edges = [wait(9, 10.01, 0.01, leaf), wait(9, 20.0, 0.01, leaf)];
        place.write(
            "p",
            [
                edges[0].clone(),
                wait(7, 16.0, 2.0, leaf),
                wait(8, 16.0, 2.0, leaf),
                edges[1].clone(),
            ]
            .concat(),
        );
        let info = info(&place, "p");
        assert!(headline(&info).starts_with(expected), "{info}");
        assert!(
            info["finding"]["start_s"]
                .as_f64()
                .is_none_or(|start| start == 4.0)
        );
    }
}

/// Runs a recipe of the manual. Gives the number that its program prints, and the first JSON object.
#[cfg(unix)]
fn recipe(heading: &str) -> (f64, Value) {
    let place = Place::new();
    for program in ["leak.go", "leak.js", "stall.go", "stall.py"] {
        place.write(
            program,
            std::fs::read(repository("tests/data/programs").join(program)).unwrap(),
        );
    }
    let outcome = place.recipe("docs/memory-and-waiting.md", heading).ok();
    let all = outcome.out.lines().chain(outcome.err.lines());
    let counted = all
        .clone()
        .find_map(|line| line.split(' ').next()?.parse().ok());
    (
        counted.unwrap(),
        all.filter(|line| line.starts_with('{'))
            .find_map(|line| serde_json::from_str(line).ok())
            .unwrap(),
    )
}

#[cfg(unix)]
#[test]
#[ignore = "needs go, node and py-spy"]
fn the_recipes_find_their_subject_and_agree_with_the_programs_own_count() {
    for (heading, subject, unit) in [
        ("A leak in Go", "main.addToCache", 1e6),
        ("A leak in Node", "rememberSession", 1e6),
        ("A stall in Go", "main.lookUp", 1.0),
        ("A stall in Python", "save", 1.0),
    ] {
        let (counted, report) = recipe(heading);
        assert_eq!(report["finding"]["function"], subject, "{report}");
        let stated: f64 = headline(&report)
            .rsplit(' ')
            .find_map(|word| word.parse().ok())
            .unwrap();
        assert!(
            (stated * unit / counted - 1.0).abs() < 0.1,
            "{counted} and {report}"
        );
    }
}
