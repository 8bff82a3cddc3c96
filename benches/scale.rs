//! Large recordings of an imagined program, whose call tree grows with them.

mod support;

use std::fs::{self, File};
use std::io::{self, BufWriter};

use support::programs::{self, BUSHY, DEEP, Shape, WIDE};
use support::{Bench, Cost};

type Maker = fn(Shape, usize, &mut BufWriter<File>) -> io::Result<()>;

const STACKS: usize = 1_200_000;
/// So few stacks that the samples are nearly all of the file.
const NARROW: Shape = Shape {
    callees: 4,
    ..BUSHY
};
/// Each makes about 300 MB.
const DOCUMENTS: [(&str, Maker, Shape, usize); 4] = [
    ("cpuprofile, bushy", programs::cpuprofile, BUSHY, 1_080_000),
    (
        "cpuprofile, narrow",
        programs::cpuprofile,
        NARROW,
        32_000_000,
    ),
    (
        "Chrome trace, bushy",
        programs::chrome_trace,
        BUSHY,
        900_000,
    ),
    ("`X` events, bushy", programs::traced_calls, BUSHY, 400_000),
];

/// Writes the file `large`, and gives its megabytes.
fn make(bench: &Bench, maker: Maker, shape: Shape, count: usize) -> f64 {
    let path = bench.path("large");
    let mut out = BufWriter::new(File::create(&path).unwrap());
    maker(shape, count, &mut out).unwrap();
    out.into_inner().unwrap().sync_all().unwrap();
    fs::metadata(path).unwrap().len() as f64 / 1e6
}

fn main() {
    const FIRE: &str = "flamereel large -q -o out.gif";
    const BLOG: &str = "flamereel large -q --style blog -o out.gif";
    const STILL: &str = "inferno-collapse-perf large | inferno-flamegraph";
    let bench = Bench::new();

    support::print_ratio_header();
    for (name, shape, command) in [
        ("bushy, fire", BUSHY, FIRE),
        ("deep, fire", DEEP, FIRE),
        ("wide, blog", WIDE, BLOG),
    ] {
        let megabytes = make(&bench, programs::distinct_stacks, shape, STACKS);
        let name = format!("{name}, {megabytes:.0} MB");
        bench.print_ratio(3, (&name, command), ("inferno, one still", STILL));
    }

    println!("\n| File | Samples | MB | Time, memory | Memory/file |\n|---|---|---|---|---|");
    for (name, maker, shape, count) in DOCUMENTS {
        let size = make(&bench, maker, shape, count);
        if let Some(cost @ Cost { megabytes, .. }) = bench.cost(FIRE) {
            let ratio = megabytes / size;
            println!("| {name} | {count} | {size:.0} | {cost} | {ratio:.2} |");
        }
    }
}
