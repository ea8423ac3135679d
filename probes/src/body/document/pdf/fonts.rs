//! What each code of a PDF's font reads as, and how wide it is.

use std::collections::BTreeMap;

use lopdf::{Dictionary, Document, Encoding, Object};
use unicode_normalization::UnicodeNormalization;

use super::{MAX_STREAM, entry, unread};
use crate::body::document::limits::{Budget, Unread};

/// The widths of the printable ASCII characters in the fonts that a PDF may use without describing them.
const STANDARD_WIDTHS: &str = include_str!("standard_widths.tsv");

pub(super) struct Font<'d> {
    encoding: Encoding<'d>,
    /// How many bytes make a code.
    pub code_length: usize,
    /// Whether its codes are only the numbers of shapes, with no word on what they mean.
    is_illegible: bool,
    /// By the first code of a range: its last code, and the width of each.
    widths: BTreeMap<u32, (u32, f32)>,
    standard_widths: Vec<f32>,
    default_width: f32,
    /// A width of 1, as a share of the font's size.
    unit: f32,
}

impl<'d> Font<'d> {
    pub fn read(document: &'d Document, font: &'d Dictionary, budget: &Budget) -> Result<Self, Unread> {
        let list = |owner, key| entry(document, owner, key).and_then(|list| list.as_array().ok());
        let number = |object: &Object| document.dereference(object).ok()?.1.as_float().ok();
        let name = |key| entry(document, font, key).and_then(super::text_of).unwrap_or_default();
        let descendant = list(font, "DescendantFonts")
            .and_then(|fonts| document.dereference(fonts.first()?).ok()?.1.as_dict().ok());
        let letters = entry(document, font, "ToUnicode").and_then(|letters| letters.as_stream().ok());
        if let Some(letters) = letters {
            budget
                .spend_values(letters.get_plain_content_with_limit(MAX_STREAM).map_err(unread)?.len() / 8)?;
        }
        let mut widths = BTreeMap::new();
        let mut add_each = |first: f32, each: &[Object]| {
            let codes = first as u32..=u32::from(u16::MAX);
            widths.extend(codes.zip(each).filter_map(|(code, width)| Some((code, (code, number(width)?)))));
            budget.spend_values(each.len())
        };
        if let Some(each) = list(font, "Widths") {
            add_each(entry(document, font, "FirstChar").and_then(number).unwrap_or(0.0), each)?;
        }
        let mut ranges = Vec::new();
        let mut items = descendant.and_then(|descendant| list(descendant, "W")).into_iter().flatten();
        while let (Some(first), Some(next)) = (items.next().and_then(number), items.next()) {
            budget.spend_values(1)?;
            match document.dereference(next).map_err(unread)?.1 {
                Object::Array(each) => add_each(first, each)?,
                last => ranges.extend(
                    number(last)
                        .zip(items.next().and_then(number))
                        .map(|(last, width)| (first as u32, (last as u32, width))),
                ),
            }
        }
        widths.extend(ranges);
        Ok(Font {
            encoding: font.get_font_encoding_with_limit(document, MAX_STREAM).map_err(unread)?,
            code_length: if descendant.is_some() { 2 } else { 1 },
            is_illegible: descendant.is_some() && letters.is_none() && !name("Encoding").starts_with("Uni"),
            standard_widths: if widths.is_empty() && descendant.is_none() {
                standard_widths(&name("BaseFont"))
            } else {
                vec![]
            },
            widths,
            default_width: descendant.map_or(500.0, |descendant| {
                entry(document, descendant, "DW").and_then(number).unwrap_or(1000.0)
            }),
            unit: list(font, "FontMatrix").and_then(|matrix| number(matrix.first()?)).unwrap_or(0.001),
        })
    }

    /// The text of `code`, and its width as a share of the font's size.
    pub fn letter(&self, code: &[u8]) -> Result<(String, f32), Unread> {
        if self.is_illegible {
            return Err(Unread::NoText);
        }
        let number = code.iter().fold(0, |number, byte| number << 8 | u32::from(*byte));
        let mut text = self.encoding.bytes_to_string(code).map_err(|_| Unread::NoText)?;
        if text.is_empty() || text.contains(char::REPLACEMENT_CHARACTER) {
            // Two letters that cannot be read must not pass for each other.
            text = format!("\u{fffd}{number:x}");
        }
        let stated = self.widths.range(..=number).next_back().filter(|(_, (last, _))| number <= *last);
        let standard = || self.standard_widths.get((text.nfd().next()? as usize).checked_sub(32)?).copied();
        let width = stated.map(|(_, (_, width))| *width).or_else(standard).unwrap_or(self.default_width);
        let is_ligature = text.starts_with(|c| ('\u{fb00}'..='\u{fb06}').contains(&c));
        Ok((if is_ligature { text.nfkc().collect() } else { text }, width * self.unit))
    }
}

fn standard_widths(font_name: &str) -> Vec<f32> {
    let has = |word| font_name.contains(word);
    let family = match (has("Courier"), has("Times"), has("Bold"), has("Italic")) {
        (true, ..) => "Courier",
        (_, true, true, true) => "Times-BoldItalic",
        (_, true, true, false) => "Times-Bold",
        (_, true, false, true) => "Times-Italic",
        (_, true, false, false) => "Times-Roman",
        (_, false, true, _) => "Helvetica-Bold",
        (_, false, false, _) => "Helvetica",
    };
    let row = STANDARD_WIDTHS.lines().find_map(|line| line.strip_prefix(family)?.strip_prefix('\t'));
    row.unwrap_or("").split(' ').filter_map(|width| width.parse().ok()).collect()
}
