//! Types from `.proto` files.

use std::path::{Path, PathBuf};

use prost_reflect::DescriptorPool;
use protox::file::{ChainFileResolver, File, FileResolver, GoogleFileResolver, IncludeFileResolver};

use crate::WireError;

/// A folder of imports. Unlike protox's own, it takes a file that starts with a byte order mark.
struct Folder(PathBuf);

impl FileResolver for Folder {
    fn resolve_path(&self, path: &Path) -> Option<String> {
        IncludeFileResolver::new(self.0.clone()).resolve_path(path)
    }

    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        match std::fs::read_to_string(self.0.join(name)) {
            Ok(text) if text.starts_with('\u{feff}') => {
                File::from_source(name, text.trim_start_matches('\u{feff}'))
            }
            _ => IncludeFileResolver::new(self.0.clone()).open_file(name),
        }
    }
}

/// Compiles `protos`. A folder stands for every `.proto` file below it. Imports are looked for in `includes`, and then in
/// each such folder, or beside each file.
pub(super) fn compile(protos: &[PathBuf], includes: &[PathBuf]) -> Result<DescriptorPool, WireError> {
    let real = |path: &PathBuf| {
        path.canonicalize().map_err(|error| {
            WireError::Invalid(format!("cannot read {} for `[grpc]`: {error}", path.display()))
        })
    };
    let (mut roots, mut files) = (includes.iter().map(real).collect::<Result<Vec<_>, _>>()?, Vec::new());
    for path in protos {
        let path = real(path)?;
        if !roots.iter().any(|root| path.starts_with(root)) {
            roots.extend(if path.is_dir() { Some(&*path) } else { path.parent() }.map(Path::to_owned));
        }
        let below =
            walkdir::WalkDir::new(&path).sort_by_file_name().into_iter().flatten().map(|it| it.into_path());
        files.extend(below.filter(|file| {
            file.is_file() && (*file == path || file.extension().is_some_and(|ending| ending == "proto"))
        }));
    }
    if files.is_empty() {
        return Err(WireError::Invalid("`protos` under `[grpc]` names no `.proto` file".into()));
    }
    let mut resolver = ChainFileResolver::new();
    roots.into_iter().for_each(|root| resolver.add(Folder(root)));
    resolver.add(GoogleFileResolver::new());
    let mut compiler = protox::Compiler::with_file_resolver(resolver);
    compiler.open_files(files).map_err(|error| {
        let help =
            if error.is_file_not_found() { "; name its folder in `includes` under `[grpc]`" } else { "" };
        // Only this form has the file and the line.
        WireError::Invalid(format!("{error:?}{help}"))
    })?;
    Ok(compiler.descriptor_pool())
}
