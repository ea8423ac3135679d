//! The fields of a GraphQL schema's root types, as procedures.

use serde_json::{Map, Value};
use yardstick_vocabulary::Vocabulary;

use super::forms::one_or_many;
use super::input::{Input, Sort};
use super::offer::{Intent, Offer};
use super::procedures::{Procedure, intent_of};
use crate::drafting::trying::call::Call;

pub(super) const INTROSPECTION: &str = "{ __schema { queryType { name } mutationType { name } types { kind name \
    enumValues { name } inputFields { ...V } fields { name args { ...V } type { ...T } } } } } \
    fragment V on __InputValue { name defaultValue type { ...T } } \
    fragment T on __Type { kind name ofType { kind name ofType { kind name ofType { kind name ofType { kind name } } } } }";

/// How deep inputs and selections nest. A type with an id counts for two levels, since it has a field of its own.
const MAX_DEPTH: usize = 3;

struct Schema<'s> {
    types: &'s [Value],
    vocabulary: &'s Vocabulary,
}

fn name_of(value: &Value) -> &str {
    value["name"].as_str().unwrap_or("")
}

/// A reference to a type as a document spells it, such as `[ID!]`.
fn spelled(reference: &Value) -> String {
    match reference["kind"].as_str() {
        Some("NON_NULL") => format!("{}!", spelled(&reference["ofType"])),
        Some("LIST") => format!("[{}]", spelled(&reference["ofType"])),
        _ => name_of(reference).to_owned(),
    }
}

fn is_required(argument: &Value) -> bool {
    argument["type"]["kind"] == "NON_NULL" && argument["defaultValue"].is_null()
}

impl<'s> Schema<'s> {
    /// The type that `reference` names, without its lists.
    fn resolve(&self, reference: &Value) -> &'s Value {
        let name = spelled(reference).replace(['[', ']', '!'], "");
        self.types.iter().find(|it| name_of(it) == name).unwrap_or(&Value::Null)
    }

    /// What to ask of a value of the type `reference`; nothing for a scalar.
    fn selection(&self, reference: &Value, depth: usize) -> String {
        let own = self.resolve(reference);
        if matches!(own["kind"].as_str(), Some("SCALAR" | "ENUM")) {
            return String::new();
        }
        let fields =
            one_or_many(&own["fields"]).iter().filter(|it| !one_or_many(&it["args"]).iter().any(is_required));
        let deeper = depth + if fields.clone().any(|field| field["name"] == "id") { 2 } else { 1 };
        let part = |field: &Value| {
            let is_a_leaf = matches!(self.resolve(&field["type"])["kind"].as_str(), Some("SCALAR" | "ENUM"));
            (is_a_leaf || deeper <= MAX_DEPTH)
                .then(|| format!("{}{}", name_of(field), self.selection(&field["type"], deeper)))
        };
        let parts: Vec<_> = fields.filter_map(part).collect();
        format!(" {{ {} }}", if parts.is_empty() { "__typename".to_owned() } else { parts.join(" ") })
    }

    /// Adds the inputs for `argument`, which stands under the keys of `outer`.
    fn add_inputs(&self, argument: &Value, outer: &[String], inputs: &mut Vec<Input>) {
        let (own, name) = (self.resolve(&argument["type"]), name_of(argument));
        let (path, is_repeated) =
            ([outer, &[name.to_owned()]].concat(), spelled(&argument["type"]).starts_with('['));
        let mut input = Input {
            path,
            is_required: is_required(argument),
            is_repeated,
            ..Input::named(name, self.vocabulary)
        };
        match (own["kind"].as_str(), name_of(own)) {
            (Some("INPUT_OBJECT"), _) if is_repeated => {
                (input.sort, input.is_repeated, input.choices) =
                    (Sort::Choice, false, vec![Value::Array(Vec::new())])
            }
            (Some("INPUT_OBJECT"), _) => {
                let is_wanted = input.path.len() < MAX_DEPTH && (input.is_required || outer.is_empty());
                let fields = one_or_many(&own["inputFields"]).iter().filter(|_| is_wanted);
                return fields.for_each(|field| self.add_inputs(field, &input.path, inputs));
            }
            (Some("ENUM"), _) => {
                (input.sort, input.choices) = (
                    Sort::Choice,
                    one_or_many(&own["enumValues"]).iter().map(|it| it["name"].clone()).collect(),
                )
            }
            (_, "ID") => input.sort = Sort::Choice,
            _ if input.sort == Sort::Choice => {}
            (_, "Int" | "Float") => input.sort = Sort::Number,
            (_, "Boolean") => input.sort = Sort::Flag,
            (_, "String") if input.sort == Sort::Number => input.sort = Sort::Unknown,
            (_, scalar) if scalar.contains("Time") => input.sort = Sort::DateTime,
            (_, scalar) if scalar.contains("Date") => input.sort = Sort::Date,
            _ => {}
        }
        inputs.push(input);
    }

    fn procedure(&self, root: &str, field: &Value, actor: &str) -> Procedure {
        let (name, arguments, mut inputs) = (name_of(field), one_or_many(&field["args"]), Vec::new());
        arguments.iter().for_each(|argument| self.add_inputs(argument, &[], &mut inputs));
        let list = |part: &dyn Fn(&Value) -> String| match arguments {
            [] => String::new(),
            _ => format!("({})", arguments.iter().map(part).collect::<Vec<_>>().join(", ")),
        };
        // A variable may be left out only if its type says so, whatever default its argument has.
        let declared = list(&|it| {
            let own = spelled(&it["type"]);
            format!("${}: {}", name_of(it), if is_required(it) { &own } else { own.trim_end_matches('!') })
        });
        let passed = list(&|it| format!("{0}: ${0}", name_of(it)));
        let document = format!("{root}{declared} {{ {name}{passed}{} }}", self.selection(&field["type"], 0));
        let is_an_object =
            |it: &&Value| is_required(it) && self.resolve(&it["type"])["kind"] == "INPUT_OBJECT";
        let objects: Map<_, _> = arguments
            .iter()
            .filter(is_an_object)
            .map(|it| (name_of(it).to_owned(), Map::new().into()))
            .collect();
        let mut call = Call::default().having("graphql", document);
        call.0.extend((!objects.is_empty()).then(|| ("variables".to_owned(), objects.into())));
        let intent = match intent_of(name, self.vocabulary) {
            _ if root == "query" => Intent::Read,
            Intent::Read => Intent::Change,
            other => other,
        };
        let (name, call) = (format!("{root} {name}"), call.having("as", actor));
        Procedure(Offer {
            key: format!("{name} "),
            name,
            intent,
            call,
            body: "variables",
            inputs,
            ..Offer::default()
        })
    }
}

/// The queries and mutations in `document`, the result of an introspection, as `actor` would call them.
pub(super) fn procedures(document: &Value, actor: &str, vocabulary: &Vocabulary) -> Vec<Procedure> {
    let described = document.get("__schema").unwrap_or(&document["data"]["__schema"]);
    let schema = &Schema { types: one_or_many(&described["types"]), vocabulary };
    let of_root = |root: &'static str| {
        let fields = one_or_many(&schema.resolve(&described[format!("{root}Type")])["fields"]);
        fields.iter().map(move |field| schema.procedure(root, field, actor))
    };
    ["query", "mutation"].into_iter().flat_map(of_root).collect()
}
