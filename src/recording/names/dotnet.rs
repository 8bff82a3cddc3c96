//! .NET: `Module!Ns.Type.Method(args)`, and perf maps' `void [Module] Ns.Type::Method(args)[Tier]`.

use super::table::{Table, classify};
use super::{Description, Origin, text};

static PLUMBING: Table = Table::new(
    "System.Threading.ExecutionContext.* System.Threading.Thread.Start* System.Threading.ThreadPoolWorkQueue*
    System.Threading.PortableThreadPool* System.Threading.Tasks.* System.Runtime.CompilerServices.*
    System.Linq.Enumerable* *IL_STUB*",
);
static RUNTIME: Table = Table::new("System.GC.* System.Runtime.Loader.*");
static STANDARD: Table =
    Table::new("System.* Internal.* Interop.* Microsoft.Win32.* Microsoft.FSharp.*");
static DEPENDENCIES: Table = Table::new(
    "Microsoft.* Newtonsoft.* Serilog.* NLog.* Npgsql.* Dapper.* AutoMapper.* MediatR.* Polly.* Grpc.*
    Google.* StackExchange.* MongoDB.* Azure.* Amazon.* BenchmarkDotNet.* Xunit.*",
);

pub fn describe(name: &str) -> Option<Description> {
    let path = text::without_groups(method_path(name)?, '[', ']').replace("::", ".");
    let mut parts = Vec::new();
    let mut is_anonymous = false;
    for part in path.split(['.', '+', '/']).filter(|part| !part.is_empty()) {
        // The compiler names what it generates `<Method>b__0`, where the letter is the kind.
        let Some((method, kind)) = part
            .strip_prefix('<')
            .and_then(|rest| rest.trim_start_matches('<').split_once('>'))
        else {
            parts.push(text::before(part, &['`', '<']));
            continue;
        };
        if !method.is_empty() {
            let local = kind
                .strip_prefix("g__")
                .map(|rest| text::before(rest, &['|']));
            parts.push(local.unwrap_or(method));
            is_anonymous = kind.starts_with("b__");
            // Skip the remaining parts, such as a state machine's `MoveNext`.
            break;
        }
    }
    let (&method, scope) = parts.split_last()?;
    let owner = scope.last()?;
    let label = format!("{owner}.{}", if method == "ctor" { owner } else { method });
    let identity = parts.join(".") + if is_anonymous { "$lambda" } else { "" };
    let tables = [
        (&PLUMBING, Origin::Plumbing),
        (&RUNTIME, Origin::Runtime),
        (&STANDARD, Origin::Library),
        (&DEPENDENCIES, Origin::Dependency),
    ];
    let origin = classify(&identity, &tables).unwrap_or(Origin::Program);
    Some(Description {
        is_anonymous,
        is_entry: method == "Main" && !is_anonymous,
        package: if scope.len() > 1 { scope[0] } else { "" }.to_owned(),
        ..Description::new(identity, label, origin)
    })
}

fn method_path(name: &str) -> Option<&str> {
    let head = text::before(name, &['(']);
    if let Some((before, path)) = head.rsplit_once("] ")
        && before.contains(" [")
        && path.contains("::")
        && !head.contains("[abi:")
    {
        return Some(path);
    }
    match head.split_once('!') {
        Some((module, path)) => {
            (!module.contains([' ', ':']) && path.contains('.')).then_some(path)
        }
        None => (STANDARD.has(head) && head.matches('.').count() > 1).then_some(head),
    }
}
