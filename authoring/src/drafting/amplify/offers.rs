//! The links and forms that pages offer, and that no test takes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use url::Url;
use yardstick_golden::value::text_of;
use yardstick_inventory::generalised;
use yardstick_probes::Outgoing;
use yardstick_vocabulary::Vocabulary;

use super::catalog::Catalog;
use super::survey::{Cue, Script, bind_loose};
use super::trace::{Sight, Trace};
use crate::drafting::trying::call::Call;
use crate::drafting::trying::links::{quoted_urls, request};

/// A request that a page offers, and the names of its fields that take a file.
type Offer = (Outgoing, Vec<String>);

/// The requests behind the plain links of a page.
pub(super) fn links(page: &Value) -> impl Iterator<Item = Outgoing> {
    let plain = page["links"].as_array().into_iter().flatten().filter(|link| link.get("method").is_none());
    plain.filter_map(|link| Some(request("get", link["url"].as_str()?.parse().ok()?, None)))
}

/// The forms of a page that only ask, each with the request that it sends.
pub(super) fn filters<'p>(
    page: &'p Value,
    vocabulary: &Vocabulary,
) -> impl Iterator<Item = (&'p Value, Outgoing)> {
    let forms = page["forms"].as_array().into_iter().flatten();
    forms
        .filter_map(|form| Some((form, submission(form, vocabulary)?.0)))
        .filter(|(_, it)| it.method == "GET")
}

/// What a page offers: its links, the links with a CSRF token that its scripts would follow, and its forms.
fn offers(sight: &Sight, vocabulary: &Vocabulary) -> Vec<Offer> {
    let forms = || sight.body["forms"].as_array().into_iter().flatten();
    let acts = |url: &Url| {
        url.query_pairs().any(|(name, _)| vocabulary.is_csrf_field(&name))
            && forms().all(|form| form["action"] != url.as_str())
    };
    let scripted = quoted_urls(&sight.response).into_iter().filter(acts).map(|url| request("get", url, None));
    let plain = links(&sight.body).chain(scripted).map(|link| (link, Vec::new()));
    plain.chain(forms().filter_map(|form| submission(form, vocabulary))).collect()
}

/// `call`, which submits a form, with a sample file in each of these `fields`.
fn with_files(call: Call, fields: &[String]) -> Call {
    let Some(form) = call.0.get("form").filter(|_| !fields.is_empty()) else { return call };
    let add = |call: Call, name: &String| {
        call.adding("multipart", name, json!({"content": "Sample text", "filename": "sample.txt"}))
            .unwrap_or(call)
    };
    fields.iter().fold(call.lacking(&["form"]).having("multipart", form.clone()), add)
}

/// What a person would type into an empty field. `None` where that could be anything but harmless.
fn sample(name: &str, input: &str, vocabulary: &Vocabulary) -> Option<&'static str> {
    let is_required = input.contains("required");
    let is_address = vocabulary.is_url(name) || vocabulary.is_host(name);
    Some(match input.split(',').next().unwrap_or("") {
        "password" => return None,
        _ if is_address && is_required => return None,
        _ if is_address => "",
        "number" if is_required => "1",
        _ if is_required && vocabulary.is_email(name) => "sample@example.invalid",
        "textarea" => "Some words",
        "text" if is_required || vocabulary.is_naming(name) => "Sample",
        _ => "",
    })
}

/// The request that a form sends once its empty fields are filled.
fn submission(form: &Value, vocabulary: &Vocabulary) -> Option<Offer> {
    let (mut pairs, mut files) = (Vec::new(), Vec::new());
    for (name, value) in form["fields"].as_object()? {
        let (input, values) = (form["inputs"][name].as_str().unwrap_or(""), value.as_array());
        let sample = sample(name, input, vocabulary)?;
        files.extend(input.starts_with("file").then(|| name.clone()));
        for text in values.map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(text_of) {
            pairs.push((name.clone(), if text.is_empty() { sample.to_owned() } else { text.into() }));
        }
    }
    let (method, mut url) = (form["method"].as_str()?, form["action"].as_str()?.parse::<Url>().ok()?);
    if method.eq_ignore_ascii_case("get") {
        url.query_pairs_mut().clear().extend_pairs(pairs);
        return Some((request(method, url, None), Vec::new()));
    }
    Some((request("post", url, Some(pairs)), files))
}

/// For each operation that a page of `traces` offers and that is not among `tried`, a script that ends with it.
pub(super) fn scripts(catalog: &Catalog, traces: &[Trace], tried: &mut BTreeSet<String>) -> Vec<Script> {
    let mut best = BTreeMap::<String, ((bool, u8, usize), Script)>::new();
    let mut shapes = BTreeMap::<String, Option<String>>::new();
    for (trace, (at, page)) in
        traces.iter().flat_map(|it| it.moves.iter().enumerate().map(move |page| (it, page)))
    {
        let is_a_page = page.call.method() == Some("get") && !page.is_write;
        // The page after a write may offer the way back.
        let Some(sight) = page.sight.as_ref().filter(|_| is_a_page || page.call.0.contains_key("follow"))
        else {
            continue;
        };
        let leading = trace.leading_to(at);
        let is_shared = catalog.handles(&page.call).iter().all(|it| catalog.is_of_the_seed(it));
        let follows_litter = leading.iter().any(|it| trace.is_litter(it));
        let rank = (
            follows_litter,
            u8::from(leading.is_empty()) + u8::from(is_shared) + 3 * u8::from(!is_a_page),
            leading.len(),
        );
        for (offer, files) in offers(sight, &catalog.vocabulary) {
            let shape = format!("{} {}", offer.method, generalised(offer.url.as_str(), &|_| false));
            let is_settled = |operation: &String| {
                tried.contains(operation) || best.get(operation).is_some_and(|(known, _)| *known <= rank)
            };
            if shapes.get(&shape).is_some_and(|known| known.as_ref().is_none_or(is_settled)) {
                continue;
            }
            let step = sight.known.step(&offer, &page.call.0["as"], &catalog.vocabulary);
            let mut cues: Vec<Cue> = leading.iter().chain([&page]).map(|it| it.call.clone().into()).collect();
            let (mut known, source) = (sight.known.clone(), [(cues.len() - 1, &sight.response)]);
            // Symbols that only the steps which are left out bind mean nothing here.
            let is_lost = |call: &Call| call.symbols().iter().any(|it| is_unbound(it, trace, &cues));
            let step = step.filter(|(call, _)| !is_lost(call));
            let Some(call) = step.and_then(|step| bind_loose(step, &mut cues, &source, &mut known)) else {
                continue;
            };
            let call = with_files(call, &files);
            let operation = call.operation(&catalog.names);
            shapes.insert(shape, operation.clone());
            let Some(operation) = operation.filter(|it| !is_settled(it)) else { continue };
            if is_safe(catalog, &call, &operation, &cues) {
                // The page again, to show what the offer did.
                let acts = !call.looks_like_a_read(&catalog.vocabulary);
                let again = (acts && is_a_page).then(|| page.call.bare().into());
                let call = if acts && !is_a_page { call.having("follow", true) } else { call };
                cues.extend([Cue { call, status: Some(0) }].into_iter().chain(again));
                let (test, covers, finally) =
                    (trace.test.clone(), trace.covers.clone(), trace.finally.clone());
                best.insert(operation, (rank, Script { test, covers, cues, finally }));
            }
        }
    }
    tried.extend(best.keys().cloned());
    best.into_values().map(|(_, script)| script).collect()
}

fn is_unbound(symbol: &str, trace: &Trace, cues: &[Cue]) -> bool {
    let binds = |call: &Call| call.binds().any(|bound| bound == symbol);
    trace.moves.iter().any(|it| binds(&it.call)) && !cues.iter().any(|cue| binds(&cue.call))
}

/// Whether `call` only looks, acts on something that a write of `cues` has made, or spoils no more than an instance.
fn is_safe(catalog: &Catalog, call: &Call, operation: &str, cues: &[Cue]) -> bool {
    let vocabulary = &catalog.vocabulary;
    let made = cues.iter().map(|cue| &cue.call).filter(|call| !call.looks_like_a_read(vocabulary));
    let made: BTreeSet<_> = made.flat_map(Call::binds).collect();
    let is_own = call.symbols().iter().any(|symbol| made.contains(symbol));
    let only_looks = call.looks_like_a_read(vocabulary) && !vocabulary.is_unsafe_link(operation);
    // A page of plugins or updates may call out while it is only read.
    let is_risky =
        catalog.risk_of(call, operation, false, !is_own).is_some() || vocabulary.is_sign_in_or_out(operation);
    let names_a_host = call.slots().iter().any(|slot| slot.text().contains("://"));
    (only_looks || is_own || (catalog.may_spoil && !names_a_host)) && !is_risky
}
