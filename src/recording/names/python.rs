//! Python: Austin's `file:function:line` (the sampled line), and perf's `py::function:file`.

use super::table::{Table, classify};
use super::{Description, Origin, script, text};

static SOURCES: Table =
    Table::new("*.py *.pyx *.pyw <frozen~* <string> <stdin> <ipython-* <attrs~* <built-in>");
/// Jinja and Mako compile a template to functions whose file is the template.
static TEMPLATES: Table = Table::new("*.html *.htm *.jinja *.jinja2 *.j2 *.mako *.tmpl");
static PLUMBING: Table = Table::new(
    "threading.py runpy.py <frozen~runpy> contextlib.py asyncio/events.py asyncio/runners.py
    concurrent/futures/thread.py multiprocessing/process.py",
);
static RUNTIME: Table =
    Table::new("<frozen~importlib* <frozen~zipimport> <frozen~site> importlib/*");
/// py-spy shortens a path to start at its package, so the standard library is also known by name. Names that
/// programs often give their own files, such as `types.py`, are left out.
static STANDARD: Table = Table::new(
    "<frozen~* <built-in> asyncio/* json/* re/* logging/* collections/* concurrent/* multiprocessing/* urllib/*
    encodings/* email/* http/client.py http/server.py http/cookies.py html/parser.py xml/* sqlite3/* unittest/*
    ctypes/* pathlib/* tomllib/* wsgiref/* zipfile/* zoneinfo/* selectors.py socket.py socketserver.py ssl.py
    subprocess.py random.py copy.py functools.py dataclasses.py enum.py typing.py pathlib.py heapq.py pickle.py
    gzip.py statistics.py fractions.py _strptime.py sre_* _markupbase.py _weakrefset.py _collections_abc.py abc.py
    argparse.py ast.py base64.py codecs.py configparser.py csv.py datetime.py decimal.py difflib.py fnmatch.py
    genericpath.py gettext.py glob.py hashlib.py hmac.py inspect.py ipaddress.py linecache.py ntpath.py os.py
    posixpath.py pprint.py re.py shutil.py tarfile.py tempfile.py textwrap.py tokenize.py traceback.py uuid.py
    warnings.py weakref.py zipfile.py",
);
static DEPENDENCIES: Table = Table::new(
    "numpy pandas scipy sklearn torch tensorflow transformers matplotlib PIL pyarrow polars networkx sympy
    django rest_framework flask werkzeug jinja2 markupsafe fastapi starlette uvicorn gunicorn tornado twisted
    gevent eventlet anyio trio pydantic attr marshmallow sqlalchemy psycopg psycopg2 pymongo redis requests urllib3
    aiohttp httpx httpcore celery kombu boto3 botocore grpc yaml click typer rich tqdm dateutil lxml bs4 markdown
    pygments docutils _pytest pluggy",
);
/// As `file:function`: a thread whose innermost frame is one of these waits for others, or for work.
static WAITS: Table = Table::new(
    "threading.py:wait threading.py:join threading.py:_wait_for_tstate_lock selectors.py:select thread.py:_worker
    popen_fork.py:poll pool.py:_handle_tasks connection.py:_recv synchronize.py:__enter__ subprocess.py:_try_wait
    _threading.py:wait _threading.py:acquire_with_timeout hub.py:run pydevd.py:_do_wait_suspend
    <built-in>:sleep <built-in>:acquire <built-in>:poll <built-in>:select <built-in>:control <built-in>:waitpid
    <built-in>:_accept <built-in>:await",
);
const ANONYMOUS: [&str; 5] = [
    "<lambda>",
    "<listcomp>",
    "<dictcomp>",
    "<setcomp>",
    "<genexpr>",
];
const TOP_LEVEL: &str = "<module>";

/// The frame of a function that is written in C.
pub fn built_in(function: &str) -> String {
    format!("{function} (<built-in>)")
}

/// Whether a thread only waits, if this is its innermost frame.
pub fn waits(function: &str, path: &str) -> bool {
    WAITS.has(&format!(
        "{}:{}",
        text::file_name(path),
        text::after_last(function, &['.'])
    ))
}

/// A call into C has no frame, so a function that is named for waiting is taken to be blocked in one
/// whenever it is the innermost. Unlike a known wait, it may be why the program is slow.
pub fn is_named_for_waiting(function: &str, path: &str) -> bool {
    let name = text::after_last(function, &['.']).trim_start_matches('_');
    matches!(text::before(name, &['_']), "wait" | "sleep") && is_python(function, path)
}

pub fn describe(name: &str) -> Option<Description> {
    if let Some(rest) = name.strip_prefix("py::")
        && let Some((function, path)) = rest.split_once(':')
        && !path.starts_with(':')
    {
        return Some(at(function, path));
    }
    let (path, function) = text::without_line(name)?.rsplit_once(':')?;
    is_python(function, path).then(|| at(function, path))
}

/// An installed program's launcher has no extension, but only Python calls its top level `<module>`.
pub fn is_python(function: &str, path: &str) -> bool {
    SOURCES.has(path) || function == TOP_LEVEL
}

pub fn is_template(path: &str) -> bool {
    TEMPLATES.has(path)
}

pub fn at(function: &str, path: &str) -> Description {
    let file = text::file_name(path);
    let is_anonymous = ANONYMOUS.iter().any(|kind| function.ends_with(kind));
    let named: Vec<&str> = function
        .split('.')
        .filter(|part| !part.starts_with('<'))
        .collect();
    let label = match function {
        TOP_LEVEL if file == "__init__.py" => {
            text::file_name(path.trim_end_matches("/__init__.py")).to_owned()
        }
        TOP_LEVEL => file.to_owned(),
        _ if named.is_empty() => format!("{function} ({file})"),
        _ => text::last_two_parts(&named.join(".")).to_owned(),
    };
    let (origin, package) = match (function, path) {
        ("exec", "<built-in>") | (TOP_LEVEL, "<string>") => (Origin::Plumbing, ""),
        _ => whose(path),
    };
    Description {
        is_anonymous,
        is_entry: origin > Origin::Library
            && file != "__init__.py"
            && matches!(function, TOP_LEVEL | "main"),
        package: package.to_owned(),
        ..script::located(function, path, None, label, origin)
    }
}

fn whose(path: &str) -> (Origin, &str) {
    if let Some(rest) = script::inside(path, &["site-packages", "dist-packages", "vendor"]) {
        return (Origin::Dependency, text::before(rest, &['/', '\\', '.']));
    }
    let in_library = path
        .split_once("lib/python")
        .or(path.split_once("lib64/python"));
    let in_library = in_library.and_then(|(_, rest)| rest.split_once('/'));
    let in_library = in_library.map(|(_version, module)| module);
    let in_library = in_library.or_else(|| script::inside(path, &["Lib"]));
    // Windows ignores case, and older versions write `Python38/lib`.
    let in_library =
        in_library.or_else(|| Some(path.split_once("/Python3")?.1.split_once("/lib/")?.1));
    let tables = [
        (&PLUMBING, Origin::Plumbing),
        (&RUNTIME, Origin::Runtime),
        (&STANDARD, Origin::Library),
    ];
    let root = text::before(path, &['/']);
    match classify(in_library.unwrap_or(path), &tables) {
        Some(origin) => (origin, ""),
        None if in_library.is_some() => (Origin::Library, ""),
        None if DEPENDENCIES.has(root) => (Origin::Dependency, root),
        None if path.contains('/') && !root.contains([':', '.']) => (Origin::Program, root),
        None => (Origin::Program, ""),
    }
}

/// Shortens py-spy's `process 12:"/usr/bin/python -u app.py --all"` to `python app.py`. The id and
/// the arguments differ between runs of one program.
pub fn process(frame: &str) -> Option<String> {
    let (id, command) = frame.strip_prefix("process ")?.split_once(":\"")?;
    let mut words = text::before(command, &['"']).split_whitespace();
    // py-spy can read the command line just before a wrapper replaces itself by the program.
    let program = words.next().map(text::file_name);
    let program = program
        .filter(|&name| name != "flamereel")
        .unwrap_or("python");

    let script = words.find(|word| word.ends_with(".py"));
    text::is_number(id).then(|| match script {
        Some(script) => format!("{program} {}", text::file_name(script)),
        None => program.to_owned(),
    })
}
