//! Many small requests, and the time to the first one.

use std::io::Read;
use std::time::Instant;

use crate::rig::{Rig, binary, find, list, median, seconds, side_by_side};

const REQUESTS: usize = 2000;

/// A recorded suite whose every step gets the same 1.7 KB.
fn recorded(probes: usize, steps: usize) -> Rig {
    let rig = Rig::new();
    rig.write("www/a.json", list(0..10, 185));
    rig.probes(probes, steps, "/a.json");
    seconds(&mut rig.yardstick("record"));
    rig
}

pub fn against_peers() {
    let (many, one) = (recorded(REQUESTS, 1), recorded(1, REQUESTS));
    let url = format!("{}/a.json", many.url);
    println!("  {REQUESTS} requests for {} bytes", many.root().join("www/a.json").metadata().unwrap().len());
    many.write("urls", format!("url = {url}\n").repeat(REQUESTS));
    let body = std::fs::read_to_string(many.root().join("www/a.json")).unwrap();
    for (file, expected) in [("inline.hurl", body.as_str()), ("file.hurl", "file,www/a.json;")] {
        many.write(file, format!("GET {url}\nHTTP 200\n{expected}\n\n").repeat(REQUESTS));
    }
    let mut commands = vec![
        ("curl", many.command("curl", &["--silent", "--fail", "--config", "urls"])),
        ("yardstick, a probe for each", many.yardstick("replay")),
        ("yardstick, all in one probe", one.yardstick("replay")),
    ];
    for (name, file) in [("Hurl, a body for each", "inline.hurl"), ("Hurl, one file for all", "file.hurl")] {
        commands.extend(find("hurl").map(|hurl| (name, many.command(hurl, &["--no-output", file]))));
    }
    side_by_side(11, commands);
}

pub fn first_request() {
    let rig = recorded(5000, 1);
    let once = |_| {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let began = Instant::now();
        let mut replay =
            rig.command(binary(), &["replay", "--base-url", &url, "--only", "*probe 2500"]).spawn().unwrap();
        listener.accept().unwrap().0.read_exact(&mut [0]).unwrap();
        let waited = began.elapsed().as_secs_f64();
        replay.kill().and_then(|()| replay.wait()).unwrap();
        waited
    };
    println!(
        "  one probe of 5000: first request after {:.0} ms",
        median((0..11).map(once).collect()) * 1000.0
    );
    let whole =
        median((0..11).map(|_| seconds(rig.yardstick("replay").args(["--only", "*probe 2500"]))).collect());
    println!("  and the verdict after {:.0} ms", whole * 1000.0);
}
