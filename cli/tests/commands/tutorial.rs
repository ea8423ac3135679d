//! The tutorial's fenced blocks work word for word.

use crate::support::*;

#[test]
fn the_tutorial_goes_from_no_tests_to_a_gate() {
    let (folder, page) = (tempfile::tempdir().unwrap(), include_str!("../../../docs/tutorial.md"));
    let pieces: Vec<_> = page.split("```").collect();
    let mut script =
        format!("set -e\nPATH='{}':$PATH\n", std::path::Path::new(BINARY).parent().unwrap().display());
    for pair in pieces.chunks_exact(2) {
        let (before, (language, block)) = (pair[0], pair[1].split_once('\n').unwrap());
        let file = before.rsplit('`').nth(1).unwrap_or("");
        script += &match language {
            "sh" if before.contains("exits 1") => format!("{} && exit 9 || test $? = 1\n", block.trim_end()),
            "sh" => block.to_owned(),
            "toml" => format!("cat >> {file} <<'END'\n{block}END\n"),
            _ => format!("cat > {file} <<'END'\n{block}END\n"),
        };
    }
    let mut shell = std::process::Command::new("sh");
    let run =
        Run::of(shell.args(["-c", &script]).current_dir(folder.path()).env_remove("YARDSTICK_BASE_URL"))
            .exits(0);
    let run = run.says("which is now in milliseconds").says("# Make this match the legacy app");
    run.says("PASSED  4 of 4 tests matched, 1 with accepted differences")
        .says("PASSED  2 of 2 tests matched");
}
