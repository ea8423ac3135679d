//! Undoing `Content-Encoding`, under a size limit.

use std::io::{self, Read};

use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use crate::ProbeError;

pub(crate) const ACCEPTED: &str = "gzip, deflate, br, zstd";

pub(crate) fn decompress(mut bytes: Vec<u8>, encodings: &str, limit: usize) -> Result<Vec<u8>, ProbeError> {
    for encoding in encodings.rsplit(',').map(|encoding| encoding.trim().to_ascii_lowercase()) {
        let broken = |error: &dyn std::fmt::Display| {
            ProbeError::Broken(format!("the body is not valid {encoding}: {error}"))
        };
        let input = bytes.as_slice();
        let reader: Box<dyn Read> = match (encoding.as_str(), input) {
            (_, []) => break,
            ("gzip" | "x-gzip", _) => Box::new(flate2::read::MultiGzDecoder::new(input)),
            ("deflate", [a, b, ..]) if a & 15 == 8 && u16::from_be_bytes([*a, *b]) % 31 == 0 => {
                Box::new(flate2::read::ZlibDecoder::new(input))
            }
            // Some servers leave the zlib wrapper off.
            ("deflate", _) => Box::new(flate2::read::DeflateDecoder::new(input)),
            ("br", _) => Box::new(brotli::Decompressor::new(input, 8192)),
            ("zstd", _) => Box::new(ZstdFrames { rest: input, frame: None }),
            _ => continue,
        };
        let mut plain = Vec::new();
        reader
            .take((limit as u64).saturating_add(1))
            .read_to_end(&mut plain)
            .map_err(|error| broken(&error))?;
        if plain.len() > limit {
            return Err(ProbeError::TooLarge(limit));
        }
        bytes = plain;
    }
    Ok(bytes)
}

/// A zstd body is any number of frames, and a server that flushes as it goes writes several.
struct ZstdFrames<'b> {
    rest: &'b [u8],
    frame: Option<StreamingDecoder<&'b [u8], FrameDecoder>>,
}

impl Read for ZstdFrames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(frame) = &mut self.frame {
                match frame.read(buffer)? {
                    0 => self.rest = frame.get_ref(),
                    count => return Ok(count),
                }
            }
            if self.rest.is_empty() {
                return Ok(0);
            }
            self.frame = Some(StreamingDecoder::new(self.rest).map_err(io::Error::other)?);
        }
    }
}
