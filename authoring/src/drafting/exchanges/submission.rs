//! Recognising a request as a form of the page that was open.

use scraper::{Html, Selector};
use yardstick_probes::{Form, FormField};

use super::replies::Reply;
use super::{Exchange, Payload};

/// How a `submit` step would send a request.
pub(super) struct Submission<'s> {
    /// `None` if only its action tells the form from the others.
    pub button: Option<String>,
    /// The fields that were not sent as the page gave them.
    pub changed: Vec<&'s FormField>,
}

fn select(html: &str, selector: &str, read: impl Fn(scraper::ElementRef) -> Option<String>) -> Vec<String> {
    let Ok(selector) = Selector::parse(selector) else { return vec![] };
    Html::parse_document(html).select(&selector).filter_map(read).collect()
}

/// The names of the fields that a page masks, whatever they are called.
pub(super) fn masked_fields(reply: &Reply) -> Vec<String> {
    select(&reply.text, "input[type=password i]", |field| field.attr("name").map(str::to_owned))
}

/// `None` unless submitting a form of `open` sends what `exchange` sent.
pub(super) fn recognise<'s>(exchange: &'s Exchange, open: &Reply) -> Option<Submission<'s>> {
    let page = open.page.as_ref()?;
    let (Payload::Form(sent) | Payload::Multipart(sent)) = &exchange.payload else { return None };
    let is_multipart = matches!(exchange.payload, Payload::Multipart(_));
    let changes = |form: &Form| -> Vec<&'s FormField> {
        // A browser sends every line break as CRLF.
        let lines = |text: &str| text.replace("\r\n", "\n");
        let is_kept = |name: &str| {
            let given = form.values.iter().filter(|(own, _)| own == name).map(|(_, value)| lines(value));
            let values = sent.iter().filter(|field| field.name == name);
            given.eq(values.map(|field| lines(&String::from_utf8_lossy(&field.value))))
        };
        let is_unused_upload =
            |field: &FormField| field.file.as_ref().is_some_and(|(name, _)| name.is_empty());
        sent.iter().filter(|field| !is_kept(&field.name) && !is_unused_upload(field)).collect()
    };
    let attempt = |name: &str| {
        let names =
            |fields: &[&'s FormField]| fields.iter().map(|field| field.name.as_str()).collect::<Vec<_>>();
        let form = page.submission(name, &names(&sent.iter().collect::<Vec<_>>())).ok()?;
        let changed = changes(&form);
        // The step will name only the changed fields, and must still find this form by them.
        let is_found = page.submission(name, &names(&changed)).is_ok_and(|found| found.values == form.values);
        let is_it = form.method == exchange.method
            && form.multipart == is_multipart
            && (form.action.path(), form.action.query()) == (exchange.url.path(), exchange.url.query())
            && form.values.iter().all(|(name, _)| sent.iter().any(|field| field.name == *name));
        (is_found && is_it).then_some(changed)
    };
    let buttons = select(&open.text, "button, input[type=submit i]", |button| {
        let text: String = button.text().collect();
        let text = if text.trim().is_empty() { button.attr("value")? } else { &text };
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    });
    let by_button = buttons
        .into_iter()
        .filter(|text| !text.is_empty() && !text.starts_with('/'))
        .filter_map(|text| Some(Submission { changed: attempt(&text)?, button: Some(text) }));
    let by_action = || Some(Submission { changed: attempt(exchange.url.path())?, button: None });
    by_button.min_by_key(|submission| submission.changed.len()).or_else(by_action)
}
