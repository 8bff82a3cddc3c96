//! Which functions a finding names: its path, its detail, and whose code they are.

use crate::findings::{info, recording};
use crate::support::Place;

#[test]
fn a_file_of_many_small_functions_is_named_and_so_is_a_generic_functions_file() {
    let in_file =
        |name: &str| format!("main (app.py:1);check (lint.py:2);{name} (indent.py:3) 20\n");
    let mut folded: String = ["offset", "width", "token", "line"].map(in_file).concat();
    folded += "main (app.py:1);check (lint.py:2);semi (semi.py:3) 20\n";
    assert_eq!(info(&folded)["finding"]["function"], "indent.py");
    let generic = "main (app.py:1);run (jobs.py:2) 70\nmain (app.py:1);report (app.py:9) 30\n";
    assert_eq!(info(generic)["finding"]["function"], "run (jobs.py)");
}

fn path(folded: &str) -> Vec<(String, f64)> {
    let found = info(folded);
    let steps = found["finding"]["path"].as_array().unwrap().iter();
    steps
        .map(|step| {
            (
                step["function"].as_str().unwrap().to_owned(),
                step["share"].as_f64().unwrap(),
            )
        })
        .collect()
}

#[test]
fn a_path_passes_over_handlers_and_is_not_scattered_by_recursion() {
    let folded = "main;serve;invoke;handleRequest;render_page;walk;escape 200\n\
                  main;serve;invoke;handleRequest;render_page;walk;visit;walk;escape 150\n\
                  main;serve;invoke;handleRequest;render_page;walk;visit;walk 100\n\
                  main;serve;invoke;handleRequest;render_page;layout 150\n\
                  main;serve;invoke;handleRequest;authorise 200\nmain;serve;poll_sockets 200\n";
    let wanted = [("render_page", 0.6), ("walk", 0.45), ("escape", 0.35)];
    assert_eq!(
        path(folded),
        wanted.map(|(name, share)| (name.to_owned(), share))
    );
    let text = Place::new().pipe("info -", folded).ok().out;
    assert!(
        text.contains("60%  render_page\n   45%  └ walk\n   35%    └ escape"),
        "{text}"
    );
}

#[test]
fn one_hot_function_is_a_path_of_one_step() {
    assert_eq!(
        path("main;simulate;advance 80\nmain;simulate;advance;sqrt_of 20\n")[0].0,
        "advance"
    );
    assert_eq!(
        path("main;simulate;advance 100\n"),
        [("advance".to_owned(), 1.0)]
    );
}

#[test]
fn things_that_share_the_cost_are_named_in_place_of_their_caller() {
    let found = info("main;compile;lex 36\nmain;compile;typecheck 34\nmain;compile;link 30\n");
    assert_eq!(
        found["finding"]["headline"],
        "lex takes 36% of the samples, typecheck 34%, and link 30%"
    );
}

#[test]
fn an_installed_program_is_own_code_and_its_dependencies_are_not() {
    let frame = |name: &str, package: &str| {
        format!("{name} (/v/lib/python3.12/site-packages/{package}/a.py:1)")
    };
    let start = format!(
        "<module> (/v/bin/mkdocs:8);{};{}",
        frame("invoke", "click"),
        frame("build_site", "mkdocs")
    );
    let page = format!(
        "{start};{};{}",
        frame("render_page", "mkdocs"),
        frame("highlight", "pygments")
    );
    let folded = format!(
        "{page};{} 60\n{start};{} 40\n",
        frame("get_tokens", "pygments"),
        frame("copy_files", "mkdocs")
    );
    let finding = &info(folded)["finding"];
    assert_eq!(
        [&finding["function"], &finding["detail"]],
        ["render_page", "highlight (pygments)"]
    );
    assert_eq!(finding["path"][0]["file"], "a.py");
}

#[test]
fn a_stage_whose_only_callee_does_the_work_itself_names_that_callee() {
    let place = Place::new();
    let stages = [
        "main;order;swap 300",
        "main;position;simplex 500\nmain;position;simplex;enter 200",
    ];
    for index in 0..10 {
        place.write(
            &format!("run/{index}"),
            format!("{}\n", stages[usize::from(index > 2)]),
        );
    }
    let finding = &place.run("info run --json").json()["finding"];
    assert_eq!(
        (&finding["function"], &finding["detail"]),
        (&"position".into(), &"simplex".into())
    );
}

#[test]
fn a_templates_function_is_named_with_its_file() {
    let stack = |template: &str, count: u32| {
        format!(
            "<module> (app.py:1);show (app.py:9);block_content (templates/{template}:7) {count}\n"
        )
    };
    let folded = stack("cart.html", 500)
        + &stack("home.html", 100)
        + "<module> (app.py:1);load (app.py:3) 300\n";
    let last = &info(folded)["finding"]["path"][1];
    assert_eq!(last["function"], "block_content (cart.html)");
    assert_eq!(last["file"], "cart.html");
    assert!((last["share"].as_f64().unwrap() - 5.0 / 9.0).abs() < 1e-3);
}

#[test]
fn an_es_module_that_is_slow_to_load_is_not_taken_for_the_program() {
    let at = |function: &str, file: &str| format!("{function} file:///app/node_modules/{file}");
    let run = "run node:internal/modules/esm/module_job:250";
    let shrink = [
        at("(anonymous)", "kiln/lib/cli.js:40"),
        at("shrinkFile", "kiln/lib/cli.js:60"),
    ]
    .join(";");
    let folded = [
        format!("{run};{} 9", at("(anonymous)", "tables/index.js:1")),
        format!("{run};{} 2", at("(anonymous)", "kiln/bin/kiln.js:1")),
        format!("{shrink};{} 200", at("enter", "kiln/plugins/paths.js:12")),
        format!("{shrink} 400"),
        format!("{} 300", at("writeOutput", "kiln/lib/cli.js:90")),
    ];
    assert_eq!(
        info(folded.join("\n"))["finding"]["headline"],
        "shrinkFile takes 66% of the samples, 33% of it in enter (paths.js)"
    );
}

#[test]
fn a_closure_is_listed_with_the_function_whose_label_it_has() {
    let check = "<module> (app.py:1);check (app.py:5)";
    let found = info(format!(
        "{check} 30\n{check};check.<locals>.<listcomp> (app.py:6) 30\n<module> (app.py:1);scan (app.py:9) 40\n"
    ));
    assert_eq!(
        found["hottest"],
        serde_json::json!([{"name": "check", "share": 0.6}, {"name": "scan", "share": 0.4}])
    );
}

#[test]
fn a_stripped_library_is_the_detail_of_the_stripped_program_that_calls_it() {
    let own = "app;[unknown]@/usr/bin/kiln";
    let library = format!("{own};[unknown]@/usr/lib/libz.so.1");
    let found = info(recording(&[(2, &[own, own, own, &library, &library])]));
    assert_eq!(
        found["finding"]["headline"],
        "kiln takes 100% of CPU time, 40% of it in libz, but has no symbols"
    );
}

#[test]
fn a_dependencys_bare_function_is_named_with_its_package_once() {
    let yaml = |function: &str| format!("{function} file:///app/node_modules/yaml/a.js:7");
    let (serve, parse) = ("serve file:///app/server.js:3", yaml("parse"));
    let folded = format!(
        "{serve};{parse};{} 40\n{serve};{parse} 20\n{serve} 40\n",
        yaml("lex")
    );
    assert_eq!(
        info(folded)["finding"]["headline"],
        "yaml's parse takes 60% of the samples, mostly in lex"
    );
}
