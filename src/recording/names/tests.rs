use super::*;

const SYMBOLS: &str = include_str!("../../../tests/data/symbols.tsv");

fn in_module(name: &str, module: &str) -> Description {
    describe(Symbol {
        name,
        kind: FrameKind::Native,
        module,
    })
}

fn about(name: &str) -> Description {
    in_module(name, "")
}

#[test]
fn real_symbols_get_their_labels_and_origins() {
    let mut wrong = Vec::new();
    for row in SYMBOLS.lines().skip(1) {
        let [name, module, label, origin] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("not four columns: {row}");
        };
        let got = in_module(name, module);
        if got.label != label || format!("{:?}", got.origin) != origin {
            wrong.push(format!("{row} -> {} {:?}", got.label, got.origin));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn spellings_of_one_function_share_an_identity() {
    for (one, other) in [
        ("JS:~parse /a.js:1:2", "JS:*parse /a.js:1:2"),
        ("JS:^ /a.js:7:2", "(anonymous) file:///a.js:7"),
        ("work (/a.py:3)", "py::work:/a.py"),
        ("work (/a.py:3)", "/a.py:work:9"),
        ("stoke - /a.rb:3", "stoke - /a.rb:4"),
        ("Lkiln/Oven;::stoke", "void kiln.Oven.stoke(int)"),
        ("kiln/Oven.stoke:12", "kiln.Oven.stoke"),
        ("a/B$$Lambda$41.0x01a0.run", "a.B$$Lambda/0x09e0.run"),
        ("stoke.isra.0", "stoke.part.0.cold"),
        ("a::B<int>::f(int) const [clone .cold]", "a::B<char>::f"),
        ("old`a::f::h0123456789abcdef", "new`a::f::h00aa11bb22cc33dd"),
        ("main.Sum[go.shape.int]", "main.Sum[...]"),
        (
            "K!K.Oven.Cool()",
            "instance void [K] K.Oven::Cool()[QuickJitted]",
        ),
    ] {
        assert_eq!(about(one).identity, about(other).identity);
    }
}

#[test]
fn functions_that_share_a_short_name_do_not() {
    for (one, other) in [
        ("JS:~parse /a.js:1:2", "JS:~parse /b.js:1:2"),
        ("JS:~ /a.js:1:2", "JS:~ /a.js:5:2"),
        ("a::util::parse", "b::util::parse"),
        (
            "<a::B as core::fmt::Debug>::fmt",
            "<a::B as core::fmt::Display>::fmt",
        ),
        ("a::f", "a::f::{{closure}}"),
        ("a.Oven.run", "b.Oven.run"),
        ("text/template.New", "html/template.New"),
        ("__libc_send", "send"),
    ] {
        assert_ne!(about(one).identity, about(other).identity);
    }
}

#[test]
fn entries_closures_packages_and_duties() {
    for name in [
        "main",
        "kiln::main",
        "main.main",
        "a.B.main",
        "K!K.P.Main()",
        "<module> (a.py:1)",
    ] {
        assert!(about(name).is_entry, "{name}");
    }
    for name in [
        "a::f::{closure#0}",
        "main.f.func1",
        "a.B.lambda$f$0",
        "block in f - a.rb:1",
    ] {
        assert!(about(name).is_anonymous, "{name}");
    }
    assert_eq!(about("org.h2.tools.RunScript.main").package, "org.h2");
    assert_eq!(about("f /node_modules/@a/b/c.js:2").package, "@a/b");
    for (name, duty) in [
        ("acme::load_catalog", Duty::StartUp),
        ("warmCache", Duty::StartUp),
        ("_dl_relocate_object", Duty::StartUp),
        ("a.B.<clinit>", Duty::StartUp),
        ("a.B.<init>", Duty::Work),
        ("download", Duty::Work),
        ("tearDown", Duty::ShutDown),
        ("__run_exit_handlers", Duty::ShutDown),
    ] {
        assert_eq!(about(name).duty, duty, "{name}");
    }
}

#[test]
fn spliced_symbols_never_panic() {
    const ROUNDS: usize = 20_000;
    const LONGEST_PIECE: usize = 24;
    const MOST_PIECES: usize = 5;
    let letters: Vec<char> = SYMBOLS.replace('\t', "é").chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..ROUNDS {
        let mut name = String::new();
        for _ in 0..random.usize(..MOST_PIECES) {
            let rest = &letters[random.usize(..letters.len())..];
            name.extend(rest.iter().take(random.usize(..LONGEST_PIECE)));
        }
        let label = about(&name).label;
        assert_eq!(label.is_empty(), name.trim().is_empty(), "{name}");
    }
}
