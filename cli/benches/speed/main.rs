//! Speed and memory, with peers in the same run. See docs/speed.md.
//!
//! It needs nginx, curl and GNU time, and uses `hurl` and `playwright` (of `@playwright/test`) if they are on
//! PATH. Arguments choose among the parts. `YARDSTICK` names another binary to measure.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod authoring;
mod flows;
mod growth;
mod requests;
mod rig;
mod shadow;

fn main() {
    let parts: [(&str, fn()); 9] = [
        ("requests", requests::against_peers),
        ("start", requests::first_request),
        ("flows", flows::against_playwright),
        ("steps", growth::steps),
        ("rows", growth::rows),
        ("body", growth::body),
        ("authoring", authoring::growth),
        ("proxy", shadow::against_nginx),
        ("traffic", shadow::memory),
    ];
    let asked: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, run) in
        parts.into_iter().filter(|(name, _)| asked.is_empty() || asked.iter().any(|it| it == name))
    {
        println!("\n{name}");
        run();
    }
}
