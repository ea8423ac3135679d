//! How time and memory grow with the work.

use crate::rig::{Rig, list};

fn show(what: &str, [record, replay]: [(f64, f64); 2]) {
    println!(
        "  {what:28} record {:6.2} s {:5.0} MB   replay {:6.2} s {:5.0} MB",
        record.0, record.1, replay.0, replay.1
    );
}

pub fn steps() {
    for steps in [1000, 10_000, 100_000] {
        let rig = Rig::new();
        rig.write("www/a.json", list(0..1, 185));
        rig.probes(steps / 10, 10, "/a.json");
        show(&format!("{steps} steps"), [rig.cost("record", &[]), rig.cost("replay", &[])]);
        println!(
            "  {:28} one probe of them peaks at {:.0} MB",
            "",
            rig.cost("replay", &["--only", "*probe 0"]).1
        );
    }
}

pub fn rows() {
    for (rows, is_shuffled) in [(10_000, false), (100_000, false), (10_000, true), (100_000, true)] {
        let rig = Rig::new();
        let rule = if is_shuffled { "{ path: $, match: unordered, reason: it is shuffled }" } else { "" };
        rig.write(
            "probes/a.yaml",
            format!("probes: [{{ name: rows, steps: [{{ get: /a.json, rules: [{rule}] }}] }}]"),
        );
        let mut order: Vec<_> = (0..rows).collect();
        rig.write("www/a.json", list(order.iter().copied(), 150));
        let record = rig.cost("record", &[]);
        if is_shuffled {
            fastrand::Rng::with_seed(1).shuffle(&mut order);
            rig.write("www/a.json", list(order.into_iter(), 150));
        }
        show(
            &format!("{rows} rows{}", if is_shuffled { ", unordered" } else { "" }),
            [record, rig.cost("replay", &[])],
        );
    }
}

pub fn body() {
    let (rig, body) = (Rig::new(), list(0..100_000, 510));
    rig.write("www/a.json", &body);
    rig.probes(1, 1, "/a.json");
    show(
        &format!("{:.0} MB of JSON", body.len() as f64 / 1e6),
        [rig.cost("record", &[]), rig.cost("replay", &[])],
    );
    std::fs::remove_dir_all(rig.root().join("golden")).unwrap();
    show("the same, calibrated", [rig.cost("record", &["--reset", "true"]), rig.cost("replay", &[])]);
}
