//! The code that never ran.

use std::fmt::{self, Write};
use std::path::Path;

use yardstick_suite::read_text;

use super::source_file::SourceFile;

/// The most lines that are quoted, and the most characters of each.
const QUOTED_LINES: usize = 40;
const QUOTED_WIDTH: usize = 200;

/// A function that was never called, or neighbouring lines that never ran.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unreached {
    /// Its file, as the report spells it.
    pub path: String,
    /// Its first and its last line.
    pub span: (u32, u32),
    /// How many of its lines can run.
    pub lines: usize,
    /// The function that it is, or that it is in.
    pub function: Option<String>,
}

impl fmt::Display for Unreached {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}-{}", self.path, self.span.0, self.span.1)?;
        self.function.iter().try_for_each(|name| write!(f, " {name}"))
    }
}

impl Unreached {
    /// Its first lines with their numbers, if its file is on this machine.
    pub fn source(&self) -> Option<String> {
        let text = read_text(Path::new(&self.path)).ok()?;
        let own = text.lines().zip(1..).filter(|(_, number)| (self.span.0..=self.span.1).contains(number));
        Some(own.take(QUOTED_LINES).fold(String::new(), |mut quoted, (line, number)| {
            let _ = writeln!(quoted, "{number:>5}  {line:.QUOTED_WIDTH$}");
            quoted
        }))
    }
}

/// What never ran of `file`. Lines that ran, and the start of a function, end a stretch.
pub(super) fn unreached(path: &str, file: &SourceFile) -> Vec<Unreached> {
    let (spans, mut all): (Vec<_>, Vec<Unreached>) = (file.spans().collect(), Vec::new());
    let mut previous = None;
    for (number, ran) in &file.lines {
        let begun = &spans[..spans.partition_point(|(_, first, ..)| first <= number)];
        let around = begun.last().filter(|(_, _, last, _)| number <= last);
        let place = (!ran).then(|| around.map(|(_, first, ..)| *first));
        match all.last_mut() {
            _ if *ran => {}
            Some(stretch) if place == previous => {
                (stretch.span.1, stretch.lines) = (*number, stretch.lines + 1)
            }
            _ => {
                let first = around.filter(|(.., ran)| !ran).map_or(*number, |(_, first, ..)| *first);
                let function = around.map(|(function, ..)| function.name.clone());
                all.push(Unreached { path: path.to_owned(), span: (first, *number), lines: 1, function });
            }
        }
        previous = place;
    }
    all
}
