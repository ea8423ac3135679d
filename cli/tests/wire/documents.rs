//! A download is compared by its content, whichever library wrote it.
//!
//! Each file of `fixtures/documents` is named for what wrote it. They all hold one invoice, ledger or picture.

use std::io::{Cursor, Read, Write};

use image::{ImageFormat, Rgba, RgbaImage};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::encodings::gzip;
use crate::support::*;

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/documents/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn download(bytes: Vec<u8>) -> Reply {
    Reply::bytes("application/octet-stream", bytes)
}

fn file(name: &str) -> Reply {
    download(fixture(name))
}

fn zip_with(options: SimpleFileOptions, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, options).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    zip_with(SimpleFileOptions::default(), files)
}

fn tar_gz(modified: u64, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mtime(modified);
        tar.append_data(&mut header, name, *content).unwrap();
    }
    gzip(&tar.into_inner().unwrap())
}

/// An office file with `new` for `old` in its XML.
pub fn edited(name: &str, old: &str, new: &str) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(fixture(name))).unwrap();
    let parts: Vec<_> = (0..archive.len())
        .map(|index| {
            let (mut part, mut text) = (archive.by_index(index).unwrap(), String::new());
            part.read_to_string(&mut text).unwrap();
            (part.name().unwrap().to_string(), text)
        })
        .collect();
    assert!(parts.iter().any(|(_, text)| text.contains(old)), "{name} has no {old}");
    let parts: Vec<_> = parts.iter().map(|(name, text)| (name, text.replace(old, new))).collect();
    zip(&parts.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect::<Vec<_>>())
}

/// A PDF whose one page has these instructions. They may use the font `/F`, and `/Again`, which draws them again.
pub fn pdf_of(filter: &str, instructions: &[u8]) -> Vec<u8> {
    let resources =
        "/Resources<</XObject<</Again 4 0 R>>/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
    let stream = format!("<</Subtype/Form{filter}/Length {}>>\nstream\n", instructions.len());
    let objects = [
        b"<</Type/Catalog/Pages 2 0 R>>".to_vec(),
        format!("<</Type/Pages/Kids[3 0 R]/Count 1{resources}>>").into(),
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 4 0 R>>".to_vec(),
        [stream.as_bytes(), instructions, b"\nendstream"].concat(),
    ];
    let (mut file, mut table) = (b"%PDF-1.4\n".to_vec(), "xref\n0 5\n0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), &object, b"\nendobj\n"].concat());
    }
    let end = format!("{table}trailer<</Size 5/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len());
    [file, end.into()].concat()
}

fn pdf(text: &str) -> Vec<u8> {
    pdf_of("", format!("BT /F 12 Tf 20 50 Td ({text}) Tj ET").as_bytes())
}

fn png(side: u32, colour: impl Fn(u32, u32) -> [u8; 4]) -> Reply {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_fn(side, side, |x, y| Rgba(colour(x, y))).write_to(&mut bytes, ImageFormat::Png).unwrap();
    download(bytes.into_inner())
}

#[test]
fn the_same_content_from_another_library_passes() {
    let (csv, json) = (&b"item,sum\nLamp,120\n"[..], &br#"{"a":1,"b":2}"#[..]);
    let stored = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(zip::DateTime::from_date_and_time(2031, 5, 6, 7, 8, 10).unwrap());
    let respelled: [(&str, &[u8]); 3] =
        [("in/b.json", br#"{"b": 2, "a": 1}"#), ("in/", b""), ("a.csv", b"\"item\",sum\r\nLamp,120")];
    compare(&[
        (
            "zip",
            download(zip(&[("a.csv", csv), ("in/b.json", json)])),
            download(zip_with(stored, &respelled)),
        ),
        (
            "tar",
            download(tar_gz(1, &[("a.csv", csv), ("b", json)])),
            download(tar_gz(9, &[("b", json), ("./a.csv", csv)])),
        ),
        (
            "pdf in zip",
            download(zip(&[("a", &fixture("reportlab.pdf"))])),
            download(zip(&[("a", &fixture("fpdf2.pdf"))])),
        ),
        ("xlsxwriter", file("openpyxl.xlsx"), file("xlsxwriter.xlsx")),
        ("calc", file("openpyxl.xlsx"), file("libreoffice.xlsx")),
        ("docx", file("python-docx.docx"), file("libreoffice.docx")),
        ("fpdf2", file("reportlab.pdf"), file("fpdf2.pdf")),
        ("chromium", file("chromium.pdf"), file("reportlab.pdf")),
        ("jpeg", file("fine.jpg"), file("coarse.jpg")),
        ("turned by its metadata", file("fine.jpg"), file("turned.jpg")),
        ("a shade off", png(16, |_, _| [123, 0, 0, 255]), png(16, |_, _| [133, 0, 0, 255])),
        ("transparent", png(16, |_, _| [0; 4]), png(16, |_, _| [255, 255, 255, 0])),
    ])
    .exits(0);
}

#[test]
fn other_content_differs_at_its_path() {
    let office = |name, old, new| (file(name), download(edited(name, old, new)));
    let archives = |new: &[(&str, &[u8])]| (download(zip(&[("a.csv", b"sum\n120\n")])), download(zip(new)));
    let red = || png(64, |_, _| [255, 0, 0, 255]);
    let spotted = png(64, |x, y| if x < 2 && y > 61 { [0, 0, 0, 255] } else { [255, 0, 0, 255] });
    let cases = [
        ("zip cell", archives(&[("a.csv", b"sum\n999\n")]), "$.files['a.csv'].body[0].sum", "999"),
        ("zip bom", archives(&[("a.csv", b"\xef\xbb\xbfsum\n120\n")]), "$.files['a.csv'].csv.bom", "UTF-8"),
        ("zip name", archives(&[("b.csv", b"sum\n120\n")]), "$.files['a.csv']", "nothing"),
        (
            "tar",
            (download(tar_gz(1, &[("a", b"x")])), download(tar_gz(1, &[("a", b"y")]))),
            "$.files.a.body",
            "y",
        ),
        (
            "zip as tar",
            (download(zip(&[("a", b"x")])), download(tar_gz(1, &[("a", b"x")]))),
            "kind",
            "tar-gz",
        ),
        ("cell", office("xlsxwriter.xlsx", "900.1", "900.2"), "$.sheets[0].rows[0].Debit", "900.2"),
        ("column", office("xlsxwriter.xlsx", "r=\"B2\"", "r=\"C2\""), "$.sheets[0].rows[0].Credit", "900.1"),
        (
            "as text",
            office("xlsxwriter.xlsx", "r=\"B2\"", "r=\"B2\" t=\"str\""),
            "$.sheets[0].rows[0].Debit",
            "a string",
        ),
        ("date", office("xlsxwriter.xlsx", "43528", "43529"), "$.sheets[0].rows[0].Due.date", "2019-03-05"),
        ("formula", office("openpyxl.xlsx", "B2:B3", "B2:B2"), "$.sheets[0].rows[2].Debit.formula", "B2:B2"),
        ("ods", office("libreoffice.ods", "900.1", "900.2"), "$.sheets[0].rows[0].Debit", "900.2"),
        ("docx", office("python-docx.docx", "900.00", "800.00"), "$.readable_text", "800.00"),
        ("footer", office("python-docx.docx", "Acme", "Apex"), "$.readable_text", "Apex"),
        ("odt", office("libreoffice.odt", "900.00", "800.00"), "$.readable_text", "800.00"),
        ("pdf", (download(pdf("Total 120.00")), download(pdf("Total 999.00"))), "$.readable_text", "999.00"),
        (
            "pdf column",
            (file("reportlab.pdf"), file("reportlab-wrong-column.pdf")),
            "$.readable_text",
            "(empty) 900.00",
        ),
        ("size", (red(), png(32, |_, _| [255, 0, 0, 255])), "$.width", "32"),
        ("colour", (red(), png(64, |_, _| [234, 0, 0, 255])), "$.pixels", "256 of 256 cells"),
        ("spot", (red(), spotted), "$.pixels", "1 of 256 cells"),
        ("mirrored", (file("fine.jpg"), file("mirrored.jpg")), "$.pixels", "cells differ"),
    ];
    let run = compare(&cases.clone().map(|(name, (old, new), ..)| (name, old, new))).exits(1);
    for (name, _, path, text) in cases {
        run.got(name, path, text);
    }
}

#[test]
fn ids_and_times_inside_a_document_get_their_meanings() {
    let app = |last_id: u32, shown: Option<u32>, days_off: i64| {
        App::with_state(last_id, move |id, request| match request.route() {
            ("POST", _) => {
                *id += 1;
                Reply::json(json!({"id": id}))
            }
            _ => {
                let shown = shown.unwrap_or(*id);
                let time = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days_off);
                download(pdf(&format!("See /orders/{shown} of {}", time.strftime("%FT%TZ"))))
            }
        })
    };
    let steps = r#"{ post: /orders, bind: { "order:A": $.id } }, { get: "/orders/${order:A}.pdf" }"#;
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("print", steps)]))]);
    suite.record(&app(7300, None, 0)).exits(0);
    suite.replay(&app(9944, None, 0)).exits(0);
    suite.replay(&app(9944, Some(7301), 0)).exits(1).got("print", "$.readable_text", "7301");
    suite.replay(&app(9944, None, 2)).exits(1);
}

#[test]
fn a_document_in_a_multipart_body_is_read_too() {
    let parts = |content: Vec<u8>| {
        let body = [b"--b\r\nContent-Type: application/pdf\r\n\r\n", &*content, b"\r\n--b--\r\n"].concat();
        Reply::bytes("multipart/mixed; boundary=b", body)
    };
    let run = compare(&[
        ("same", parts(fixture("reportlab.pdf")), parts(fixture("fpdf2.pdf"))),
        ("other", parts(pdf("Total 120.00")), parts(pdf("Total 999.00"))),
    ]);
    assert_eq!(run.verdict("same"), "pass");
    run.got("other", "$[0].body.readable_text", "999.00");
}
