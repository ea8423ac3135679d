//! Reading Swagger 2 and OpenAPI 3, leniently: what cannot be read is skipped, with a warning.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;
use yardstick_inventory::Item;
use yardstick_suite::{Location, SuiteError, parse_yaml, read_text};

use super::Found;

const METHODS: [&str; 8] = ["get", "post", "put", "patch", "delete", "head", "options", "trace"];
/// The longest chain of references that is not taken for a cycle.
const MAX_HOPS: usize = 32;

/// Parses JSON or YAML. `name` is used in errors.
pub fn document(name: &str, text: &str) -> Result<Value, SuiteError> {
    serde_json::from_str(text).or_else(|error| {
        let yaml = parse_yaml(name, text).map(|node| node.to_json());
        if yaml.is_ok() || !text.trim_start().starts_with(['{', '[']) {
            return yaml;
        }
        let at = Location { line: error.line(), column: error.column(), ..Location::file(name) };
        Err(at.error(format!("this is not valid JSON: {error}")).help("mend it, or export it again"))
    })
}

/// One method of one path.
#[derive(Clone, Debug)]
pub struct Operation {
    /// The HTTP method, in upper case.
    pub method: String,
    /// The path template, with the spec's base path in front.
    pub path: String,
    /// The spec's own object, whose `parameters` are resolved and take in those of the path.
    pub definition: Value,
}

impl Operation {
    /// Its id in the inventory.
    pub fn id(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}

/// An API's description, whose references are followed on demand.
#[derive(Debug)]
pub struct Spec {
    /// The spec as it was parsed.
    pub document: Value,
    /// Where the files that it refers to are, if it is a file itself.
    folder: Option<PathBuf>,
    files: RefCell<HashMap<String, Rc<Value>>>,
}

impl Spec {
    /// Whether `document` looks like Swagger or OpenAPI.
    pub fn is_one(document: &Value) -> bool {
        document.get("openapi").or(document.get("swagger")).is_some() || document["paths"].is_object()
    }

    /// Wraps a parsed spec. References to other files are followed from `file`, and not at all without it.
    pub fn new(document: Value, file: Option<&Path>) -> Spec {
        Spec { document, folder: file.and_then(Path::parent).map(Path::to_owned), files: RefCell::default() }
    }

    /// What `value` stands for: itself, or the end of its chain of `$ref`s. References further inside are
    /// left for further calls, so a schema that contains itself is harmless.
    pub fn resolve(&self, value: &Value) -> Result<Value, String> {
        let mut value = value.clone();
        for _ in 0..MAX_HOPS {
            let Some(reference) = value["$ref"].as_str().map(str::to_owned) else { return Ok(value) };
            let (file, pointer) = reference.split_once('#').unwrap_or((&reference, ""));
            let other = (!file.is_empty()).then(|| self.file(file)).transpose()?;
            let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
            let target = other.as_deref().unwrap_or(&self.document).pointer(&pointer);
            let mut target = target.cloned().ok_or_else(|| format!("`{reference}` points to nothing"))?;
            if let (Some(target), Some(beside)) = (target.as_object_mut(), value.as_object()) {
                target.extend(beside.clone().into_iter().filter(|(key, _)| key != "$ref"));
            }
            value = target;
        }
        Err(format!("{} leads in a circle", value["$ref"]))
    }

    fn file(&self, name: &str) -> Result<Rc<Value>, String> {
        if let Some(known) = self.files.borrow().get(name) {
            return Ok(known.clone());
        }
        let folder = if name.contains("://") { None } else { self.folder.as_ref() };
        let path = folder
            .ok_or_else(|| format!("`{name}` is not fetched; save it beside a copy of the spec"))?
            .join(name);
        let text = read_text(&path).map_err(|error| format!("cannot read `{name}`: {error}"))?;
        let mut content =
            document(name, &text).map_err(|error| format!("{}: {}", error.at, error.message))?;
        rebase(&mut content, name);
        Ok(self.files.borrow_mut().entry(name.to_owned()).or_insert(content.into()).clone())
    }

    /// The path of the nearest `servers` among `scopes`, or else Swagger's `basePath`.
    fn base_path(&self, scopes: [&Value; 2]) -> String {
        let server = scopes.into_iter().chain([&self.document]).find_map(|scope| scope["servers"].get(0));
        let server = server.unwrap_or(&Value::Null);
        let mut url = server["url"].as_str().or(self.document["basePath"].as_str()).unwrap_or("").to_owned();
        for (name, variable) in server["variables"].as_object().into_iter().flatten() {
            let default = yardstick_golden::value::text_of(&variable["default"]).unwrap_or_default();
            url = url.replace(&format!("{{{name}}}"), &default);
        }
        let path = url.split_once("//").map_or(&*url, |(_, rest)| rest.split_once('/').map_or("", |it| it.1));
        path.split('/').filter(|part| !["", "."].contains(part)).map(|part| format!("/{part}")).collect()
    }

    /// Every operation that can be read, and a warning for each part that cannot.
    pub fn operations(&self) -> (Vec<Operation>, Vec<String>) {
        let (mut operations, mut warnings) = (Vec::new(), Vec::new());
        let mut object = |value: &Value, what: &str| {
            let resolved = self.resolve(value).and_then(|value| {
                if value.is_object() { Ok(value) } else { Err("it is not a mapping".to_owned()) }
            });
            resolved.map_err(|problem| warnings.push(format!("skipped {what}: {problem}"))).ok()
        };
        let paths = object(&self.document["paths"], "`paths`").unwrap_or_default();
        for (path, item) in paths.as_object().into_iter().flatten().filter(|(key, _)| !key.starts_with("x-"))
        {
            let Some(item) = object(item, &format!("`{path}`")) else { continue };
            for method in METHODS {
                let Some(own) = item.get(method).or(item.get(method.to_uppercase())) else { continue };
                let what = format!("`{} {path}`", method.to_uppercase());
                let Some(mut definition) = object(own, &what) else { continue };
                let mut parameters = Vec::<Value>::new();
                for listed in
                    [&definition, &item].into_iter().filter_map(|it| it["parameters"].as_array()).flatten()
                {
                    let is_new = |new: &Value| {
                        !parameters.iter().any(|old| old["name"] == new["name"] && old["in"] == new["in"])
                    };
                    parameters.extend(object(listed, &format!("a parameter of {what}")).filter(is_new));
                }
                definition["parameters"] = parameters.into();
                let path =
                    format!("{}/{}", self.base_path([&definition, &item]), path.trim_start_matches('/'));
                operations.push(Operation { method: method.to_uppercase(), path, definition });
            }
        }
        (operations, warnings)
    }

    pub(super) fn found(&self) -> Found {
        let (operations, warnings) = self.operations();
        let item = |operation: &Operation| {
            let about = &operation.definition;
            let title = about["summary"].as_str().or(about["operationId"].as_str());
            Item::new(&operation.id(), about["tags"][0].as_str().unwrap_or(""), title.unwrap_or(""))
        };
        let mut items: Vec<_> = operations.iter().map(item).collect();
        items.sort_by(|a, b| a.group.cmp(&b.group));
        Found::new(items, warnings)
    }
}

/// Makes each reference in the file `name` start from the spec's own folder.
fn rebase(value: &mut Value, name: &str) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| rebase(item, name)),
        Value::Object(map) => {
            for (key, value) in map {
                match value {
                    Value::String(to) if key == "$ref" && to.starts_with('#') => to.insert_str(0, name),
                    Value::String(to) if key == "$ref" && !to.contains("://") => {
                        to.insert_str(0, &name[..name.rfind('/').map_or(0, |slash| slash + 1)]);
                    }
                    _ => rebase(value, name),
                }
            }
        }
        _ => {}
    }
}
