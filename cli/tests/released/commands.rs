//! Every command and flag of the first release.

use crate::support::*;

/// Each command, with every flag and every fixed value. `TARGET` and the like stand for [`SHARED_FLAGS`].
const COMMAND_LINES: &str = "
    accept 3f9a1c --reason why
    accept --only a* --path $.a --all --reason why
    accept --prune
    capture --name a --port 1 --as ann --seed TARGET
    capture --browser
    capture --browser /page --headless -- true
    check --against main
    coverage --write
    digest
    discover api openapi.json --dry-run --prune
    discover api --get /openapi.json --as ann --seed TARGET
    discover api --graphql
    discover api src --preset php-methods --files *.php
    discover api src --pattern (?<name>a)
    discover journeys --from /a --as ann --skip /b* --max-pages 3 --seed --dry-run --prune TARGET
    drive --agent true --attempts 2 --agent-timeout 1m --time-limit 1h --retry-blocked --jobs 2 TARGET
    drive --agent true -j 2
    explain a $.b --unsure
    generate --disposable --keep-gaps TARGET
    import features features.csv --dry-run --prune
    import har a.har --name a --base-url URL --as ann
    import postman a.json --name a --base-url URL --as ann --environment b.json
    look /page --as ann --seed --headed TARGET
    merge a.json b.json GATE
    mutate --kind response,drop,skip,swallow,hide --again --reuse --all --report json=a --headed -j 2 TARGET
    mutate --jobs 2 SELECTION
    next --gap TARGET
    record --dry-run --prune --no-colour-ids --headed TARGET
    record --no-color-ids SELECTION
    replay --jobs 2 --headed TARGET
    replay -j 2 --shard 1/2 SELECTION
    replay GATE
    review --list
    review --ask
    verify evidence.json --ratchet --pin abc --rewrite .";

/// The flags that several commands have. Those that exclude each other are in separate entries.
const SHARED_FLAGS: [(&str, &str); 6] = [
    ("TARGET", "--base-url URL --reset true --data-dir . --wait 5s --store a=sqlite:a.db --command a=true"),
    ("TARGET", "--start true --smtp-port 2525 --sink-port 2526"),
    ("SELECTION", "--only a* --feature b* --domain c --failed --layer snapshot --layer probes --layer flows"),
    ("SELECTION", "--layer probe --layer flow"),
    ("GATE", "--ratchet --update --pin abc --evidence e --rewrite . --report json=a --compact"),
    ("GATE", "--report junit=a --report html=b --report markdown=c --compact=600"),
];

fn run(line: &str) -> Run {
    let (url, _port) = closed_port();
    yardstick(&line.replace("URL", &url).split_whitespace().collect::<Vec<_>>())
}

#[test]
fn every_command_that_reads_a_suite_takes_its_flags_and_gets_as_far_as_the_suite() {
    for line in COMMAND_LINES.trim().lines() {
        let shared = SHARED_FLAGS.iter().filter(|(name, _)| line.contains(name));
        let mut spellings: Vec<_> = shared.map(|(name, flags)| line.replace(name, flags)).collect();
        if spellings.is_empty() {
            spellings.push(line.to_owned());
        }
        for spelling in spellings {
            // A client's command comes last.
            let (flags, client) = spelling.split_at(spelling.find(" -- ").unwrap_or(spelling.len()));
            run(&format!("{flags} --suite nowhere {client}")).exits(2).says("yardstick.toml");
        }
    }
}

#[test]
fn every_command_that_needs_no_suite_still_runs() {
    for line in [
        "--version",
        "-V",
        "-h",
        "help replay",
        "init a --base-url URL",
        "init --suite a --start true",
        "init --agents",
        "man",
        "man pages",
        "schema config",
        "schema tests",
        "schema inventory",
        // These start an app or a browser, so they are only parsed.
        "demo a --help",
        "demo-app legacy --port 1 --data-dir a --smtp-port 2 --clock +40d --help",
        "doctor --suite a --help",
    ] {
        run(line).exits(0);
    }
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        run(&format!("completions {shell}")).exits(0).says("yardstick");
    }
}
