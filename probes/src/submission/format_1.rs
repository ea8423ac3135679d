//! Submitting a form as the first release did. Its goldens hold what apps answered to exactly these requests.

use super::encoding::{URLENCODED, urlencoded};
use super::{NO_PAGE, Submission, provenance};
use crate::{FormField, Page, Response, write_multipart};

pub(crate) fn submit(page: &Response, name: &str, given: &[FormField]) -> Result<Submission, String> {
    let page = Page::read(page).ok_or(NO_PAGE)?;
    let names: Vec<_> = given.iter().map(|field| field.name.as_str()).collect();
    let form = page.submission(name, &names)?;
    let kept = form.values.into_iter().filter(|(name, _)| !names.contains(&name.as_str()));
    let mut fields: Vec<_> =
        kept.map(|(name, value)| FormField { name, value: value.into(), file: None }).collect();
    fields.extend_from_slice(given);
    for field in fields.iter_mut().filter(|field| field.file.is_none()) {
        field.value = page.encode(&String::from_utf8_lossy(&field.value));
    }
    let query = || urlencoded(fields.iter().map(|field| [field.name.clone().into(), field.value.clone()]));
    let mut url = form.action;
    let content = if form.method == "GET" {
        url.set_query(Some(&query()));
        None
    } else if form.multipart || fields.iter().any(|field| field.file.is_some()) {
        Some(write_multipart(&fields))
    } else {
        Some((query().into_bytes(), URLENCODED.to_owned()))
    };
    Ok(Submission { method: form.method, url, headers: provenance(&page.url).into(), content })
}
