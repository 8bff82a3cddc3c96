//! Go: `import/path/package.(*Type[shape]).Method.func1`.

use super::table::{Table, classify};
use super::{Description, Origin, text};
use crate::recording::FrameKind;

static STANDARD: Table = Table::new(
    "archive bufio bytes cmp compress container context crypto database debug embed encoding errors
    expvar flag fmt go hash html image index internal io iter log maps math mime net os path reflect
    regexp runtime slices sort strconv strings sync syscall testing text time unicode unique vendor type",
);
static PLUMBING: Table = Table::new(
    "runtime.main runtime.goexit* runtime.systemstack* runtime.mcall runtime.mstart* runtime.rt0_go
    runtime.morestack* runtime.asmcgocall runtime.call* reflect.Value.Call reflect.Value.call
    net/http.HandlerFunc.ServeHTTP net/http.serverHandler.ServeHTTP sync.Once.* runtime/pprof.Do",
);
static RUNTIME: Table = Table::new(
    "runtime.gc* runtime.scan* runtime.mark* runtime.grey* runtime.findObject runtime.bg*
    runtime.sweep* runtime.mspan.* runtime.mheap.* runtime.wbBuf* runtime.schedule runtime.findRunnable
    runtime.park_m runtime.stealWork runtime.sysmon runtime.newstack runtime.copystack runtime.doInit*",
);
static DEPENDENCIES: Table = Table::new(
    "golang.org/* google.golang.org/* gopkg.in/* go.uber.org/* go.opentelemetry.io/* go.etcd.io/*
    go.mongodb.org/* k8s.io/* gorm.io/* github.com/golang/* github.com/google/* github.com/aws/*
    github.com/gin-gonic/* github.com/gorilla/* github.com/labstack/* github.com/go-chi/*
    github.com/gofiber/* github.com/valyala/* github.com/prometheus/* github.com/sirupsen/*
    github.com/rs/* github.com/spf13/* github.com/jackc/* github.com/lib/* github.com/redis/*
    github.com/go-sql-driver/* github.com/klauspost/* github.com/json-iterator/* */vendor/*",
);
/// `package.Type.Method`. A longer name that starts with `io` or `net` is from the JVM, not Go.
const MOST_PARTS: usize = 3;
/// `github.com/owner/repository`.
const PROJECT_PARTS: usize = 3;

pub fn describe(name: &str, kind: FrameKind) -> Option<Description> {
    let head = text::before(name, &['[', '(']);
    let has_arguments = name[head.len()..].starts_with('(') && !head.ends_with('.');
    if !head.contains('.') || head.contains([' ', ':', '$', '<', ';']) || has_arguments {
        return None;
    }
    let plain = text::without_groups(name, '[', ']').replace(['(', '*', ')'], "");
    let local = text::file_name(&plain);
    let (short_package, _) = local.split_once('.')?;
    let package = &plain[..plain.len() - local.len() + short_package.len()];
    let root = text::before(package, &['/']);
    let closure = local
        .match_indices('.')
        .find(|&(at, _)| is_closure(&local[at + 1..]));
    let function = closure
        .map_or(local, |(at, _)| &local[..at])
        .trim_end_matches("-fm");
    // Go names the body of a range-over-function loop `f-range1`.
    let function = function.split("-range").next().unwrap_or(function);
    let parts = function.split('.').count();
    let is_known = root == "main" || STANDARD.has(root);
    let is_certain = head.len() < name.len() || closure.is_some() || root.contains('.');
    let is_likely = short_package.starts_with(|c: char| c.is_ascii_lowercase())
        && kind != FrameKind::Jit
        && (package != root || parts < MOST_PARTS || (is_known && parts == MOST_PARTS));
    if !is_certain && !is_likely {
        return None;
    }
    let mut identity = format!("{}{function}", &plain[..plain.len() - local.len()]);
    let origin = classify(
        &identity,
        &[(&PLUMBING, Origin::Plumbing), (&RUNTIME, Origin::Runtime)],
    )
    .or_else(|| STANDARD.has(root).then_some(Origin::Library))
    .or_else(|| DEPENDENCIES.has(package).then_some(Origin::Dependency))
    .unwrap_or(Origin::Program);
    if closure.is_some() {
        identity.push_str(".func");
    }
    let is_wrapper = local.contains(".gowrap") || local.contains(".deferwrap");
    let project = if root.contains('.') {
        text::first_parts(package, '/', PROJECT_PARTS)
    } else {
        root
    };
    let label = text::last_two_parts(function);
    Some(Description {
        is_anonymous: closure.is_some(),
        is_entry: identity == "main.main",
        package: project.to_owned(),
        ..Description::new(
            identity,
            label,
            if is_wrapper { Origin::Plumbing } else { origin },
        )
    })
}

/// Whether `rest` starts with a generated part: `func1`, `gowrap2`, or the 0 of `init.0`.
fn is_closure(rest: &str) -> bool {
    let part = text::before(rest, &['.', '-']);
    let stem = part.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.len() < part.len() && matches!(stem, "func" | "gowrap" | "deferwrap" | "")
}
