//! Images as their size and the mean colours of a grid. The encoder, its settings and metadata are free.

use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use serde_json::{Value, json};
use yardstick_golden::PixelGrid;

use super::limits::{Budget, Unread, damaged};
use crate::body::kind::Kind;

/// The most cells that the grid has in each direction.
const MAX_CELLS: usize = 32;
/// The most memory that one decoded image may take.
const MAX_DECODED: usize = 200 << 20;

pub(super) fn kind_of(bytes: &[u8]) -> Option<Kind> {
    match image::guess_format(bytes).ok()? {
        ImageFormat::Png => Some(Kind::Png),
        ImageFormat::Jpeg => Some(Kind::Jpeg),
        ImageFormat::Gif => Some(Kind::Gif),
        ImageFormat::WebP => Some(Kind::Webp),
        _ => None,
    }
}

pub(super) fn read(bytes: &[u8], budget: &Budget) -> Result<Value, Unread> {
    let kind = kind_of(bytes).ok_or(Unread::Damaged)?;
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(damaged)?;
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let area = (width as usize).saturating_mul(height as usize);
    budget.spend_pixels(area)?;
    if decoder.total_bytes() > MAX_DECODED as u64 {
        return Err(Unread::TooLarge(MAX_DECODED));
    }
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    // A lossy encoder keeps the mean colour only of blocks of 8 by 8 pixels.
    let smallest_cell = if matches!(kind, Kind::Jpeg | Kind::Webp) { 8 } else { 4 };
    let mut tree = json!({"width": image.width(), "height": image.height()});
    tree["pixels"] = grid(image, smallest_cell).to_string().into();
    if kind == Kind::Gif {
        let mut frames = 0;
        for frame in GifDecoder::new(Cursor::new(bytes)).map_err(damaged)?.into_frames() {
            frame.map_err(damaged)?;
            budget.spend_pixels(area)?;
            frames += 1;
        }
        tree["frames"] = frames.into();
    }
    Ok(tree)
}

fn grid(image: DynamicImage, smallest_cell: usize) -> PixelGrid {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let [columns, rows] = [width, height].map(|length| (length / smallest_cell).clamp(1, MAX_CELLS));
    // For each cell, the sums of its four channels and the count of its pixels.
    let mut sums = vec![([0_u64; 4], 0_u64); columns * rows];
    for (x, y, pixel) in image.into_rgba8().enumerate_pixels() {
        let (sum, count) = &mut sums[y as usize * rows / height * columns + x as usize * columns / width];
        let [red, green, blue, alpha] = pixel.0;
        // Encoders keep or drop the colour of a transparent pixel, so each counts as far as it shows.
        let alpha = u64::from(alpha);
        sum[0] += u64::from(red) * alpha;
        sum[1] += u64::from(green) * alpha;
        sum[2] += u64::from(blue) * alpha;
        sum[3] += 255 * alpha;
        *count += 1;
    }
    PixelGrid::new(
        columns,
        sums.into_iter().map(|(sum, count)| sum.map(|sum| (sum / 255 / count.max(1)) as u8)),
    )
}
