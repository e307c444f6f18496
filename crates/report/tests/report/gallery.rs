use std::io::Cursor;

use base64::{Engine, engine::general_purpose::STANDARD};
use rankwise_core::summary::{Gallery, Image, Plot};

use crate::{between, sample};

/// The published ends of viridis, and the blue end of ColorBrewer's RdBu.
const PURPLE: [u8; 4] = [0x44, 0x01, 0x54, 255];
const YELLOW: [u8; 4] = [0xfd, 0xe7, 0x25, 255];
const BLUE: [u8; 4] = [0x05, 0x30, 0x61, 255];
const GAP: [u8; 4] = [0; 4];

fn gallery(shared_range: bool, images: &[(usize, &[f64])]) -> String {
    let image =
        |&(width, values): &(_, &[_])| Image { width, values: values.into(), name: "".into() };
    let images = images.iter().map(image).collect();
    sample::drawn(Plot::Gallery(Gallery { shared_range, images, ..Gallery::default() }))
}

/// The red, green, blue and opacity of each pixel of each image.
fn pixels(gallery: &str) -> Vec<Vec<[u8; 4]>> {
    let decode = |text| {
        let mut decoder = png::Decoder::new(Cursor::new(STANDARD.decode(text).unwrap()));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut bytes).unwrap();
        bytes.as_chunks().0.to_vec()
    };
    between(gallery, "base64,", "\"").into_iter().map(decode).collect()
}

#[test]
fn one_sign_runs_from_least_to_greatest_and_gaps_are_clear() {
    let page = gallery(false, &[(2, &[2e150, 5e150, f64::NAN]), (1, &[-1e-17, 1.0])]);
    assert_eq!(pixels(&page), [vec![PURPLE, YELLOW, GAP, GAP], vec![PURPLE, YELLOW]]);
    assert_eq!(between(&page, "<span>", "<")[..2], ["2.00e150", "5.00e150"]);
    assert!(page.contains("No value"));
}

#[test]
fn mixed_signs_are_centred_on_zero() {
    let page = gallery(false, &[(3, &[-4.0, 0.0, 2.0])]);
    let [low, zero, high] = pixels(&page)[0][..] else { panic!("{page}") };
    assert!(low.iter().zip(BLUE).all(|(found, blue)| found.abs_diff(blue) <= 1), "{low:?}");
    assert!(zero.iter().all(|&channel| channel > 235) && high[0] > high[2] + 60);
    assert_eq!(between(&page, "<span>", "<"), ["-4", "0", "4"]);
}

#[test]
fn a_shared_range_gives_a_value_one_colour() {
    let page = gallery(true, &[(2, &[0.0, 1.0]), (2, &[1.0, 9.0])]);
    let images = pixels(&page);
    assert_eq!([images[0][0], images[0][1], images[1][1]], [PURPLE, images[1][0], YELLOW]);
    assert_eq!(between(&page, "<span>", "<"), ["0", "9"]);
}

#[test]
fn every_shape_is_large_enough_to_see() {
    let zeros = [0.0; 256];
    let shapes = [(4, &zeros[..12]), (256, &zeros), (1, &zeros), (1, &[f64::NAN]), (0, &[])];
    let page = gallery(false, &shapes);
    let sizes = between(&page, "<img", " alt").into_iter().map(|image| {
        [" width=\"", " height=\""].map(|side| between(image, side, "\"")[0]).join(" by ")
    });
    assert_eq!(Vec::from_iter(sizes), ["320 by 240", "256 by 64", "64 by 256", "320 by 320"]);
}
