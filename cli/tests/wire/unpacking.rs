//! A document that is damaged, or that would unpack without end, is held by its bytes and says why.

use std::io::Write;

use flate2::write::ZlibEncoder;
use yardstick_probes::{Media, Reader};

use crate::documents::{download, edited, fixture, pdf_of, zip};
use crate::encodings::gzip;
use crate::support::*;

/// A PNG that claims this many pixels on each side.
fn png_header(side: u32) -> Vec<u8> {
    let chunk = |content: &[u8]| {
        let mut crc = flate2::Crc::new();
        crc.update(content);
        [&(content.len() as u32 - 4).to_be_bytes(), content, &crc.sum().to_be_bytes()].concat()
    };
    let header = [&b"IHDR"[..], &side.to_be_bytes(), &side.to_be_bytes(), &[8, 2, 0, 0, 0]].concat();
    [b"\x89PNG\r\n\x1a\n".to_vec(), chunk(&header), chunk(b"IDAT\x78\x9c")].concat()
}

#[test]
fn bombs_are_stopped_by_their_limits_under_a_memory_cap() {
    let mut deflater = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    deflater.write_all(&vec![b' '; 8 << 20]).unwrap();
    let names: Vec<_> = (0..10_001).map(|number| number.to_string()).collect();
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut crowd = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    names.iter().for_each(|name| crowd.start_file(name, stored).unwrap());
    let row = "<table:table-row table:style-name=\"ro1\">";
    let repeated = "<table:table-row table:number-rows-repeated=\"999999999\">";
    let deep = format!("<w:body>{}", "<a b='/>'>".repeat(50_000));
    let bombs = [
        ("large", gzip(&vec![0; 1 << 20]).repeat(4096), "limit of 64 MB"),
        ("nested", (0..9).fold(b"x".to_vec(), |inner, _| zip(&[("a.zip", &inner)])), "limit of 4 levels"),
        ("crowded", crowd.finish().unwrap().into_inner(), "limit of 10000 files"),
        ("dense", gzip(&b"0\n".repeat(1 << 19)).repeat(5), "limit of 2000000 values"),
        ("repeated", edited("libreoffice.ods", row, repeated), "limit of 2000000 values"),
        ("deep", edited("python-docx.docx", "<w:body>", &deep), "limit of 200 levels"),
        ("pixels", png_header(60_000), "limit of 50000000 pixels"),
        ("page", pdf_of("/Filter/FlateDecode", &deflater.finish().unwrap()), "limit of 2 MB"),
        ("loop", pdf_of("", b"/Again Do /Again Do"), "limit of 8 levels"),
        ("half read", pdf_of("", b"BT /F 9 Tf (a) Tj ) (b) Tj ET"), "damaged"),
        ("scan", pdf_of("", b"0 0 9 9 re f"), "no text"),
    ];
    let steps: Vec<_> = (0..bombs.len()).map(|index| format!("{{ get: /{index} }}")).collect();
    let tests: Vec<_> = bombs.iter().zip(&steps).map(|(bomb, step)| (bomb.0, step.as_str())).collect();
    let suite = Suite::new(&[("probes/a.yaml", &probes(&tests))]);
    let replies: Vec<_> = bombs.iter().map(|bomb| download(bomb.1.clone())).collect();
    let app = App::new(move |request| {
        request.path[1..].parse().map_or(Reply::empty(204), |at: usize| replies[at].clone())
    });

    let capped = format!("ulimit -v 1048576; exec '{BINARY}' record --base-url {}", app.url);
    Run::of(std::process::Command::new("sh").args(["-c", &capped]).current_dir(suite.root())).exits(0);
    for (name, _, reason) in bombs {
        let golden = suite.read(&format!("golden/probes/a/{}.json", name.replace(' ', "-")));
        assert!(golden.contains(reason) && golden.contains("sha256"), "{golden}");
    }
}

#[test]
fn a_damaged_document_is_still_an_observation() {
    let (mut random, url) = (fastrand::Rng::with_seed(17), "about:blank".parse().unwrap());
    for name in ["openpyxl.xlsx", "libreoffice.odt", "reportlab.pdf", "chromium.pdf", "coarse.jpg"] {
        let whole = fixture(name);
        for round in 0..40 {
            let mut bytes = whole.clone();
            let at = random.usize(8..bytes.len());
            if round % 4 == 0 {
                bytes.truncate(at)
            } else {
                bytes[at] = random.u8(..)
            }
            let parts = Reader::Format2.body(&Media::default(), &bytes, &url).unwrap();
            assert!(parts["body"].is_object() && parts["kind"] != "binary", "{name} at {at}");
        }
    }
}

#[test]
fn entities_that_multiply_a_body_are_refused() {
    let flood =
        format!("<!DOCTYPE a [<!ENTITY e '{}'>]><a>{}</a>", "x".repeat(100_000), "&e;".repeat(100_000));
    let xml = |text: &str| Reply::bytes("text/xml", text);
    let run = compare(&[
        ("flood", xml("<a/>"), xml(&flood)),
        ("few", xml("<a>x</a>"), xml("<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>")),
    ]);
    run.got("flood", "step", "limit of 64 MB");
    assert_eq!(run.verdict("few"), "pass");
}

#[test]
fn a_binary_that_changes_and_cannot_be_read_is_a_warning() {
    let app = App::new(|request| {
        let noise = || std::iter::repeat_with(|| fastrand::u8(..)).take(32);
        match request.path.as_str() {
            "/unknown" => download([0, 0xff].into_iter().chain(noise()).collect()),
            "/damaged" => download(b"PK\x03\x04".iter().copied().chain(noise()).collect()),
            _ => download(vec![0, 0xff, 1]),
        }
    });
    let steps = ["unknown", "damaged", "constant"].map(|name| (name, format!("{{ get: /{name} }}")));
    let tests = steps.each_ref().map(|(name, step)| (*name, step.as_str()));
    let run = Suite::new(&[("probes/a.yaml", &probes(&tests))]).record(&app).exits(0);
    let run =
        run.says("a.yaml:2: the file at $ changes from run to run and cannot be read, as its format is not");
    let run =
        run.says("a.yaml:3: the file at $ changes from run to run and cannot be read, as it is damaged");
    run.never_says("a.yaml:4");
}
