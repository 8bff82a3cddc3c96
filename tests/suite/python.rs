//! cProfile's data and pyinstrument's sessions.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::samples::fixture;
use crate::support::{Place, corpus, outcome};

/// Each function's seconds with its callees and without, by its name.
fn totals(stacks: &BTreeMap<String, f64>) -> BTreeMap<&str, [f64; 2]> {
    let mut totals: BTreeMap<&str, [f64; 2]> = BTreeMap::new();
    for (stack, micros) in stacks {
        let mut frames: Vec<&str> = stack.split(';').collect();
        totals.entry(frames[frames.len() - 1]).or_default()[1] += micros / 1e6;
        frames.sort_unstable();
        frames.dedup();
        frames
            .iter()
            .for_each(|frame| totals.entry(frame).or_default()[0] += micros / 1e6);
    }
    totals
}

/// `expected` is what `pstats-totals.py` prints. Gives the largest error, as a share of all time.
fn largest_error(stacks: &BTreeMap<String, f64>, expected: &[u8]) -> f64 {
    let expected: BTreeMap<String, [f64; 2]> = serde_json::from_slice(expected).unwrap();
    let (totals, all) = (totals(stacks), stacks.values().sum::<f64>() / 1e6);
    let error = |(frame, wanted): (&String, &[f64; 2])| {
        let found = totals.get(&**frame).copied().unwrap_or_default();
        (found[0] - wanted[0])
            .abs()
            .max((found[1] - wanted[1]).abs())
            / all
    };
    assert!(expected.len() > 5);
    expected.iter().map(error).fold(0.0, f64::max)
}

#[test]
fn totals_agree_with_pstats_also_through_recursion() {
    for version in ["3.8", "3.13"] {
        let stacks = Place::new()
            .pipe("fold -", fixture(&format!("python/{version}.prof")))
            .stacks();
        let error = largest_error(&stacks, &fixture(&format!("python/{version}.json")));
        assert!(error < 0.001, "{version}: {error}");
    }
}

#[test]
#[ignore = "needs Python and the corpus"]
fn totals_of_real_programs_agree_with_pstats() {
    let place = Place::new();
    place.write("totals.py", fixture("python/pstats-totals.py"));
    place.write(
        "imports.py",
        "import argparse, asyncio, email.parser, json, pprint, re\npprint.pformat(vars(re))\n",
    );
    place.tool("python3", "-m cProfile -o imports.prof imports.py");
    place.write(
        "other.prof.gz",
        std::fs::read(corpus().join("../corpus-more/unread/cprofile.prof.gz")).unwrap(),
    );
    place.tool("gzip", "-d other.prof.gz");
    for name in ["imports.prof", "other.prof"] {
        let expected = place.tool("python3", &format!("totals.py {name}"));
        let error = largest_error(
            &place.run(&format!("fold {name}")).stacks(),
            expected.as_bytes(),
        );
        assert!(error < 0.001, "{name}: {error}");
    }
}

type Row<'a> = (&'a str, f64, &'a [(&'a str, f64)]);

/// A profile in `marshal`'s format. Each row is a function, its own seconds, and its callers with their totals.
fn pstats(file: &str, rows: &[Row]) -> Vec<u8> {
    let text = |text: &str| [&[b'z', text.len() as u8], text.as_bytes()].concat();
    let key = |name: &str| [&b")\x03"[..], &text(file), b"i\x01\0\0\0", &text(name)].concat();
    let numbers = |calls: u8, own: f64, total: f64| {
        let count = [b'i', calls, 0, 0, 0];
        [
            &count[..],
            &count,
            b"g",
            &own.to_le_bytes(),
            b"g",
            &total.to_le_bytes(),
        ]
        .concat()
    };
    let mut bytes = vec![b'{'];
    for &(name, own, callers) in rows {
        let callees = rows
            .iter()
            .flat_map(|row| row.2)
            .filter(|call| call.0 == name);
        let total = own + callees.map(|call| call.1).sum::<f64>();
        bytes.extend(
            [
                &key(name)[..],
                b")\x05",
                &numbers(callers.len().max(1) as u8, own, total),
                b"{",
            ]
            .concat(),
        );
        for &(caller, part) in callers {
            bytes.extend(
                [
                    &key(caller)[..],
                    b")\x04",
                    &numbers(1, own * part / total, part),
                ]
                .concat(),
            );
        }
        bytes.push(b'0');
    }
    bytes.push(b'0');
    bytes
}

#[test]
fn no_step_rests_on_an_estimate_and_the_picture_says_that_stacks_are_estimated() {
    // Nothing says how much of `deflate` is beneath `save_page`.
    let profile = pstats(
        r"C:\Program Files (x86)\shop\app.py",
        &[
            ("main", 0.0, &[]),
            ("save_page", 2.0, &[("main", 7.0)]),
            ("save_index", 1.0, &[("main", 3.0)]),
            ("write_out", 0.1, &[("save_page", 5.0), ("save_index", 2.0)]),
            ("deflate", 3.9, &[("write_out", 3.9)]),
            ("checksum", 3.0, &[("write_out", 3.0)]),
        ],
    );
    let place = Place::new();
    let report = place.pipe("- --style blog -o a.svg --json", profile).json();
    let path = report["finding"]["path"].as_array().unwrap();
    let measured = [
        ("save_page", 0.7),
        ("write_out", 0.7),
        ("write_out", 0.5),
        ("deflate", 0.39),
    ];
    for step in path {
        let is_it = |&(name, share): &(&str, f64)| {
            step["function"] == name && (step["share"].as_f64().unwrap() - share).abs() < 0.001
        };
        assert!(
            measured.iter().any(is_it) && step["file"] == "app.py",
            "{step}"
        );
    }
    assert!(!path.is_empty() && place.text("a.svg").contains("stacks estimated"));
}

#[test]
fn no_stated_size_is_trusted() {
    let huge_text = b"{)\x03u\xff\xff\xff\x7f".to_vec();
    let huge_tuple = b"{)\x03(\xff\xff\xff\x7fi\0\0\0\0".to_vec();
    let itself = b"\xfb)\x03r\0\0\0\0".to_vec();
    let deep = [&b"{)\x03"[..], &b")\x01".repeat(100_000)].concat();
    for bytes in [huge_text, huge_tuple, itself, deep] {
        Place::new()
            .pipe("fold -", bytes)
            .fails(1, "cut off or damaged");
    }
}

#[test]
fn a_session_has_its_times_and_classes_and_none_of_pyinstruments_frames() {
    let place = Place::new();
    place.write("p", fixture("python/kiln.pyisession"));
    let session: Value = serde_json::from_slice(&place.read("p")).unwrap();
    let records = session["frame_records"].as_array().unwrap().iter();
    let seconds: f64 = records.map(|record| record[1].as_f64().unwrap()).sum();
    let info = place.run("info p --json").json();
    assert!(
        (info["duration_s"].as_f64().unwrap() - seconds).abs() < 0.002,
        "{info}"
    );
    assert_eq!(info["finding"]["function"], "Kiln.bake");
    let stacks = outcome(&mut place.command("fold p"), b"").stacks();
    assert!(
        stacks
            .keys()
            .all(|stack| stack.starts_with("<module> (kiln.py:")),
        "{stacks:?}"
    );
}
