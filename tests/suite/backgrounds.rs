use image::{ImageEncoder, Rgb, RgbImage, Rgba, RgbaImage};

use crate::support::{Place, SMALL, is_palindrome};

const RED: [u8; 3] = [200, 30, 30];
const BLUE: [u8; 3] = [30, 30, 200];

fn is_near(pixel: Rgba<u8>, color: [u8; 3]) -> bool {
    pixel.0.iter().zip(color).all(|(a, b)| a.abs_diff(b) <= 6)
}

fn still_over(place: &Place, background: &str) -> RgbaImage {
    place
        .run(&format!(
            "s --size 100x100 --area 40,40,20,20 --background {background} -o a.png"
        ))
        .ok();
    place.picture("a.png")
}

#[test]
fn pictures_are_cropped_to_fill() {
    let place = Place::new();
    // Only the middle third, which is red and blue, is square.
    let picture = RgbImage::from_fn(300, 100, |x, _| {
        Rgb([
            [0, 255, 0],
            [0, 255, 0],
            RED,
            BLUE,
            [0, 255, 0],
            [0, 255, 0],
        ][x as usize / 50])
    });
    ["b.png", "b.jpg", "b.webp"]
        .iter()
        .for_each(|name| picture.save(place.path(name)).unwrap());
    let stripes = r##"<rect width="6" height="2" fill="lime"/><rect x="2" width="1" height="2" fill="#c81e1e"/><rect x="3" width="1" height="2" fill="#1e1ec8"/>"##;
    place.write(
        "b.svg",
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 6 2">{stripes}</svg>"#),
    );
    for name in ["b.png", "b.jpg", "b.webp", "b.svg"] {
        let still = still_over(&place, name);
        assert!(
            is_near(still[(16, 2)], RED) && is_near(still[(84, 97)], BLUE),
            "{name}"
        );
    }
}

#[test]
fn exif_orientation_is_honoured() {
    let (place, mut file) = (Place::new(), Vec::new());
    let picture = RgbImage::from_fn(64, 64, |x, _| Rgb(if x < 32 { RED } else { BLUE }));
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, 95);
    // Orientation 6: turn a quarter clockwise.
    encoder
        .set_exif_metadata(
            b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".to_vec(),
        )
        .unwrap();
    encoder
        .write_image(&picture, 64, 64, image::ExtendedColorType::Rgb8)
        .unwrap();
    place.write("b.jpg", file);
    let still = still_over(&place, "b.jpg");
    assert!(is_near(still[(90, 10)], RED) && is_near(still[(10, 90)], BLUE));
}

#[test]
fn nothing_is_drawn_outside_the_area() {
    let place = Place::new();
    place
        .run(&format!(
            "s {SMALL} --background #102030 --area 50,20,120,90 -o f/"
        ))
        .ok();
    let frames = place.pictures("f");
    let drawn = || {
        frames
            .iter()
            .flat_map(|frame| frame.enumerate_pixels())
            .filter(|(.., pixel)| pixel.0 != [16, 32, 48, 255])
    };
    assert!(
        drawn().count() > 20_000
            && drawn().all(|(x, y, _)| (50..170).contains(&x) && (20..110).contains(&y))
    );
    place
        .run(&format!("s {SMALL} --area 200,0,100,100"))
        .fails(2, "outside the canvas");
}

fn flat_svg(width: u32, height: u32, color: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"><rect width="100%" height="100%" fill="{color}"/></svg>"#
    )
}

#[test]
fn a_figure_on_a_template_stays_in_its_area_and_has_no_slabs() {
    let place = Place::new();
    place.write("t.svg", flat_svg(960, 540, "#f4f1ea"));
    let arguments = "demo --style blog --background t.svg --size 960x540 --area 60,90,840,400";
    place.run(&format!("{arguments} -o a.png")).ok();
    let still = place.picture("a.png");
    let drawn = still.enumerate_pixels();
    let mut drawn = drawn.filter(|(.., pixel)| !is_near(**pixel, [0xf4, 0xf1, 0xea]));
    assert!(drawn.all(|(x, y, _)| (60..900).contains(&x) && (90..490).contains(&y)));
    // The title is dark letters, and not a dark plate.
    let title = (60..900).flat_map(|x| (90..120).map(move |y| (x, y)));
    let dark = title.filter(|&place| still[place][1] < 90).count();
    assert!((200..6000).contains(&dark), "{dark}");
}

#[test]
fn a_logo_is_whole_in_its_corner_in_every_style_and_frame() {
    let place = Place::new();
    place.write("l.svg", flat_svg(200, 100, "#f0f"));
    for style in ["fire", "classic", "blog"] {
        let motion =
            "--size 480x270 --windows 3 --tween 1 --title AVeryLongTitleThatWouldRunUnderTheLogo";
        place
            .run(&format!(
                "s --style {style} {motion} --logo l.svg -o {style}/"
            ))
            .ok();
        for frame in place.pictures(style) {
            let pixels = frame.enumerate_pixels();
            let logo = pixels.filter(|(.., pixel)| pixel.0 == [255, 0, 255, 255]);
            let logo = Vec::from_iter(logo.map(|(x, y, _)| (x, y)));
            let ((left, top), (right, bottom)) = (logo[0], logo[logo.len() - 1]);
            assert!(left > 360 && bottom < 68, "{style}");
            assert_eq!(logo.len() as u32, (right - left + 1) * (bottom - top + 1));
        }
    }
    place.run("s --logo none.png").fails(1, "none.png");
}

#[test]
fn a_title_over_nothing_gets_no_sign_and_is_not_cut() {
    let place = Place::new();
    place
        .run("s --background transparent --title Greetings --size 480x270 -o a.png")
        .ok();
    let still = place.picture("a.png");
    assert!(!still.pixels().any(|it| it.0 == [0x17, 0x3a, 0x22, 0xff]));
    let inked = (0..480).filter(|&x| (0..36).any(|y| still[(x, y)][3] > 0));
    assert!(inked.count() > 80);
}

#[test]
fn an_emoji_is_filled_by_its_fire() {
    let place = Place::new();
    place
        .run("demo --background transparent --size 128x128 --windows 12 --tween 1 -o f/")
        .ok();
    let frames = place.pictures("f");
    let lit = frames.iter().flat_map(RgbaImage::enumerate_pixels);
    let (columns, rows): (Vec<_>, Vec<_>) =
        lit.filter(|it| it.2[3] > 0).map(|it| (it.0, it.1)).unzip();
    for places in [columns, rows] {
        let span = places.iter().max().unwrap() - places.iter().min().unwrap();
        // Flames that lean need a little room at the sides.
        assert!(span > 105, "{span}");
    }
}

#[test]
fn a_transparent_background_leaves_no_trails() {
    let place = Place::new();
    place
        .run(&format!(
            "s {SMALL} --background transparent -o a.gif -o f/"
        ))
        .ok();
    assert!(is_palindrome(&place.animation("a.gif")));
    for (shown, drawn) in place.ticks("a.gif").iter().zip(place.pictures("f")) {
        assert!(
            drawn[(0, 0)][3] == 0
                && shown
                    .pixels()
                    .zip(drawn.pixels())
                    .all(|(shown, drawn)| (shown[3] > 0) == (drawn[3] >= 128))
        );
    }
    // The last frame too is wiped, before the loop starts again.
    let file = place.read("a.gif");
    assert!(
        gif::Decoder::new(file.as_slice())
            .unwrap()
            .into_iter()
            .all(|frame| frame.unwrap().dispose == gif::DisposalMethod::Background)
    );
}

#[test]
fn an_animated_background_plays_with_its_disposal_modes() {
    let (place, mut file) = (Place::new(), Vec::new());
    let mut encoder = gif::Encoder::new(&mut file, 20, 20, [RED, BLUE].as_flattened()).unwrap();
    // All red; a blue corner that is then undone; a blue pixel elsewhere.
    for (side, left, index, dispose) in [
        (20, 0, 0, gif::DisposalMethod::Keep),
        (8, 0, 1, gif::DisposalMethod::Previous),
        (1, 19, 1, gif::DisposalMethod::Keep),
    ] {
        let buffer = vec![index; usize::from(side * side)].into();
        encoder
            .write_frame(&gif::Frame {
                width: side,
                height: side,
                left,
                delay: 5,
                dispose,
                buffer,
                ..gif::Frame::default()
            })
            .unwrap();
    }
    drop(encoder);
    place.write("b.gif", file);
    place
        .run("s --size 100x100 --area 50,50,40,40 --windows 6 --tween 0 --loop forward --background b.gif")
        .ok();
    let corners: Vec<bool> = place
        .ticks("s.gif")
        .iter()
        .map(|frame| is_near(frame[(5, 5)], BLUE))
        .collect();
    assert_eq!(corners, [false, true, false, false, true, false]);
}

#[test]
fn a_photograph_is_dithered_once_and_never_shimmers() {
    let place = Place::new();
    RgbImage::from_fn(240, 136, |x, y| Rgb([x as u8, y as u8, (x + y) as u8 / 2]))
        .save(place.path("b.png"))
        .unwrap();
    place
        .run(&format!("s {SMALL} --background b.png -o a.gif -o f/"))
        .ok();
    let (shown, drawn, bare) = (
        place.ticks("a.gif"),
        place.pictures("f"),
        place.picture("b.png"),
    );
    for (x, y, pixel) in bare.enumerate_pixels() {
        let mut uncovered = shown
            .iter()
            .zip(&drawn)
            .filter(|(_, drawn)| drawn[(x, y)] == *pixel)
            .map(|(shown, _)| shown[(x, y)]);
        assert!(
            uncovered
                .next()
                .is_none_or(|first| uncovered.all(|later| later == first)),
            "at {x},{y}"
        );
    }
}

#[test]
fn an_svg_background_loads_no_other_file() {
    let place = Place::new();
    RgbImage::from_pixel(4, 4, Rgb(RED))
        .save(place.path("secret.png"))
        .unwrap();
    let image = format!(
        r#"<image width="4" height="4" href="{}"/>"#,
        place.path("secret.png").display()
    );
    place.write(
        "b.svg",
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4">{image}</svg>"#),
    );
    place
        .run("s --size 100x100 --background b.svg -o a.png")
        .warns("not loaded");
    assert_eq!(place.picture("a.png")[(1, 1)][3], 0);
}

#[test]
fn bad_backgrounds_and_fonts_are_refused() {
    let place = Place::new();
    place.write("text.png", "not a picture");
    place.write(
        "huge.gif",
        b"GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;",
    );
    place
        .run("s --background text.png")
        .fails(1, "cannot use text.png as a picture");
    place
        .run("s --background missing.png")
        .fails(1, "cannot read missing.png");
    place
        .run("s --background huge.gif")
        .fails(1, "100 megapixels");
    place
        .run("s --background notacolour")
        .fails(2, "no such file or colour");
    place.run("s --font text.png").fails(1, "not a font");
}
