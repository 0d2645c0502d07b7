//! TIFF as PNG, since only Safari draws TIFF.

use std::io::Cursor;

use png::{BitDepth, ColorType as Png};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

/// The most memory that the pixels of one page may take.
const LARGEST_PAGE: usize = 128 << 20;

/// A PNG for each page, up to the first that cannot be read. `may_take` is asked for the memory of each before it is taken.
pub(crate) fn pages_as_png(octets: &[u8], mut may_take: impl FnMut(usize) -> bool) -> Vec<Vec<u8>> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = LARGEST_PAGE;
    let Ok(mut decoder) = Decoder::new(Cursor::new(octets)).map(|decoder| decoder.with_limits(limits)) else {
        return Vec::new();
    };
    let mut pages = Vec::new();
    loop {
        // A thumbnail, or the same picture for another screen, is no page.
        let is_reduced = !pages.is_empty() && decoder.get_tag_u32(Tag::NewSubfileType).is_ok_and(|kind| kind & 1 == 1);
        if !is_reduced {
            let Some(page) = page_as_png(&mut decoder, &mut may_take) else { return pages };
            pages.push(page);
        }
        if decoder.next_image().is_err() {
            return pages;
        }
    }
}

fn page_as_png(decoder: &mut Decoder<Cursor<&[u8]>>, may_take: &mut impl FnMut(usize) -> bool) -> Option<Vec<u8>> {
    let ((width, height), color) = (decoder.dimensions().ok()?, decoder.colortype().ok()?);
    let layout = decoder.image_buffer_layout().ok()?;
    // However small a page is, it costs a part.
    if layout.complete_len > LARGEST_PAGE || !may_take(layout.complete_len.max(64 << 10)) {
        return None;
    }
    let mut buffer = DecodingResult::U8(Vec::new());
    decoder.read_image_to_buffer(&mut buffer).ok()?;
    let (mut samples, depth) = match buffer {
        DecodingResult::U8(samples) => (samples, BitDepth::from_u8(color.bit_depth())?),
        DecodingResult::U16(samples) => {
            (samples.into_iter().map(|sample| (sample >> 8) as u8).collect(), BitDepth::Eight)
        }
        _ => return None,
    };
    if layout.planes > 1 && depth == BitDepth::Eight {
        let plane_len = samples.len() / layout.planes;
        samples = (0..plane_len * layout.planes)
            .map(|at| samples[at % layout.planes * plane_len + at / layout.planes])
            .collect();
    }
    let (color, samples) = match color {
        ColorType::Gray(_) => (Png::Grayscale, samples),
        ColorType::GrayA(_) | ColorType::Multiband { num_samples: 2, .. } => (Png::GrayscaleAlpha, samples),
        ColorType::RGB(_) => (Png::Rgb, samples),
        ColorType::RGBA(_) => (Png::Rgba, samples),
        ColorType::CMYK(8 | 16) => (Png::Rgb, samples.as_chunks().0.iter().flat_map(from_cmyk).collect()),
        ColorType::YCbCr(8) => (Png::Rgb, samples.as_chunks().0.iter().flat_map(from_ycbcr).collect()),
        _ => return None,
    };
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, width, height);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&samples)).ok()?;
    Some(png)
}

fn from_cmyk(&[cyan, magenta, yellow, black]: &[u8; 4]) -> [u8; 3] {
    [cyan, magenta, yellow].map(|ink| (u16::from(!ink) * u16::from(!black) / 255) as u8)
}

/// As JPEG has it.
fn from_ycbcr(&[luma, blue, red]: &[u8; 3]) -> [u8; 3] {
    let (luma, blue, red) = (f32::from(luma), f32::from(blue) - 128.0, f32::from(red) - 128.0);
    [luma + 1.402 * red, luma - 0.344 * blue - 0.714 * red, luma + 1.772 * blue].map(|level| level.round() as u8)
}
