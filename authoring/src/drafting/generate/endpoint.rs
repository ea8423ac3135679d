//! An operation of the spec, with what it takes laid out.

use serde_json::{Value, json};
use yardstick_vocabulary::{Vocabulary, is_plural};

use super::styles;
use crate::drafting::discover::{Operation, Spec};

/// How many levels of a body's schema are read.
const DEPTH: usize = 4;
/// How many schemas one may be merged from, through `allOf` and its like.
const MOST_PARTS: usize = 64;

/// A parameter, or a property of a body.
#[derive(Clone, Debug)]
pub(super) struct Field {
    pub name: String,
    /// Its JSON Schema, with no references left in it.
    pub schema: Value,
    pub required: bool,
}

impl Field {
    pub fn all_of(schema: &Value) -> Vec<Field> {
        let required =
            |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&name.into()));
        let properties = schema["properties"].as_object().into_iter().flatten();
        properties
            .filter(|(_, schema)| schema["readOnly"] != true)
            .map(|(name, schema)| Field {
                name: name.clone(),
                schema: schema.clone(),
                required: required(name),
            })
            .collect()
    }

    /// The field's JSON type, such as `string`.
    pub fn json_type(&self) -> &str {
        let listed = self.schema["type"].as_array().and_then(|all| all.iter().find(|it| *it != "null"));
        let implied = if self.schema["properties"].is_object() { "object" } else { "string" };
        listed.unwrap_or(&self.schema["type"]).as_str().unwrap_or(implied)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.json_type(), "integer" | "number")
    }

    pub fn is_file(&self) -> bool {
        self.json_type() == "file" || self.schema["format"] == "binary"
    }
}

/// One operation of the spec. A parameter of its path is called a slot.
#[derive(Debug)]
pub(super) struct Endpoint {
    /// Its id in the inventory.
    pub id: String,
    /// In lower case, as a step spells it.
    pub method: String,
    pub path: String,
    pub tag: String,
    /// The parameters of the path, in order.
    pub slots: Vec<Field>,
    pub query: Vec<Field>,
    /// The headers that it requires.
    pub headers: Vec<Field>,
    /// The media type of a JSON body, unless that is `application/json`.
    pub media_type: Option<String>,
    /// Its name is the key of a step that sends it: `json`, `form`, `multipart` or `body`.
    pub body: Option<Field>,
    /// The reference to the schema of a success, or nothing.
    pub returns: String,
    /// The fields of a row, if a success is a list.
    pub columns: Vec<String>,
    /// What its collection holds, in one singular word.
    pub noun: String,
    /// The last word of the path is one such as `new`, which stands for the collection before it.
    has_create_verb: bool,
}

/// `schema` with its references followed, `allOf` merged, and the first of any alternatives.
fn inlined(spec: &Spec, schema: &Value, depth: usize) -> Value {
    let resolved = |schema: &Value| spec.resolve(schema).ok().filter(|it| it.is_object() && depth > 0);
    let parts_of = |schema: &Value| -> Vec<Value> {
        let chosen = ["oneOf", "anyOf"].iter().find_map(|key| schema[key].get(0));
        schema["allOf"].as_array().into_iter().flatten().chain(chosen).cloned().collect()
    };
    let mut schema = resolved(schema).unwrap_or(json!({}));
    let (mut parts, mut merged) = (parts_of(&schema), 0);
    while merged < parts.len().min(MOST_PARTS) {
        let part = resolved(&parts[merged]).unwrap_or_default();
        merged += 1;
        let inner: Vec<_> = parts_of(&part).into_iter().filter(|it| !parts.contains(it)).collect();
        parts.splice(merged..merged, inner);
        for (key, value) in part.as_object().cloned().unwrap_or_default() {
            match (&mut schema[&key], value) {
                (Value::Object(own), Value::Object(more)) => own.extend(more),
                (Value::Array(own), Value::Array(more)) if key == "required" => own.extend(more),
                (own @ Value::Null, value) => *own = value,
                _ => {}
            }
        }
    }
    for property in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        *property.1 = inlined(spec, property.1, depth - 1);
    }
    if let Some(items) = schema.get_mut("items") {
        *items = inlined(spec, items, depth - 1);
    }
    schema
}

/// The media type of an operation's JSON body, if it does not take `application/json`.
fn own_media_type(spec: &Spec, definition: &Value) -> Option<String> {
    let body = spec.resolve(&definition["requestBody"]).unwrap_or_default();
    let consumed = definition.get("consumes").or(spec.document.get("consumes")).and_then(Value::as_array);
    let listed = body["content"].as_object().into_iter().flat_map(|all| all.keys().map(String::as_str));
    let all: Vec<_> = listed.chain(consumed.into_iter().flatten().filter_map(Value::as_str)).collect();
    let is_plain = |name: &&str| name.split(';').next() == Some("application/json");
    let own = all.iter().find(|name| name.contains("json") && !name.contains('*'))?;
    (!all.iter().any(is_plain)).then(|| (*own).to_owned())
}

fn body(spec: &Spec, definition: &Value, parameters: impl Fn(&str) -> Vec<Field>) -> Option<Field> {
    let field = |key: &str, schema| Field { name: key.to_owned(), schema, required: true };
    let form = parameters("formData");
    if !form.is_empty() {
        let required: Vec<_> = form.iter().filter(|it| it.required).map(|it| &it.name).collect();
        let properties: Value = form.iter().map(|it| (it.name.clone(), it.schema.clone())).collect();
        let key = if form.iter().any(Field::is_file) { "multipart" } else { "form" };
        return Some(field(key, json!({"properties": properties, "required": required})));
    } else if let Some(body) = parameters("body").pop() {
        let is_text = body.schema["type"] == "string";
        return Some(field(if is_text { "body" } else { "json" }, body.schema));
    }
    let content = spec.resolve(&definition["requestBody"]).ok()?;
    let keys = [("json", "json"), ("urlencoded", "form"), ("multipart", "multipart"), ("text", "body")];
    keys.into_iter().find_map(|(media, key)| {
        let (_, about) = content["content"].as_object()?.iter().find(|(name, _)| name.contains(media))?;
        let mut schema = inlined(spec, &about["schema"], DEPTH);
        if let Some(example) = about.get("example") {
            schema["example"] = example.clone();
        }
        Some(field(key, schema))
    })
}

fn success_schema(spec: &Spec, definition: &Value) -> Option<Value> {
    let (_, reply) = definition["responses"].as_object()?.iter().find(|(code, _)| code.starts_with('2'))?;
    let reply = spec.resolve(reply).ok()?;
    reply.get("schema").or_else(|| reply["content"].as_object()?.values().next()?.get("schema")).cloned()
}

impl Endpoint {
    pub fn read(spec: &Spec, vocabulary: &Vocabulary, operation: &Operation) -> Endpoint {
        let definition = &operation.definition;
        let field = |about: &Value| {
            let content = about["content"].as_object().and_then(|all| all.values().next()).unwrap_or(about);
            let mut schema = inlined(spec, content.get("schema").unwrap_or(about), DEPTH);
            styles::note(about, &mut schema);
            if let Some(example) = about.get("example").or(about.get("x-example")) {
                schema["example"] = example.clone();
            }
            let name = about["name"].as_str().unwrap_or("").to_owned();
            Field { name, schema, required: about["required"] == true }
        };
        let parameters = |place: &str| -> Vec<Field> {
            let all = definition["parameters"].as_array().into_iter().flatten();
            all.filter(|about| about["in"] == place).map(field).collect()
        };
        let declared = parameters("path");
        let slot = |name: &str| {
            let found = declared.iter().find(|field| field.name == name).cloned();
            found.unwrap_or_else(|| Field { name: name.to_owned(), schema: json!({}), required: true })
        };
        let names = operation.path.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        let reply = success_schema(spec, definition).unwrap_or_default();
        let row = spec.resolve(&reply).and_then(|list| spec.resolve(&list["items"])).unwrap_or_default();
        let mut place = collection(&operation.path);
        let has_create_verb = place.pop_if(|last| vocabulary.is_create(last)).is_some();
        Endpoint {
            noun: place.last().and_then(|last| vocabulary.subject(last)).unwrap_or_else(|| "item".to_owned()),
            has_create_verb,
            id: operation.id(),
            method: operation.method.to_lowercase(),
            path: operation.path.clone(),
            tag: definition["tags"][0].as_str().unwrap_or("api").to_owned(),
            slots: names.map(slot).collect(),
            query: parameters("query"),
            headers: parameters("header").into_iter().filter(|header| header.required).collect(),
            media_type: own_media_type(spec, definition),
            body: if operation.method == "GET" { None } else { body(spec, definition, parameters) },
            returns: reply["$ref"].as_str().unwrap_or("").to_owned(),
            columns: row["properties"].as_object().into_iter().flatten().map(|it| it.0.clone()).collect(),
        }
    }

    pub fn is_read(&self) -> bool {
        matches!(&*self.method, "get" | "head" | "options")
    }

    /// The segments of the path, with `{}` for each that holds a parameter.
    pub fn shape(&self) -> Vec<&str> {
        shape(&self.path)
    }

    /// How many segments two paths share at their start.
    pub fn common(&self, other: &Endpoint) -> usize {
        self.shape().iter().zip(other.shape()).take_while(|(a, b)| **a == *b).count()
    }

    /// The path, with a value in each slot.
    pub fn path_with<'v>(&self, values: impl IntoIterator<Item = &'v Value>) -> String {
        self.slots.iter().zip(values).fold(self.path.clone(), |path, (slot, value)| {
            path.replacen(&format!("{{{}}}", slot.name), &styles::in_path(&slot.name, &slot.schema, value), 1)
        })
    }

    /// Whether the path ends in a parameter.
    pub fn is_item(&self) -> bool {
        self.shape().last() == Some(&"{}")
    }

    /// The parameter that the path ends in, if it ends in one.
    pub fn item_slot(&self) -> Option<&Field> {
        if self.is_item() { self.slots.last() } else { None }
    }

    /// The shape of the collection that it is, or that it is an item of.
    pub fn collection(&self) -> Vec<&str> {
        let mut shape = collection(&self.path);
        if self.has_create_verb {
            shape.pop();
        }
        shape
    }

    /// Whether the path ends in a plural, or in a word such as `new`.
    pub fn names_many(&self) -> bool {
        !self.is_item() && (self.has_create_verb || self.shape().last().is_some_and(|last| is_plural(last)))
    }

    /// The path before the slot with this number.
    pub fn before(&self, slot: usize) -> &str {
        self.path.match_indices('{').nth(slot).map_or(&self.path, |(at, _)| &self.path[..at])
    }

    /// Whether the next slot follows this one directly, as in `{owner}/{name}`.
    pub fn leads(&self, slot: usize) -> bool {
        slot + 1 < self.slots.len() && self.before(slot + 1).ends_with("}/")
    }

    pub fn fields(&self) -> Vec<Field> {
        self.body.iter().flat_map(|body| Field::all_of(&body.schema)).collect()
    }
}

pub(super) fn shape(path: &str) -> Vec<&str> {
    let segments = path.split('/').filter(|segment| !segment.is_empty());
    segments.map(|segment| if segment.contains('{') { "{}" } else { segment }).collect()
}

/// The shape of `path` without the parameters at its end.
pub(super) fn collection(path: &str) -> Vec<&str> {
    let mut shape = shape(path);
    while shape.pop_if(|last| *last == "{}").is_some() {}
    shape
}
