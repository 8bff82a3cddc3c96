//! Our GIF encoder beside gifski and ffmpeg + gifsicle, on the same frames: bytes, quality and time.

mod support;

use std::fs::File;
use std::io::BufReader;
use std::time::Duration;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;
use support::Bench;

const TICK: Duration = Duration::from_millis(50);

/// Over all ticks, against the true-colour frames.
fn psnr(bench: &Bench, directory: &str) -> f64 {
    let frames = GifDecoder::new(BufReader::new(File::open(bench.path("out.gif")).unwrap()))
        .unwrap()
        .into_frames();
    let (mut squares, mut values, mut tick) = (0_u64, 0, 0);
    for frame in frames.map(Result::unwrap) {
        for _ in 0..Duration::from(frame.delay()).div_duration_f64(TICK).round() as usize {
            let drawn = image::open(bench.path(&format!("{directory}/{tick:04}.png")))
                .unwrap()
                .into_rgba8();
            squares += drawn
                .iter()
                .zip(frame.buffer().iter())
                .map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2))
                .sum::<u64>();
            (values, tick) = (values + drawn.len() / 4 * 3, tick + 1);
        }
    }
    10.0 * (255.0 * 255.0 * values as f64 / squares as f64).log10()
}

fn main() {
    let bench = Bench::new();
    println!("| Clip | Encoder | MB | PSNR (dB) | Seconds |\n|---|---|---|---|---|");
    for (clip, job) in [
        ("reference", Bench::reference_job("input.txt")),
        ("fire", "flamereel input.txt -q --max-size none".into()),
    ] {
        bench.cost(&format!("{job} -o {clip}/")).unwrap();
        let palette =
            "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none:diff_mode=rectangle";
        for (encoder, command) in [
            ("flamereel", format!("{job} -o out.gif")),
            (
                "flamereel + `gifsicle -O3`",
                format!("{job} -o out.gif && gifsicle -b -O3 out.gif"),
            ),
            (
                "gifski",
                format!("gifski -q --fps 20 --width 960 -o out.gif {clip}/*.png"),
            ),
            (
                "ffmpeg + `gifsicle -O3`",
                format!(
                    "ffmpeg -v error -y -framerate 20 -i {clip}/%04d.png -lavfi '{palette}' out.gif && gifsicle -b -O3 out.gif"
                ),
            ),
        ] {
            if let Some(cost) = bench.cost(&command) {
                let megabytes = bench.path("out.gif").metadata().unwrap().len() as f64 / 1e6;
                println!(
                    "| {clip} | {encoder} | {megabytes:.2} | {:.1} | {:.2} |",
                    psnr(&bench, clip),
                    cost.seconds
                );
            }
        }
    }
}
