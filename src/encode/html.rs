//! One self-contained page: the clip's data, the script that plays it, and a poster for readers
//! without scripts.

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use image::codecs::png::CompressionType;
use sha2::{Digest, Sha256};

use super::{Encoded, Job, png, svg};
use crate::error::Result;

use crate::raster::{Animation, markup};
use crate::scene::Page;

const TEMPLATE: &str = include_str!("../../assets/page/page.html");
const STYLE: &str = include_str!("../../assets/page/page.css");
/// Each after those that it imports.
const MODULES: [&str; 12] = [
    include_str!("../../assets/page/data.js"),
    include_str!("../../assets/page/dom.js"),
    include_str!("../../assets/page/layout.js"),
    include_str!("../../assets/page/view.js"),
    include_str!("../../assets/page/search.js"),
    include_str!("../../assets/page/words.js"),
    include_str!("../../assets/page/graph.js"),
    include_str!("../../assets/page/chart.js"),
    include_str!("../../assets/page/timeline.js"),
    include_str!("../../assets/page/header.js"),
    include_str!("../../assets/page/address.js"),
    include_str!("../../assets/page/main.js"),
];

pub fn encode(animation: &Animation<'_>, job: &Job<'_>, out: &mut dyn Write) -> Result<Encoded> {
    let Animation {
        storyboard, timing, ..
    } = animation;
    let page = Page::new(storyboard, timing);
    // A browser hashes them with plain line ends, whatever a checkout has.
    let style: String = page
        .colors
        .lines()
        .chain(STYLE.lines())
        .flat_map(|line| [line, "\n"])
        .collect();
    let script = script();
    let policy = format!(
        "default-src 'none'; img-src data:; style-src {}; script-src {}; base-uri 'none'; form-action 'none'",
        hash_source(&style),
        hash_source(&script)
    );
    let heading = &storyboard.spec().heading;
    let html = filled(&[
        ("policy", policy),
        ("title", markup::escape(&heading.title)),
        ("subtitle", markup::escape(&heading.subtitle)),
        ("extent", markup::escape(&heading.extent)),
        ("description", markup::escape(job.description)),
        ("logo", logo(animation).map_err(job.failed())?),
        ("style", style),
        ("poster", svg::last_scene(animation, job.description)),
        ("data", packed(&page).map_err(job.failed())?),
        ("script", script),
    ]);
    (job.progress)(timing.ticks, timing.ticks)?;
    out.write_all(html.as_bytes()).map_err(job.failed())?;
    Ok(Encoded::of(animation, timing.ticks))
}

/// An element with the logo's pixels, so that nothing in the user's drawing can run.
fn logo(animation: &Animation<'_>) -> io::Result<String> {
    let Some((_, picture)) = animation.background.logo.cut_out() else {
        return Ok(String::new());
    };
    let data = BASE64.encode(png::true_color(&picture, CompressionType::Default)?);
    Ok(format!(
        r#"<img id="logo" alt="" src="data:image/png;base64,{data}">"#
    ))
}

/// The modules as one, without their imports and their whole lines of comment.
fn script() -> String {
    const LEFT_OUT: [&str; 4] = ["import ", "//", "* ", "*/"];
    let is_comment =
        |line: &str| line.starts_with("/**") && (line == "/**" || line.ends_with("*/"));
    let lines = MODULES
        .iter()
        .flat_map(|module| module.lines())
        .map(str::trim);
    lines
        .filter(|line| !line.is_empty() && !is_comment(line))
        .filter(|line| !LEFT_OUT.iter().any(|start| line.starts_with(start)))
        .flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"])
        .collect()
}

fn hash_source(text: &str) -> String {
    format!("'sha256-{}'", BASE64.encode(Sha256::digest(text)))
}

/// Base64 also keeps any name from being taken for markup.
fn packed(page: &Page) -> io::Result<String> {
    let mut deflated = ZlibEncoder::new(Vec::new(), Compression::best());
    deflated.write_all(&serde_json::to_vec(&page.data)?)?;
    Ok(BASE64.encode(deflated.finish()?))
}

/// In one pass, so that no value is searched for further `{{keys}}`.
fn filled(values: &[(&str, String)]) -> String {
    let fill = |piece: &str| match piece.split_once("}}") {
        Some((key, rest)) => {
            let value = values.iter().find(|(name, _)| *name == key);
            format!("{}{rest}", value.map_or("", |(_, value)| value))
        }
        None => piece.to_owned(),
    };
    TEMPLATE.split("{{").map(fill).collect()
}
