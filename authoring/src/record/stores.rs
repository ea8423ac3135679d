//! Finding the stores whose ids may be coloured, and those that show what a step changes.

use std::path::Path;

use yardstick_runtime::{Instance, StoreWatch};
use yardstick_stores::StoreUrl;
use yardstick_suite::Suite;

use super::colour::{Sequences, colour_only};
use crate::infer::Palette;

/// The SQLite files under `folder`.
fn databases_in(folder: &Path, depth: usize, found: &mut Vec<StoreUrl>) {
    let mut entries: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().collect();
    entries.sort_by_key(std::fs::DirEntry::path);
    for entry in entries.into_iter().take(500) {
        let (mut header, path) = ([0; 16], entry.path());
        // A link may lead out of the folder, to a file that is not ours to write.
        match entry.file_type() {
            Ok(kind) if kind.is_dir() && depth > 0 => databases_in(&path, depth - 1, found),
            Ok(kind) if kind.is_file() => {
                let read = std::fs::File::open(&path)
                    .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut header));
                if read.is_ok() && header == *b"SQLite format 3\0" {
                    found.extend(StoreUrl::parse(&format!("sqlite:{}", path.display()), folder));
                }
            }
            _ => {}
        }
    }
}

/// The stores of `instance` that may be written, and why any other may not.
pub(super) fn writable(suite: &Suite, instance: &Instance) -> (Vec<StoreUrl>, Vec<String>) {
    let (mut urls, mut notes) = (Vec::new(), Vec::new());
    for (name, url) in &instance.stores {
        match url {
            Ok(url) if instance.owns(url) || suite.config.stores[name].disposable => urls.push(url.clone()),
            Ok(_) => notes.push(format!("ids were not coloured in the store `{name}`; if it holds only test data, give it `disposable = true`")),
            Err(problem) => notes.push(format!("ids were not coloured: {problem}")),
        }
    }
    if let Some(folder) = instance.own_folder().filter(|_| instance.stores.is_empty()) {
        databases_in(folder, 3, &mut urls);
    }
    (urls, notes)
}

/// Colours the ids of each store that may be written. The second result says why any other was not.
pub(crate) async fn colour_stores(suite: &Suite, instance: &Instance) -> (Palette, Vec<String>) {
    let ((urls, mut notes), mut palette) = (writable(suite, instance), Palette::default());
    for url in urls {
        match colour_only(Sequences::OfKeys, &url, &palette).await {
            Ok(more) => palette.merge(more),
            Err(error) => notes.push(format!("ids were not coloured: {error}")),
        }
    }
    (palette, notes)
}

/// Watches the stores of `instance`, or if the suite names none, the SQLite files in its folder.
pub(crate) async fn watch_stores(suite: &Suite, instance: &Instance) -> Option<StoreWatch> {
    if !instance.stores.is_empty() {
        return StoreWatch::start(instance).await;
    }
    let found = writable(suite, instance).0;
    StoreWatch::of(found.iter().enumerate().map(|(number, url)| (number.to_string(), url))).await
}
