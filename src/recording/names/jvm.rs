//! Java, Kotlin and Scala, as JFR, async-profiler, perf-map-agent and `jcmd` spell them.

use super::table::{Table, classify};
use super::{Description, Origin, text};

static PLUMBING: Table = Table::new(
    "*$$Lambda* java.lang.Thread.run* java.lang.VirtualThread.run* java.lang.invoke.* java.util.stream.*
    java.lang.reflect.Method.invoke jdk.internal.reflect.* sun.reflect.* java.util.function.*
    java.util.concurrent.ThreadPoolExecutor* java.util.concurrent.FutureTask.* java.util.Spliterator*
    java.util.concurrent.Executors* java.util.concurrent.ForkJoin* java.security.AccessController.*
    kotlin.coroutines.* scala.Function* scala.runtime.java8.* *.access$*",
);
static ADAPTERS: Table = Table::new("forEach forEachRemaining tryAdvance foreach map flatMap");
static RUNTIME: Table = Table::new(
    "java.lang.ClassLoader.* java.net.URLClassLoader* jdk.internal.loader.* sun.launcher.* jdk.jfr.*",
);
static STANDARD: Table = Table::new(
    "java.* javax.* jdk.* sun.* com.sun.* kotlin.* scala.* clojure.* groovy.* android.* com.android.*
    dalvik.* libcore.*",
);
static DEPENDENCIES: Table = Table::new(
    "org.apache.* org.springframework.* org.hibernate.* org.eclipse.* org.slf4j.* org.junit.* org.jboss.*
    org.postgresql.* org.xerial.* org.mozilla.* org.openjdk.* org.json.* org.yaml.* org.rocksdb.*
    com.google.* com.fasterxml.* com.zaxxer.* com.mysql.* com.mongodb.* com.amazonaws.* ch.qos.*
    io.netty.* io.grpc.* io.vertx.* io.micrometer.* io.prometheus.* io.opentelemetry.* io.ktor.*
    io.reactivex.* io.quarkus.* reactor.* jakarta.* kotlinx.* androidx.* okhttp3.* okio.* akka.*
    cats.* zio.* net.bytebuddy.* software.amazon.*",
);
/// Reversed domains: the project of `com.acme.shop` is `com.acme`; of `kafka.server`, `kafka`.
static DOMAINS: Table = Table::new("com org net io dev edu gov de ch uk fr nl me co ai software");
/// Prefixes that many projects share, so the project takes a third part: `org.apache.kafka`.
static HOSTS: Table = Table::new(
    "org.apache.* org.eclipse.* com.google.* com.github.* io.github.* com.fasterxml.* ch.qos.* com.sun.*",
);
/// What stands between a class and its method in perf-map-agent's names, and in folded ones.
const JOINTS: [&str; 4] = [";::", ":::", ";.", ":."];

pub fn describe(name: &str) -> Option<Description> {
    let (class, method) = split(name)?;
    let class = plain_class(class);
    let (package, simple) = class.rsplit_once('.').unwrap_or(("", &class));
    let enclosing = enclosing_method(method);
    let method = enclosing
        .unwrap_or(method)
        .trim_end_matches("$default")
        .trim_end_matches("$suspendImpl")
        .trim_end_matches('$');
    let suffix = if enclosing.is_some() { "$lambda" } else { "" };
    let identity = format!("{class}.{method}{suffix}");
    let tables = [
        (&PLUMBING, Origin::Plumbing),
        (&RUNTIME, Origin::Runtime),
        (&STANDARD, Origin::Library),
        (&DEPENDENCIES, Origin::Dependency),
    ];
    let origin = match classify(&identity, &tables) {
        // javac and the JDK's other tools are programs, and no part of its library.
        Some(Origin::Library) if identity.starts_with("com.sun.tools.") => Origin::Dependency,
        Some(Origin::Library) if ADAPTERS.has(method) => Origin::Plumbing,
        origin => origin.unwrap_or(Origin::Program),
    };
    let is_numbered = text::is_number(text::after_last(simple, &['$']));
    let label = match simple.split('$').nth(1) {
        // Kotlin keeps the body of a coroutine or a lambda in a class `Outer$function$1`.
        Some(function) if is_numbered && function.starts_with(char::is_lowercase) => {
            format!("{}.{function}", text::before(simple, &['$']))
        }
        _ => format!("{}.{method}", simple.trim_end_matches('$')),
    };
    Some(Description {
        is_anonymous: enclosing.is_some() || is_numbered || simple.contains("$$Lambda"),
        is_entry: method == "main" && enclosing.is_none() && origin > Origin::Library,
        package: project(package).to_owned(),
        ..Description::new(identity, label, origin)
    })
}

/// The class and the method, without a return type, arguments or a line.
fn split(name: &str) -> Option<(&str, &str)> {
    let name = text::without_line(name).unwrap_or(name);
    let name = text::after_last(text::before(name, &['(']).trim_end(), &[' ']);
    // `contains` rules a joint out far sooner than `split_once`, which first builds a searcher.
    if let Some(joint) = JOINTS.iter().find(|&joint| name.contains(joint)) {
        let (class, method) = name.split_once(joint)?;
        let is_descriptor = class.contains('/') || !name.contains(":.");
        return Some((
            class
                .strip_prefix('L')
                .filter(|_| is_descriptor)
                .unwrap_or(class),
            method,
        ));
    }
    let (class, method) = match name.split_once("::") {
        Some((class, method)) if class.contains(['/', '.']) => (class, method),
        Some(_) => return None,
        None => name.rsplit_once('.')?,
    };
    let is_method = !method.is_empty() && !method.contains(':') && !text::is_number(method);
    (is_method && !class.is_empty() && !class.contains('<')).then_some((class, method))
}

/// The class name with dots for slashes, and without a generated class's counter and address.
fn plain_class(class: &str) -> String {
    const LAMBDA: &str = "$$Lambda";
    let lambda = class.find(LAMBDA).map(|at| at + LAMBDA.len());
    let address = || {
        ["/0x", ".0x", "+0x"]
            .iter()
            .find_map(|mark| class.find(mark))
    };
    let end = lambda.or_else(address).unwrap_or(class.len());
    class[..end].replace('/', ".")
}

/// `run` for Java's `lambda$run$0`, Scala's `$anonfun$run$1` and Kotlin's `run$lambda$0`.
fn enclosing_method(method: &str) -> Option<&str> {
    match method
        .strip_prefix("lambda$")
        .or(method.strip_prefix("$anonfun$"))
    {
        Some(rest) => Some(text::before(rest, &['$'])),
        None => method.split_once("$lambda").map(|(method, _)| method),
    }
}

fn project(package: &str) -> &str {
    let has_domain = DOMAINS.has(text::before(package, &['.']));
    let parts = 1 + usize::from(has_domain) + usize::from(HOSTS.has(package));
    text::first_parts(package, '.', parts)
}
