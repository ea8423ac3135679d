//! Each crate builds from its own package.

use std::path::Path;

use crate::support::*;

#[test]
fn no_crate_includes_a_file_from_outside_its_folder() {
    let (root, mut count) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), 0);
    let folders = std::fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path().canonicalize().unwrap());
    for folder in folders.filter(|folder| folder.join("Cargo.toml").exists()) {
        for (file, text) in Suite::copy_of(&folder.join("src")).files("") {
            let uses =
                ["include_str!(", "include_bytes!(", "#[path ="].map(|start| text.split(start).skip(1));
            for path in uses.into_iter().flatten().map(|rest| rest.split('"').nth(1).unwrap()) {
                let included = folder.join("src").join(&file).with_file_name(path).canonicalize().unwrap();
                assert!(included.starts_with(&folder), "{file} includes {}", included.display());
                count += 1;
            }
        }
    }
    assert!(count > 10, "only {count} includes were found");
}
