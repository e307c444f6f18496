//! A gallery as PNG images, ready for the template.

use base64::{Engine, engine::general_purpose::STANDARD};
use colorous::Color;
use rankwise_core::summary::{Gallery, Image};
use serde::Serialize;

use super::bounds;
use crate::display::{brief, plain};

/// The colours of a scale. An odd number gives zero its own.
const LEVELS: u8 = 127;
/// The colours that draw a scale's key.
const KEY_STOPS: u8 = 11;
/// A sign whose values stay below this share of the other's is rounding error.
const NOISE: f64 = 1e-12;
/// An image's short side is stretched if the long one is more than this many times as long.
const MOST_ELONGATION: usize = 4;

#[derive(Serialize)]
pub struct GalleryView<'a> {
    title: &'a str,
    caption: &'a str,
    /// The sequential and the diverging scale's colours.
    ramps: [Vec<String>; 2],
    shared_key: Option<Key>,
    has_gaps: bool,
    images: Vec<ImageView>,
}

#[derive(Serialize)]
struct ImageView {
    name: String,
    /// In base 64.
    png: String,
    /// The width and height to show it at.
    size: [usize; 2],
    is_stretched: bool,
    key: Key,
}

/// What the ends of a colour scale stand for.
#[derive(Serialize)]
struct Key {
    diverges: bool,
    ends: [String; 2],
}

impl<'a> GalleryView<'a> {
    pub fn new(gallery: &'a Gallery) -> Self {
        let images: Vec<_> =
            gallery.images.iter().filter(|i| i.width > 0 && !i.values.is_empty()).collect();
        let values = images.iter().flat_map(|image| &image.values);
        let shared = gallery.shared_range.then(|| ColourScale::covering(values.clone()));
        let side = match images.len() {
            ..=4 => 320,
            5..=12 => 192,
            _ => 128,
        };
        let view = |image: &&Image| {
            let scale = shared.unwrap_or_else(|| ColourScale::covering(image.values.iter()));
            ImageView::new(image, scale, side)
        };
        let ramp = |diverges| ramp(diverges, KEY_STOPS).map(|c| format!("#{c:x}")).collect();
        Self {
            title: &gallery.title,
            caption: &gallery.caption,
            ramps: [false, true].map(ramp),
            shared_key: shared.map(ColourScale::key),
            has_gaps: values.into_iter().any(|value| !value.is_finite()),
            images: images.iter().map(view).collect(),
        }
    }
}

impl ImageView {
    /// The image at the greatest whole zoom that fits a square of this side, if any does.
    fn new(image: &Image, scale: ColourScale, side: usize) -> Self {
        let shape = [image.width, image.values.len().div_ceil(image.width)];
        let long = shape[0].max(shape[1]);
        let zoom = (side / long).max(1);
        let size = shape.map(|length| (length * zoom).max(long * zoom / MOST_ELONGATION));
        let mut levels: Vec<_> = image.values.iter().map(|&value| scale.level(value)).collect();
        levels.resize(shape[0] * shape[1], 0);
        let png = encode(&levels, shape, scale.diverges).expect("the levels fill the shape");
        Self {
            name: plain(&image.name),
            png: STANDARD.encode(png),
            size,
            is_stretched: size != shape.map(|length| length * zoom),
            key: scale.key(),
        }
    }
}

#[derive(Clone, Copy)]
struct ColourScale {
    diverges: bool,
    ends: [f64; 2],
}

impl ColourScale {
    fn covering<'a>(values: impl Iterator<Item = &'a f64>) -> Self {
        let (low, high) = bounds(values.copied().filter(|value| value.is_finite()));
        let reach = high.max(-low);
        let diverges = high.min(-low) > NOISE * reach.abs();
        Self { diverges, ends: if diverges { [-reach, reach] } else { [low, high] } }
    }

    /// From 1 to [`LEVELS`], or 0 for a gap.
    fn level(self, value: f64) -> u8 {
        // Halving keeps the differences finite.
        let [low, high] = self.ends.map(|end| end / 2.0);
        let share = if low < high { (value / 2.0 - low) / (high - low) } else { 0.0 };
        if value.is_finite() { 1 + (share * f64::from(LEVELS - 1)).round() as u8 } else { 0 }
    }

    fn key(self) -> Key {
        let ends = self.ends.map(|end| if end.is_finite() { brief(end) } else { "–".into() });
        Key { diverges: self.diverges, ends }
    }
}

/// Evenly spaced colours from a scale's low end to its high one.
fn ramp(diverges: bool, count: u8) -> impl Iterator<Item = Color> {
    (0..count).map(move |step| {
        let share = f64::from(step) / f64::from(count - 1);
        if diverges {
            colorous::RED_BLUE.eval_continuous(1.0 - share)
        } else {
            colorous::VIRIDIS.eval_continuous(share)
        }
    })
}

/// A PNG in which level 0 is transparent.
fn encode(levels: &[u8], shape: [usize; 2], diverges: bool) -> Result<Vec<u8>, png::EncodingError> {
    let colours = ramp(diverges, LEVELS).flat_map(Color::into_array);
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, shape[0] as u32, shape[1] as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette([0; 3].into_iter().chain(colours).collect::<Vec<_>>());
    encoder.set_trns(vec![0]);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(levels)?;
    writer.finish()?;
    Ok(bytes)
}
