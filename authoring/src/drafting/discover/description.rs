//! Reading an API's description, whichever format it has.

use std::path::PathBuf;

use yardstick_inventory::Item;
use yardstick_suite::{Location, SuiteError};

use super::found::Found;
use super::openapi::{Spec, document};
use super::{introspection, routes};

/// Reads the operations in `text`: a spec, a GraphQL introspection or a route listing. The flag is true if it
/// is a spec that tests could be made from. `name` is used in errors, and references to other files start
/// from `file`.
pub fn operations(
    name: &str,
    text: &str,
    file: Option<&std::path::Path>,
) -> Result<(Found, bool), SuiteError> {
    let parsed = document(name, text);
    if let Ok(document) = &parsed {
        if Spec::is_one(document) {
            return Ok((Spec::new(document.clone(), file).found(), true));
        } else if let Some(items) = introspection::operations(document) {
            return Ok((Found::new(items, vec![]), true));
        }
    }
    let items = match parsed.as_ref().ok().and_then(routes::from_json) {
        Some(items) => items,
        None => routes::from_output(text).map_err(|(line, error)| {
            let at = Location { line, column: error.column(), ..Location::file(name) };
            at.error("this list of routes is not valid JSON").help("print it again with `route:list --json`")
        })?,
    };
    let is_structured = text.trim_start().starts_with(['{', '[']) || text.contains("paths:");
    match parsed {
        _ if !items.is_empty() => Ok((Found::new(items, vec![]), false)),
        Err(error) if is_structured => Err(error),
        _ => Err(Location::file(name).error("this lists no operations").help(
            "give Swagger 2, OpenAPI 3, the result of a GraphQL introspection, or what `rails routes`, \
             `artisan route:list` or `flask routes` prints",
        )),
    }
}

/// An operation for each of the gRPC methods with these whole `names`, tagged with its service.
pub(super) fn grpc_operations(names: &[String]) -> Found {
    let item = |name: &String| Item::new(&format!("grpc {name}"), name.split('/').next().unwrap_or(""), "");
    Found::new(names.iter().map(item).collect(), vec![])
}

/// The gRPC methods in `protos`, which are files or folders. Imports are looked for in `includes` too.
pub fn proto_operations(protos: &[PathBuf], includes: &[PathBuf]) -> Result<Found, String> {
    let names = yardstick_wires::grpc::method_names(protos, includes).map_err(|error| error.to_string())?;
    Ok(grpc_operations(&names))
}
