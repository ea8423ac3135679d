//! Compression and character sets are spelling.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::support::*;

const BODY: &[u8] = br#"{"title":"Launch","tags":["a","b"]}"#;

fn all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    all(GzEncoder::new(bytes, Compression::fast()))
}

fn brotli(bytes: &[u8]) -> Vec<u8> {
    let mut writer = brotli::CompressorWriter::new(Vec::new(), 4096, 3, 20);
    writer.write_all(bytes).unwrap();
    writer.into_inner()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

pub fn encoded(encoding: &str, bytes: Vec<u8>) -> Reply {
    Reply::bytes("application/json", bytes).header("Content-Encoding", encoding)
}

#[test]
fn a_body_is_decoded_before_it_is_compared() {
    let plain = || Reply::bytes("application/json", BODY);
    let (start, end) = BODY.split_at(9);
    compare(&[
        ("gzip", plain(), encoded("gzip", gzip(BODY))),
        ("gzip when recorded", encoded("GZIP", gzip(BODY)), plain()),
        ("two gzip members", plain(), encoded("gzip", [gzip(start), gzip(end)].concat())),
        ("zlib", plain(), encoded("deflate", all(ZlibEncoder::new(BODY, Compression::fast())))),
        ("raw deflate", plain(), encoded("deflate", all(DeflateEncoder::new(BODY, Compression::fast())))),
        ("brotli", plain(), encoded("br", brotli(BODY))),
        ("zstd", plain(), encoded("zstd", zstd(BODY))),
        ("two zstd frames", plain(), encoded("zstd", [zstd(start), zstd(end)].concat())),
        ("stacked", plain(), encoded("gzip, br", brotli(&gzip(BODY)))),
        ("identity", plain(), encoded("identity", BODY.into())),
        ("chunked", plain(), plain().chunked()),
        ("chunked gzip", plain(), encoded("gzip", gzip(BODY)).chunked()),
    ])
    .exits(0);
}

#[test]
fn a_compressed_body_that_is_changed_or_broken_differs() {
    let plain = || Reply::bytes("application/json", BODY);
    let run = compare(&[
        ("changed", plain(), encoded("gzip", gzip(br#"{"title":"Lunch","tags":["a","b"]}"#))),
        ("not gzip", plain(), encoded("gzip", BODY.into())),
        ("not zstd", plain(), encoded("zstd", BODY.into())),
        ("cut gzip", plain(), encoded("gzip", gzip(BODY)[..20].into())),
        ("cut short", plain(), plain().truncated()),
    ])
    .exits(1);
    assert_eq!(run.paths("changed"), ["$.title"]);
    run.got("not gzip", "step", "not valid gzip");
    run.got("not zstd", "step", "not valid zstd");
    run.got("cut gzip", "step", "not valid gzip");
    run.got("cut short", "step", "a broken response");
}

#[test]
fn a_charset_comes_from_the_header_then_a_bom_or_meta_then_the_bytes() {
    let chinese = |text: &str| encoding_rs::GBK.encode(text).0.into_owned();
    let utf16: Vec<_> = "\u{feff}café".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let page = || Reply::html("<p>任务</p>");
    let run = compare(&[
        ("latin-1", Reply::bytes("text/plain; charset=ISO-8859-1", b"caf\xe9"), Reply::text("café")),
        ("gb2312", Reply::bytes("text/plain; charset=\"GB2312\"", chinese("任务")), Reply::text("任务")),
        ("bom", Reply::json("\u{feff}{\"a\":\"é\"}"), Reply::json(r#"{"a":"\u00e9"}"#)),
        ("utf-16", Reply::bytes("text/plain", utf16), Reply::text("café")),
        ("meta", Reply::bytes("text/html", chinese("<meta charset=gb2312><p>任务</p>")), page()),
        ("header over meta", Reply::html("<meta charset=gb2312><p>任务</p>"), page()),
        (
            "declaration",
            Reply::bytes("text/xml", chinese("<?xml version='1.0' encoding='GB2312'?><a>任务</a>")),
            Reply::bytes("text/xml", "<a>任务</a>"),
        ),
        ("bytes alone", Reply::bytes("text/plain", b"caf\xe9"), Reply::bytes("text/plain", "café")),
        ("mojibake", Reply::text("café"), Reply::bytes("text/plain; charset=latin1", "café")),
        ("other bad bytes", Reply::bytes("text/plain; charset=utf-8", b"a\xe9"), Reply::text("a\u{fffd}")),
    ])
    .exits(1);
    run.got("mojibake", "$", "cafÃ©");
    assert_eq!(run.verdict("other bad bytes"), "differs");
    assert_eq!(run.report["counts"]["pass"], 8, "{run}");
}

#[test]
fn a_body_that_breaks_what_its_header_says_differs_from_one_that_keeps_it() {
    let tests = [("charset", "get: /charset"), ("json", "get: /json")];
    let suite = Suite::new(&[("probes/a.yaml", &probes(&tests))]);
    let app = |bodies: [&'static [u8]; 2]| {
        App::new(move |request| {
            Reply::bytes("application/json; charset=utf-8", bodies[usize::from(request.path == "/json")])
        })
    };
    suite.record(&app(["[\"Zoë\"]".as_bytes(), b"\"hello\""])).exits(0);
    let run = suite.replay(&app([b"[\"Zo\xeb\"]", b"hello"])).exits(1);
    run.got("charset", "malformed", "UTF-8");
    run.got("json", "malformed", "JSON");
}

#[test]
fn json_in_latin_1_and_a_page_that_lost_its_charset_differ() {
    let run = compare(&[
        ("json", Reply::json("[\"Zoë\"]"), Reply::bytes("application/json", b"[\"Zo\xeb\"]")),
        ("page", Reply::html("<p>Zoë"), Reply::bytes("text/html", "<p>Zoë")),
        ("plain page", Reply::html("<p>Zoe"), Reply::bytes("text/html", "<p>Zoe")),
    ])
    .exits(1);
    run.got("json", "charset", "not UTF-8");
    run.got("page", "charset", "not declared");
    assert_eq!(run.verdict("plain page"), "pass");
}
