//! The CSV files that an app gives, as models for those that it takes.

use serde_json::{Value, json};
use yardstick_golden::value::text_of;
use yardstick_probes::Response;
use yardstick_suite::spec::Template;
use yardstick_vocabulary::Vocabulary;

use super::input::{Input, Sort};
use super::nouns::nouns;
use super::offer::Offer;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::transcription::DISTINCT;

/// An export, a template for an import, or what a form for the same things takes.
#[derive(Debug)]
pub(super) struct Sheet {
    /// The operation that gave it.
    operation: String,
    columns: Vec<String>,
    /// Its first row, if it has one.
    row: Vec<String>,
    /// It only has the fields of a form.
    is_guessed: bool,
}

impl Sheet {
    /// What `operation` gave in `response`, if that is a CSV file.
    pub fn of(operation: &str, response: &Response) -> Option<Sheet> {
        let mut told = response.headers("content-type").chain(response.headers("content-disposition"));
        told.find(|header| header.contains("csv"))?;
        let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(&response.body[..]);
        let mut rows = reader.into_records().flatten().map(|row| row.iter().map(str::to_owned).collect());
        Some(Sheet {
            operation: operation.to_owned(),
            columns: rows.next()?,
            row: rows.next().unwrap_or_default(),
            is_guessed: false,
        })
    }

    /// The fields of the form of `offer`, with the values that `calls` have sent in them.
    pub fn like_the_form(offer: &Offer, calls: &[Call]) -> Option<Sheet> {
        let sent = calls.iter().rev().find_map(|call| call.0.get("form")).filter(|_| offer.body == "form")?;
        let cell = |input: &Input| {
            let value = sent.get(input.name()).or(input.current.as_ref()).and_then(Value::as_str);
            (input.name().to_owned(), value.filter(|it| !it.contains("${")).unwrap_or("").to_owned())
        };
        let (columns, row) = offer.inputs.iter().map(cell).unzip();
        Some(Sheet { operation: offer.name.clone(), columns, row, is_guessed: true })
    }

    /// A file with its columns and one row, for a thing with `label`. With `is_alike`, the row is new only in its first
    /// name, since the others may have to be those of things that exist.
    fn filled(&self, label: &str, is_alike: bool, vocabulary: &Vocabulary) -> Option<Value> {
        let inputs: Vec<_> = self.columns.iter().map(|name| Input::named(name, vocabulary)).collect();
        let first_name = inputs.iter().position(|input| input.sort == Sort::Name);
        let cell = |(at, input): (usize, &Input)| {
            // A long text with digits may be an id or a time.
            let is_steady = |it: &&String| it.len() < DISTINCT || !it.contains(|c: char| c.is_ascii_digit());
            let shown = self.row.get(at).filter(|it| !it.is_empty()).filter(is_steady).cloned();
            let new = || input.values(label).first().and_then(text_of).map(String::from);
            match input.sort {
                Sort::Choice | Sort::Url | Sort::Host => None,
                Sort::Name if is_alike && Some(at) != first_name => shown,
                Sort::Unknown if is_alike => shown,
                Sort::Unknown | Sort::Number => shown.or_else(new),
                _ => new(),
            }
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(&self.columns).ok()?;
        writer.write_record(inputs.iter().enumerate().map(|it| cell(it).unwrap_or_default())).ok()?;
        let content = Template::literal(&String::from_utf8(writer.into_inner().ok()?).ok()?).into_source();
        Some(json!({"content": content, "filename": format!("{label}.csv"), "type": "text/csv"}))
    }
}

/// `offer`, which first tries files like the nearest of `sheets` if it asks for a CSV file or imports one.
pub(super) fn with_sheets(offer: &Offer, sheets: &[Sheet], label: &str, vocabulary: &Vocabulary) -> Offer {
    let (own, mut offer) = (nouns(&offer.words()), offer.clone());
    let nearest = |is_guessed: bool| {
        let all = sheets.iter().rev().filter(|sheet| sheet.is_guessed == is_guessed);
        all.max_by_key(|sheet| nouns(&sheet.operation).intersection(&own).count())
    };
    // A template has no row to be like.
    let has_a_row = nearest(false).is_some_and(|sheet| !sheet.row.is_empty());
    let models = [(false, has_a_row), (false, !has_a_row), (true, true)];
    for input in offer.inputs.iter_mut().filter(|input| input.sort == Sort::File) {
        let asked = format!("{} {}", input.name(), input.limits.get("accept").map_or("", String::as_str));
        if own.contains("import") || own.contains("csv") || asked.contains("csv") {
            let file = |(is_guessed, is_alike)| nearest(is_guessed)?.filled(label, is_alike, vocabulary);
            input.choices.extend(models.into_iter().filter_map(file));
            input.is_required = true;
        }
    }
    offer
}
