//! The reports of one run together, and the copy of them that later commands read.

use std::fmt;
use std::path::{Path, PathBuf};

use yardstick_suite::{OUTPUT_DIR, Suite, glob_matches, read_text};

use super::formats;
use super::source_file::SourceFiles;
use super::unreached::{Unreached, unreached};

/// The folder and the name of the copy, under the suite's output.
const KEPT: (&str, &str) = ("coverage", "code.json");

/// Why reports could not be read.
#[derive(Debug, thiserror::Error)]
#[error(
    "{place}: {problem}\n  help: give LCOV, Cobertura, Clover or JaCoCo's XML, or a Go profile, which the legacy app wrote during a replay"
)]
#[non_exhaustive]
pub struct ReachError {
    place: String,
    problem: String,
}

/// How many of some things ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Share {
    /// Those that ran.
    pub ran: usize,
    /// All of them.
    pub all: usize,
}

impl Share {
    fn of(flags: impl Iterator<Item = bool>) -> Share {
        flags.fold(Share::default(), |sum, ran| Share { ran: sum.ran + usize::from(ran), all: sum.all + 1 })
    }
}

impl fmt::Display for Share {
    /// It is rounded down, so that only all of them read as 100%.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} of {} ({}%)", self.ran, self.all, self.ran * 100 / self.all.max(1))
    }
}

/// Which lines and functions of the legacy app ran.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    files: SourceFiles,
}

impl Reach {
    /// Reads the `reports`, without the source files that match a glob of `skipped`. A line counts as run if any
    /// report says so.
    pub fn read(reports: &[PathBuf], skipped: &[String]) -> Result<Reach, ReachError> {
        let mut reach = Reach::default();
        for report in reports {
            let error =
                |line: String, problem| ReachError { place: format!("{}{line}", report.display()), problem };
            let text = read_text(report)
                .map_err(|cause| error(String::new(), format!("cannot read this file: {cause}")))?;
            let mut files =
                formats::read(&text).map_err(|(line, problem)| error(format!(":{line}"), problem))?;
            files.retain(|path, _| !skipped.iter().any(|glob| glob_matches(glob, path)));
            reach.merge(Reach { files });
        }
        if reach.lines().all == 0 {
            let place = reports.first().map_or(String::new(), |report| report.display().to_string());
            return Err(ReachError {
                place,
                problem: "no line of code is listed, or all are skipped".to_owned(),
            });
        }
        Ok(reach)
    }

    /// Takes in what ran in another run.
    pub fn merge(&mut self, other: Reach) {
        other.files.into_iter().for_each(|(path, file)| self.files.entry(path).or_default().merge(file));
    }

    /// The lines that ran.
    pub fn lines(&self) -> Share {
        Share::of(self.files.values().flat_map(|file| file.lines.values().copied()))
    }

    /// The functions that ran. Not every report lists functions.
    pub fn functions(&self) -> Share {
        Share::of(self.files.values().flat_map(|file| file.spans().map(|(.., ran)| ran)))
    }

    /// What never ran, the largest first.
    pub fn unreached(&self) -> Vec<Unreached> {
        let mut all: Vec<_> = self.files.iter().flat_map(|(path, file)| unreached(path, file)).collect();
        all.sort_by_key(|it| std::cmp::Reverse(it.lines));
        all
    }

    /// The folder that holds all its files, which reports leave out of their paths.
    pub fn root(&self) -> &Path {
        let folders =
            self.files.keys().next().into_iter().flat_map(|first| Path::new(first).ancestors().skip(1));
        let mut shared =
            folders.filter(|folder| self.files.keys().all(|path| Path::new(path).starts_with(folder)));
        shared.next().unwrap_or(Path::new(""))
    }

    /// Keeps it for `next` and `drive`. It holds this machine's paths, so it is not for committing.
    pub fn keep(&self, suite: &Suite) -> std::io::Result<()> {
        yardstick_history::write_whole(
            &suite.output_dir(KEPT.0)?.join(KEPT.1),
            &serde_json::to_string(&self.files)?,
        )
    }

    /// What was last kept, if anything was.
    pub fn kept(suite: &Suite) -> Option<Reach> {
        let text = read_text(&suite.root.join(OUTPUT_DIR).join(KEPT.0).join(KEPT.1)).ok()?;
        Some(Reach { files: serde_json::from_str(&text).ok()? })
    }
}
