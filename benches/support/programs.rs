//! Recordings of an imagined program, of any size, from a fixed seed. Its call tree keeps growing.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use fastrand::Rng;

const FUNCTIONS_A_MODULE: usize = 50;
const MICROS_A_SAMPLE: usize = 250;
const MOST_CALLEES: usize = 64;

/// How a stack is drawn: a walk from `main`, in which each function has a few callees.
#[derive(Clone, Copy)]
pub struct Shape {
    pub functions: usize,
    pub callees: usize,
    pub depths: [usize; 2],
}

/// Stacks part near their tips, so most new stacks add a node or two.
pub const BUSHY: Shape = Shape {
    functions: 5000,
    callees: 16,
    depths: [4, 8],
};
/// Stacks part halfway up, so each new one adds a chain.
pub const DEEP: Shape = Shape {
    functions: 5000,
    callees: 3,
    depths: [14, 22],
};
/// A large program, in which the analysis has many functions to weigh.
pub const WIDE: Shape = Shape {
    functions: 40_000,
    callees: 16,
    depths: [5, 10],
};

struct Program {
    shape: Shape,
    callees: Vec<[usize; MOST_CALLEES]>,
    random: Rng,
}

impl Program {
    fn new(shape: Shape) -> Self {
        let mut random = Rng::with_seed(1);
        let callees = |_| std::array::from_fn(|_| random.usize(1..shape.functions));
        Self {
            shape,
            callees: (0..shape.functions).map(callees).collect(),
            random,
        }
    }

    /// Root first. Early callees are likelier, and the busiest branch moves on as `progress` nears 1.
    fn stack(&mut self, progress: f64) -> Vec<usize> {
        let Shape {
            callees, depths, ..
        } = self.shape;
        let mut stack = vec![0];
        for depth in 0..self.random.usize(depths[0]..=depths[1]) {
            let shift = if depth == 0 { progress } else { 0.0 };
            let choice = (self.random.f64().powi(2) + shift).fract() * callees as f64;
            stack.push(self.callees[stack[depth]][choice as usize]);
        }
        stack
    }
}

fn module(function: usize) -> usize {
    function / FUNCTIONS_A_MODULE
}

/// `perf script` text in which no stack comes twice.
pub fn distinct_stacks(shape: Shape, count: usize, out: &mut impl Write) -> io::Result<()> {
    let mut program = Program::new(shape);
    let mut seen = HashSet::new();
    while seen.len() < count {
        let stack = program.stack(seen.len() as f64 / count as f64);
        if !seen.insert(stack.clone()) {
            continue;
        }
        let seconds = (seen.len() * MICROS_A_SAMPLE) as f64 / 1e6;
        writeln!(out, "app 7 {seconds:.6}: 250000 cpu-clock:")?;
        for &function in stack.iter().rev() {
            let (address, module) = (0x40_0000 + 0x100 * function, module(function));
            let name = format!("app::part{module}::step{function}");
            writeln!(out, "\t{address:16x} {name}+0x2c (/opt/app/bin/app)")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// A V8 profile as it grows: each sample's new nodes, and its leaf.
struct V8 {
    program: Program,
    ids: HashMap<(usize, usize), usize>,
}

impl V8 {
    const ROOT: &str = r#"{"id":1,"callFrame":{"functionName":"(root)","url":""}}"#;

    fn new(shape: Shape) -> Self {
        Self {
            program: Program::new(shape),
            ids: HashMap::new(),
        }
    }

    /// Appends the nodes that a new sample needs, each after a comma, and gives its own.
    fn sample(&mut self, progress: f64, nodes: &mut Vec<u8>) -> io::Result<usize> {
        let mut parent = 1;
        for function in self.program.stack(progress) {
            let fresh = self.ids.len() + 2;
            let id = *self.ids.entry((parent, function)).or_insert(fresh);
            if id == fresh {
                let module = module(function);
                write!(
                    nodes,
                    r#",{{"id":{id},"parent":{parent},"callFrame":{{"functionName":"step{function}","scriptId":"{module}","url":"file:///opt/app/src/part{module}.js","lineNumber":{function},"columnNumber":8}},"hitCount":1}}"#
                )?;
            }
            parent = id;
        }
        Ok(parent)
    }
}

fn joined(numbers: impl Iterator<Item = usize>) -> String {
    let numbers: Vec<String> = numbers.map(|number| number.to_string()).collect();
    numbers.join(",")
}

/// A `.cpuprofile` of this many samples.
pub fn cpuprofile(shape: Shape, count: usize, out: &mut impl Write) -> io::Result<()> {
    let mut v8 = V8::new(shape);
    let mut nodes = V8::ROOT.as_bytes().to_vec();
    let sample = |index: usize| v8.sample(index as f64 / count as f64, &mut nodes);
    let samples: Vec<usize> = (0..count).map(sample).collect::<io::Result<_>>()?;
    out.write_all(br#"{"nodes":["#)?;
    out.write_all(&nodes)?;
    write!(
        out,
        r#"],"startTime":0,"endTime":{},"samples":[{}],"timeDeltas":[{}]}}"#,
        count * MICROS_A_SAMPLE,
        joined(samples.into_iter()),
        joined(std::iter::repeat_n(MICROS_A_SAMPLE, count))
    )
}

/// A DevTools trace: the profile in chunks, among the browser's other events.
pub fn chrome_trace(shape: Shape, count: usize, out: &mut impl Write) -> io::Result<()> {
    const SAMPLES_A_CHUNK: usize = 100;
    const TASKS_A_CHUNK: usize = 40;
    const THREAD: &str = r#""pid":1,"tid":2"#;
    let mut v8 = V8::new(shape);
    write!(
        out,
        r#"{{"traceEvents":[{{"name":"Profile","ph":"P","id":"0x1",{THREAD},"ts":0}}"#
    )?;
    let mut nodes = format!(",{}", V8::ROOT).into_bytes();
    for first in (0..count).step_by(SAMPLES_A_CHUNK) {
        let micros = first * MICROS_A_SAMPLE;
        for task in micros..micros + TASKS_A_CHUNK {
            write!(
                out,
                r#",{{"args":{{}},"cat":"disabled-by-default-devtools.timeline","dur":1,"name":"RunTask","ph":"X",{THREAD},"ts":{task}}}"#
            )?;
        }
        let sample = |_| v8.sample(first as f64 / count as f64, &mut nodes);
        let samples: Vec<usize> = (0..SAMPLES_A_CHUNK)
            .map(sample)
            .collect::<io::Result<_>>()?;
        write!(
            out,
            r#",{{"name":"ProfileChunk","ph":"P","id":"0x1",{THREAD},"ts":{micros},"args":{{"data":{{"cpuProfile":{{"nodes":[{}],"samples":[{}]}},"timeDeltas":[{}]}}}}}}"#,
            String::from_utf8_lossy(nodes.get(1..).unwrap_or_default()),
            joined(samples.into_iter()),
            joined(std::iter::repeat_n(MICROS_A_SAMPLE, SAMPLES_A_CHUNK))
        )?;
        nodes.clear();
    }
    out.write_all(b"]}")
}

/// A trace without a profile, in which each call of each stack is one `X` event.
pub fn traced_calls(shape: Shape, count: usize, out: &mut impl Write) -> io::Result<()> {
    let mut program = Program::new(shape);
    out.write_all(br#"[{"name":"thread_name","ph":"M","pid":1,"tid":2,"args":{"name":"main"}}"#)?;
    for index in 0..count {
        let stack = program.stack(index as f64 / count as f64);
        for (depth, function) in stack.into_iter().enumerate() {
            let start = index * MICROS_A_SAMPLE + depth;
            let length = MICROS_A_SAMPLE - 2 * depth;
            write!(
                out,
                r#",{{"name":"app::part{}::step{function}","cat":"function","ph":"X","pid":1,"tid":2,"ts":{start},"dur":{length},"args":{{}}}}"#,
                module(function)
            )?;
        }
    }
    out.write_all(b"]")
}
