//! The reference job and the default fire beside other tools, and how they scale, as ratios from one run.

mod support;

use std::fs::File;
use std::io::BufWriter;

use support::{Bench, programs};

/// About as many as the reference job has.
const SAMPLES: usize = 16_000;

fn main() {
    let bench = Bench::new();
    let job = |input: &str| Bench::reference_job(input) + " -o out.gif";
    let reference = job("input.txt");
    let ours = ("reference job", reference.as_str());
    support::print_ratio_header();

    let others = "bash pipeline input.txt background.png peer.gif";
    bench.print_ratio(3, ours, ("inferno + resvg + ffmpeg", others));
    let blog = "flamereel input.txt -q --style blog -o out.mp4";
    // With no program on the path, the built-in encoder is used.
    let built_in = blog.replace("flamereel", "env PATH= \"$(command -v flamereel)\"");
    for (runs, name, command) in [
        (15, "reference job", reference.as_str()),
        (15, "fire", "flamereel input.txt -q -o out.gif"),
        (3, "fire MP4", "flamereel input.txt -q -o out.mp4"),
        (3, "blog MP4", blog),
        (3, "blog MP4, built in", &built_in),
        (
            1,
            "`--for slide`",
            "flamereel input.txt -q --for slide -o out.mp4",
        ),
    ] {
        let earlier = command.replacen("flamereel", "./earlier", 1);
        bench.print_ratio(runs, (name, command), ("an earlier release", &earlier));
    }
    let collapse = ("`inferno-collapse-perf`", "inferno-collapse-perf input.txt");
    bench.print_ratio(15, ("`fold`", "flamereel fold input.txt"), collapse);

    let [two, one] = [2, 1].map(|count| format!("RAYON_NUM_THREADS={count} {reference}"));
    bench.print_ratio(21, ("two threads", &two), ("one thread", &one));
    bench.print_ratio(7, ours, ("`--reverse`", &format!("{reference} --reverse")));
    let longer = reference.replace("--tween 4", "--tween 49");
    bench.print_ratio(3, ours, ("10× frames", &longer));
    let [short, long] = [&reference, &longer].map(|job| job.replace("960x540", "1920x1080"));
    bench.print_ratio(3, ("at 1920×1080", &short), ("10× frames", &long));

    let [few, more, most] = [1, 10, 100].map(|times| {
        let name = format!("stacks-{times}.txt");
        let mut out = BufWriter::new(File::create(bench.path(&name)).unwrap());
        programs::distinct_stacks(programs::DEEP, times * SAMPLES, &mut out).unwrap();
        out.into_inner().unwrap().sync_all().unwrap();
        job(&name)
    });
    let few = ("16,000 deep stacks", few.as_str());
    bench.print_ratio(5, few, ("10× stacks", &more));
    bench.print_ratio(3, few, ("100× stacks, 2 GB", &most));
}
