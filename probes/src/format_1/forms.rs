//! A page's forms, each with its method, its action and its fields' values.

use scraper::{ElementRef, Html};
use serde_json::{Map, Value, json};
use url::Url;

use super::body::append;
use super::html::squeeze;

struct Form {
    method: &'static str,
    action: Url,
    fields: Map<String, Value>,
    /// The fields that send nothing as they stand, such as a box that is not checked.
    unset: Vec<String>,
}

fn tag<'e>(element: &ElementRef<'e>) -> &'e str {
    element.value().name()
}

/// The values that a control sends as it stands.
fn values_of(control: ElementRef) -> Vec<String> {
    let own = |default: &str| vec![control.attr("value").unwrap_or(default).to_owned()];
    match (tag(&control), control.attr("type").unwrap_or("").to_ascii_lowercase().as_str()) {
        _ if control.attr("disabled").is_some() => vec![],
        ("textarea", _) => vec![control.text().collect()],
        ("select", _) => {
            let options = || control.descendent_elements().filter(|element| tag(element) == "option");
            let mut chosen: Vec<_> = options().filter(|option| option.attr("selected").is_some()).collect();
            if control.attr("multiple").is_none() {
                chosen = chosen.pop().or_else(|| options().next()).into_iter().collect();
            }
            chosen
                .iter()
                .map(|option| {
                    option
                        .attr("value")
                        .map_or_else(|| squeeze(&option.text().collect::<String>()), str::to_owned)
                })
                .collect()
        }
        (_, "checkbox" | "radio") if control.attr("checked").is_some() => own("on"),
        (_, "checkbox" | "radio" | "file") => vec![],
        _ => own(""),
    }
}

impl Form {
    fn add_control(&mut self, control: ElementRef) {
        let default_type = if tag(&control) == "button" { "submit" } else { "text" };
        let control_type = control.attr("type").unwrap_or(default_type).to_ascii_lowercase();
        let Some(name) = control.attr("name").filter(|name| !name.is_empty()) else { return };
        if ["submit", "image", "button", "reset"].contains(&control_type.as_str()) {
            return;
        }
        let values = values_of(control);
        if values.is_empty() {
            self.unset.push(name.to_owned());
        }
        for value in values {
            append(&mut self.fields, name, value.into());
        }
    }

    fn into_value(mut self) -> Value {
        for name in self.unset {
            self.fields.entry(name).or_insert(Value::Null);
        }
        json!({"method": self.method, "action": self.action.as_str(), "fields": self.fields})
    }
}

/// The URL that the page's links resolve against, and its forms.
pub(super) fn read(html: &Html, url: &Url) -> (Url, Value) {
    let all = || html.root_element().descendent_elements();
    let elements: Vec<_> = all().filter(|element| tag(element) == "form").collect();
    let (mut base, mut forms) = (url.clone(), Vec::<Form>::new());
    // A form that is opened between a table's rows is left empty by the parser, but owns what follows.
    let mut adopting = None;
    for element in all() {
        match tag(&element) {
            "base" => base = element.attr("href").and_then(|href| url.join(href).ok()).unwrap_or(base),
            "form" => {
                adopting = (!element.has_children()).then_some(forms.len());
                let is_post =
                    element.attr("method").is_some_and(|method| method.eq_ignore_ascii_case("post"));
                let action = element.attr("action").filter(|action| !action.is_empty());
                forms.push(Form {
                    method: if is_post { "post" } else { "get" },
                    action: action.and_then(|action| base.join(action).ok()).unwrap_or_else(|| url.clone()),
                    fields: Map::new(),
                    unset: Vec::new(),
                });
            }
            "input" | "select" | "textarea" | "button" => {
                let owns = |form: &ElementRef| match element.attr("form") {
                    Some(id) => form.attr("id") == Some(id),
                    None => element.ancestors().any(|ancestor| ancestor.id() == form.id()),
                };
                let owner = elements.iter().position(owns).or(adopting);
                if let Some(form) = owner.and_then(|owner| forms.get_mut(owner)) {
                    form.add_control(element);
                }
            }
            _ => {}
        }
    }
    (base, forms.into_iter().map(Form::into_value).collect())
}
