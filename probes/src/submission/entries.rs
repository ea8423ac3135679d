//! The fields that a form sends, in the page's order.

use std::collections::HashMap;

use super::controls::{Control, Role, ancestors, tag};
use super::encoding::Charset;
use super::values;
use crate::FormField;

fn field(name: &str, value: &str) -> FormField {
    FormField { name: name.to_owned(), value: value.into(), file: None }
}

/// What `controls` send when `button` is pressed, with the values of `given` in place of their own. A given field
/// that no enabled control has comes last.
pub(super) fn list(
    controls: &[Control],
    button: Option<&Control>,
    given: &[FormField],
    charset: Charset,
) -> Vec<FormField> {
    // Checking a radio button unchecks the others of its name.
    let radios = controls.iter().filter(|control| control.role == Role::Radio && control.has("checked"));
    let checked: HashMap<_, _> = radios.map(|radio| (radio.name(), radio.element)).collect();
    let takes_part = |control: &&Control| match control.role {
        _ if control.is_disabled => false,
        Role::Submit | Role::Image => button.is_some_and(|button| button.element == control.element),
        Role::Inert => false,
        _ => !control.name().is_empty(),
    };
    let controls: Vec<_> = controls.iter().filter(takes_part).collect();
    let (mut placed, unplaced) = place(&controls, given);
    let mut fields = Vec::new();
    for (position, control) in controls.iter().enumerate() {
        match placed.remove(&position) {
            Some(given) => fields.extend(given),
            None if control.role == Role::Radio && checked.get(control.name()) != Some(&control.element) => {}
            None => fields.extend(own_fields(control, charset)),
        }
        fields.extend(direction(control));
    }
    fields.extend(unplaced);
    fields
}

/// What a control sends as it stands.
fn own_fields(control: &Control, charset: Charset) -> Vec<FormField> {
    let name = control.name();
    let values = match control.role {
        Role::Image => {
            let prefix = if name.is_empty() { String::new() } else { format!("{name}.") };
            return vec![field(&format!("{prefix}x"), "0"), field(&format!("{prefix}y"), "0")];
        }
        Role::File => {
            let file = Some((String::new(), "application/octet-stream".to_owned()));
            return vec![FormField { file, ..field(name, "") }];
        }
        _ if name.is_empty() => vec![],
        Role::Checkbox | Role::Radio if !control.has("checked") => vec![],
        Role::Hidden if name.eq_ignore_ascii_case("_charset_") => vec![charset.name().to_owned()],
        Role::Submit | Role::Inert | Role::Hidden | Role::Checkbox | Role::Radio => {
            vec![control.value().to_owned()]
        }
        Role::Select => values::of_select(control),
        Role::TextArea => vec![control.element.text().collect()],
        Role::Line => vec![values::of_line(control)],
    };
    values.iter().map(|value| field(name, value)).collect()
}

/// The field that `dirname` asks for.
fn direction(control: &Control) -> Option<FormField> {
    let name = control.element.attr("dirname")?;
    let mut around = std::iter::once(control.element).chain(ancestors(control.element));
    let is_right_to_left =
        around.find_map(|element| element.attr("dir")).is_some_and(|dir| dir.eq_ignore_ascii_case("rtl"));
    let has_text = matches!(control.role, Role::Line | Role::TextArea | Role::Hidden | Role::Submit);
    (has_text && tag(control.element) != "button")
        .then(|| field(name, if is_right_to_left { "rtl" } else { "ltr" }))
}

/// The given fields by the position of the control that a user would have put them in, and those that have none.
/// The other controls of their names are emptied.
fn place(controls: &[&Control], given: &[FormField]) -> (HashMap<usize, Vec<FormField>>, Vec<FormField>) {
    let (mut placed, mut unplaced) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    let mut last_of_name = HashMap::new();
    let named =
        |name: &str| (0..controls.len()).filter(|at| controls[*at].name() == name).collect::<Vec<_>>();
    let is_choice = |at: usize| matches!(controls[at].role, Role::Checkbox | Role::Radio);
    let is_hidden = |at: usize| controls[at].role == Role::Hidden;
    for field in given {
        let last = last_of_name.get(&field.name).copied();
        let free: Vec<_> = named(&field.name).into_iter().filter(|at| Some(*at) > last).collect();
        let has_the_value = |at: usize| controls[at].value().as_bytes() == field.value;
        let fitness = |at: &usize| match *at {
            at if is_choice(at) || is_hidden(at) => {
                if has_the_value(at) {
                    0
                } else {
                    2
                }
            }
            _ => 1,
        };
        match free.into_iter().min_by_key(fitness).or(last) {
            Some(at) => {
                last_of_name.insert(&field.name, at);
                placed.entry(at).or_default().push(field.clone());
            }
            None => unplaced.push(field.clone()),
        }
    }
    for (name, last) in last_of_name {
        // Frameworks put a hidden field before a box or a list, and it is sent whatever the user picks there.
        let keeps_hidden = is_choice(last) || controls[last].role == Role::Select;
        for at in named(name).into_iter().filter(|at| !(keeps_hidden && is_hidden(*at))) {
            placed.entry(at).or_default();
        }
    }
    (placed, unplaced)
}
