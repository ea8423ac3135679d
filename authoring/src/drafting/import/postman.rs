//! Postman collections, in formats 2.0 and 2.1.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Map, Value};
use yardstick_vocabulary::Vocabulary;

use super::document::{ImportError, items, read_json, text};
use super::postman_request::own_auth;
use super::postman_script::assignments;
use super::postman_variables::{Filler, Scope, is_enabled, with_variables};
use crate::drafting::exchanges::{Exchange, Journey, Traffic};

const HELP: &str = "export it again from Postman, as Collection v2.1";

#[derive(Default)]
struct Reader {
    environment: Scope,
    filler: Filler,
    /// The journeys so far, each with the symbols that it binds.
    journeys: Vec<(Journey, BTreeSet<String>)>,
    /// The folder of the last request.
    folder: Option<String>,
    /// The `protocolProfileBehavior` of the folders around the current item, the nearest counting.
    behaviour: Map<String, Value>,
}

/// Reads a collection, with the variables of an exported `environment`. Each folder becomes a journey.
/// Folders that pass a variable on become one journey, since a symbol is known only within its test.
pub fn read_postman(file: &Path, environment: Option<&Path>) -> Result<Traffic, ImportError> {
    let document = read_json(file, HELP)?;
    let collection = document.get("collection").unwrap_or(&document);
    if !collection["item"].is_array() {
        let help =
            if document.get("log").is_some() { "it looks like one for `yardstick import har`" } else { HELP };
        return Err(ImportError::new(
            file,
            "this is not a Postman collection: it has no list at `item`",
            help,
        ));
    }
    let mut reader = Reader::default();
    if let Some(file) = environment {
        const HELP: &str = "export the environment from Postman";
        let values = read_json(file, HELP)?.get("values").cloned();
        let values = values
            .ok_or_else(|| ImportError::new(file, "this is not an environment: it has no `values`", HELP))?;
        reader.environment = with_variables(&Scope::new(), &values);
    }
    let title = Some(text(&collection["info"]["name"])).filter(|name| !name.trim().is_empty());
    reader
        .folder(collection, (&title.unwrap_or("collection".into()), true), &Value::Null, &Scope::new())
        .map_err(|problem| ImportError::new(file, problem, "mend or remove that request"))?;
    let journeys = reader.journeys.into_iter().map(|(journey, _)| journey).collect();
    Ok(Traffic { journeys, placeholders: reader.filler.placeholders, notes: reader.filler.notes })
}

/// `outer` with what `item` says on how its requests are sent.
fn with_behaviour(outer: &Map<String, Value>, item: &Value) -> Map<String, Value> {
    let own = item["protocolProfileBehavior"].as_object().into_iter().flatten();
    outer.iter().chain(own).map(|(key, value)| (key.clone(), value.clone())).collect()
}

impl Reader {
    fn folder(
        &mut self,
        folder: &Value,
        (name, is_root): (&str, bool),
        auth: &Value,
        outer: &Scope,
    ) -> Result<(), String> {
        let (auth, scope) = (own_auth(folder, auth), with_variables(outer, &folder["variable"]));
        self.scripts(folder, name, None);
        let behaviour = with_behaviour(&self.behaviour, folder);
        for item in items(&folder["item"]) {
            self.behaviour = with_behaviour(&behaviour, item);
            let own =
                Some(text(&item["name"])).filter(|name| !name.trim().is_empty()).unwrap_or("unnamed".into());
            if item["item"].is_array() {
                let path = if is_root { own } else { format!("{name} / {own}") };
                self.folder(item, (&path, false), auth, &scope)?;
                continue;
            }
            if item["request"].is_null() {
                self.filler.notes.push(format!("`{name} / {own}` has no request, and is left out"));
                continue;
            }
            let mut scope = with_variables(&scope, &item["variable"]);
            scope.extend(self.environment.clone());
            let mut exchange = self
                .filler
                .request(item, auth, &scope, &self.behaviour)
                .map_err(|problem| format!("`{name} / {own}`: {problem}"))?;
            self.scripts(item, &own, Some(&mut exchange));
            self.add(name, Exchange { name: Some(own), ..exchange });
        }
        Ok(())
    }

    /// Adds an exchange to its folder's journey, and joins that journey to any earlier one whose symbols it
    /// uses.
    fn add(&mut self, folder: &str, exchange: Exchange) {
        if self.folder.replace(folder.to_owned()).as_deref() != Some(folder) {
            self.journeys.push((Journey { name: folder.to_owned(), exchanges: vec![] }, BTreeSet::new()));
        }
        for symbol in std::mem::take(&mut self.filler.used) {
            let Some(source) = self.journeys.iter().rposition(|(_, bound)| bound.contains(&symbol)) else {
                continue;
            };
            for (later, bound) in self.journeys.split_off(source + 1) {
                let (journey, all) = &mut self.journeys[source];
                if !journey.name.split(", ").any(|name| name == later.name) {
                    journey.name += &format!(", {}", later.name);
                }
                journey.exchanges.extend(later.exchanges);
                all.extend(bound);
            }
        }
        if let Some((journey, bound)) = self.journeys.last_mut() {
            bound.extend(exchange.binds.iter().map(|(symbol, _)| symbol.clone()));
            journey.exchanges.push(exchange);
        }
    }

    /// Turns the variables that an item's test script reads from the response into binds of `exchange`.
    fn scripts(&mut self, item: &Value, name: &str, mut exchange: Option<&mut Exchange>) {
        for event in items(&item["event"]).filter(is_enabled) {
            let source = &event["script"]["exec"];
            let lines = items(source).map(text).collect::<Vec<_>>().join("\n");
            for (variable, source) in assignments(source.as_str().unwrap_or(&lines)) {
                match (source, exchange.as_deref_mut()) { (Some(source), Some(exchange)) if event["listen"] == "test" => {
                        let kind = if Vocabulary::english().is_token_or_key(&variable) { "token" } else { "var" };
                        let symbol = format!("{kind}:{}", variable.replace(['{', '}'], ""));
                        self.filler.bound.insert(variable, symbol.clone());
                        exchange.binds.push((symbol, source));
                    }
                    _ => self.filler.notes.push(format!(
                        "a script of `{name}` works out {{{{{variable}}}}}, and scripts are not run: check its uses"
                    )),
                }
            }
        }
    }
}
