//! The files that the app has written, by their names and their content.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use regex::Regex;
use serde_json::{Value, json};
use url::Url;
use yardstick_probes::{Media, ProbeError};
use yardstick_suite::{Actor, FilePattern, Piece, Step, Text};

use crate::binding::Reply;
use crate::boundaries::listening::wait_of;
use crate::context::Context;
use crate::fill::Values;
use crate::{Failure, StepRun};

/// The most files that one step reads.
const MAX_FILES: usize = 1000;
/// The most entries of folders that one step looks at.
const MAX_ENTRIES: usize = 100_000;
/// The most folders that `**` goes down.
const MAX_DEPTH: usize = 32;
/// They stand for the `*` and `?` of the suite, so that those in a bound value stay plain. No path holds them.
const ANY: &str = "\0*";
const ONE: &str = "\0?";

/// A pattern, split where its first wildcard is.
struct Glob {
    folder: PathBuf,
    /// Matches the paths below `folder`.
    regex: Regex,
    depth: usize,
}

/// One file that matches, and what shows a change in it.
#[derive(PartialEq)]
struct Found {
    name: String,
    path: PathBuf,
    size: u64,
    changed: Option<SystemTime>,
}

fn fill(pattern: &Text, values: &Values) -> Result<String, Failure> {
    let piece = |piece: &Piece| match (piece, values.piece(piece)?) {
        (Piece::Literal(_), text) => Ok(text.replace('*', ANY).replace('?', ONE)),
        (Piece::Symbol(symbol), text) if !symbol.is_given() && leaves_its_folder(&text) => {
            Err(Failure::target("a value that can stand in a file's path", format!("`{text}`")))
        }
        (_, text) => Ok(text),
    };
    pattern.pieces.iter().map(piece).collect()
}

fn leaves_its_folder(value: &str) -> bool {
    value.starts_with('/') || value.contains('\0') || value.split('/').any(|segment| segment == "..")
}

impl Glob {
    /// As in a shell, a wildcard does not match the dot that a name starts with.
    fn new(pattern: &str, root: &Path) -> Result<Glob, Failure> {
        let fixed =
            pattern[..pattern.find('\0').unwrap_or(pattern.len())].rfind('/').map_or(0, |end| end + 1);
        let segments: Vec<_> = pattern[fixed..].split('/').collect();
        let (mut source, below) = (String::from("(?s)^"), ANY.repeat(2));
        for (place, segment) in segments.iter().enumerate() {
            let is_last = place + 1 == segments.len();
            if *segment == below {
                source += if is_last { "(?:[^/.][^/]*/)*[^/.][^/]*" } else { "(?:[^/.][^/]*/)*" };
                continue;
            }
            let (start, rest) = match (segment.strip_prefix(ANY), segment.strip_prefix(ONE)) {
                (Some(rest), _) => ("(?:[^/.][^/]*)?", rest),
                (_, Some(rest)) => ("[^/.]", rest),
                _ => ("", *segment),
            };
            source += start;
            source += &regex::escape(rest)
                .replace(&regex::escape(ANY), "[^/]*")
                .replace(&regex::escape(ONE), "[^/]");
            source += if is_last { "" } else { "/" };
        }
        let regex =
            Regex::new(&(source + "$")).map_err(|_| Failure::Invalid("this pattern is too long".into()))?;
        let depth = if segments.contains(&below.as_str()) { MAX_DEPTH } else { segments.len() };
        Ok(Glob { folder: root.join(&pattern[..fixed]), regex, depth })
    }

    /// The plain files that match, by name. A link to a file counts, and one to a folder is not followed.
    fn list(&self) -> Result<Vec<Found>, Failure> {
        let mut all = Vec::new();
        for (number, entry) in
            walkdir::WalkDir::new(&self.folder).min_depth(1).max_depth(self.depth).into_iter().enumerate()
        {
            if number == MAX_ENTRIES {
                let folder = self.folder.display();
                return Err(Failure::Invalid(format!(
                    "{folder} has more than the limit of {MAX_ENTRIES} entries; narrow the pattern"
                )));
            }
            let path = match entry {
                Ok(entry) => entry.into_path(),
                Err(error) if error.io_error().is_some_and(is_absent) => continue,
                Err(error) => {
                    return Err(Failure::Unavailable(format!("cannot list the app's files: {error}")));
                }
            };
            let name = path.strip_prefix(&self.folder).unwrap_or(&path).to_string_lossy().into_owned();
            if self.regex.is_match(&name)
                && let Some(about) = path.metadata().ok().filter(|about| about.is_file())
            {
                all.push(Found { name, path, size: about.len(), changed: about.modified().ok() });
            }
        }
        all.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(all)
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Waits until the files of `step` are there and no longer change, and observes them.
pub(crate) async fn read(
    context: &Context<'_>,
    (step, files): (&Step, &FilePattern),
    actor: &Actor,
    run: &mut StepRun,
) -> Result<Reply, Failure> {
    // Names that hold ids sort in another way on each instance.
    run.unordered = true;
    let glob = Glob::new(&fill(&files.pattern, &context.values(actor))?, &context.suite.root)?;
    let (began, limit, wanted) = (Instant::now(), wait_of(context, step, run), files.count.unwrap_or(1));
    let mut found = glob.list()?;
    loop {
        tokio::time::sleep(context.suite.config.sinks.quiet).await;
        let earlier = std::mem::replace(&mut found, glob.list()?);
        let is_complete = if wanted == 0 { found.is_empty() } else { found.len() >= wanted };
        if (is_complete && earlier == found) || began.elapsed() >= limit {
            break;
        }
    }
    tracing::debug!("found {} files", found.len());
    let max_size = context.suite.config.target.max_body;
    if found.len() > MAX_FILES {
        return Err(Failure::target("the app's files", format!("more than the limit of {MAX_FILES}")));
    } else if found.iter().map(|file| file.size).sum::<u64>() > max_size as u64 {
        return Err(Failure::target("the app's files", ProbeError::TooLarge(max_size)));
    }
    let (trees, texts): (Vec<_>, _) =
        found.iter().map(|file| open(context, file)).collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
    // On replay, judging tells which file is missing.
    let shortfall = match (files.count, found.len()) {
        _ if !context.is_recording => None,
        (None, 0) => Some(Failure::target(
            format!("a file within {limit:?}"),
            "none; check the pattern. To freeze that there is none, write `count: 0`",
        )),
        (Some(count), found) if count != found => {
            Some(Failure::target(format!("{count}, as `count` says"), format!("{found} files")))
        }
        _ => None,
    };
    Ok(Reply { texts: Some(texts), shortfall, ..Reply::of(json!({"body": trees})) })
}

/// The tree that is frozen of `file`, and what a regular expression searches.
fn open(context: &Context, file: &Found) -> Result<(Value, String), Failure> {
    let unreadable = |error| Failure::Unavailable(format!("cannot read {}: {error}", file.path.display()));
    let (bytes, media) = (std::fs::read(&file.path).map_err(unreadable)?, Media::of_file(&file.name));
    let url: &Url = &context.instance.base_url;
    let parts = context.reader.body(&media, &bytes, url);
    let mut tree = json!({"name": file.name});
    for (part, value) in
        parts.map_err(|error| Failure::target(format!("{} to be readable", file.name), error))?
    {
        tree[part] = value;
    }
    let text = media.decode(&bytes);
    // No header tells a file's reader how to decode it.
    if text.is_some() && str::from_utf8(&bytes).is_err() {
        tree["charset"] = "not UTF-8".into();
    }
    Ok((tree, format!("{}\n{}", file.name, text.unwrap_or_default())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_work_as_in_a_shell() {
        let names = ["a.csv", ".a.csv", "a.csv.tmp", "axcsv", "x/b.csv", "x/y/c.csv", ".git/d.csv"];
        for (pattern, matched) in [
            ("*.csv", "a.csv"),
            (".*", ".a.csv"),
            ("?/?.csv", "x/b.csv"),
            ("**/*.csv", "a.csv x/b.csv x/y/c.csv"),
            ("**", "a.csv a.csv.tmp axcsv x/b.csv x/y/c.csv"),
        ] {
            let glob = Glob::new(
                &format!("/data/{}", pattern.replace('*', ANY).replace('?', ONE)),
                Path::new("/suite"),
            )
            .unwrap();
            let found: Vec<_> = names.into_iter().filter(|name| glob.regex.is_match(name)).collect();
            assert_eq!((glob.folder.to_str(), &*found.join(" ")), (Some("/data/"), matched), "{pattern}");
        }
    }
}
