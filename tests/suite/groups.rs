//! Boxes that stand for several functions or calls: `--group`, merged and gathered boxes.

use crate::findings::recording;
use crate::support::{Place, stacks};

#[test]
fn groups_replace_functions() {
    let folded = "main (/app/a.py:1);load (/app/a.py:5);get (/v/site-packages/orm/q.py:2);run (/v/site-packages/orm/sql.py:9) 3\n\
                  main (/app/a.py:1);shop::Cart::total;shop::Cart::sum 2\n";
    let fold = |by: &str| {
        Place::new()
            .pipe(&format!("fold - --group {by}"), folded)
            .stacks()
    };
    assert_eq!(fold("file"), stacks("a.py;q.py;sql.py 3\na.py;Cart 2"));
    assert_eq!(fold("package"), stacks("a.py;orm 3\na.py;shop 2"));
}

#[test]
fn a_merged_box_is_labelled_as_fold_names_it() {
    let folded = "main;lex /app/marked/a.js:1 30\nmain;parse /app/marked/b.js:2 40\n";
    let found = Place::new()
        .pipe("info --json - --rename .*/marked/.*=markdown", folded)
        .json();
    assert_eq!(
        found["hottest"],
        serde_json::json!([{"name": "markdown", "share": 1.0}])
    );
}

#[test]
fn a_share_in_several_places_is_one_box() {
    let text = recording(&[(
        3,
        &[
            "app;main;load;hash",
            "app;main;save;hash",
            "app;main;sync;hash",
            "app;main;idle",
        ],
    )]);
    let place = Place::new();
    place
        .pipe("- --style blog --size 960x540 -o a.svg", text)
        .ok();
    let drawn = place.text("a.svg");
    assert!(
        drawn.contains("hash takes 75% of CPU time") && drawn.contains(">via load, save, sync<")
    );
}
