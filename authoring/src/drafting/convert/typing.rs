//! Keys that an old test typed, as `fill` and `press` steps.

use serde_json::{Value, json};

use super::old_test::{Control, Deed, Event, Page};

/// A character, or a key by Playwright's name for it, such as `Control+a`.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Stroke {
    Character(char),
    Key(String),
}

/// The steps that leave `control` as `strokes` do.
fn steps(control: &Control, strokes: &[Stroke]) -> Vec<Value> {
    let on = Some(&control.locator).filter(|locator| locator.is_object());
    let press = |key: &str| on.map_or_else(|| json!({"press": key}), |on| json!({"press": key, "on": on}));
    let Some(mut value) = control.value.clone() else {
        let name = |stroke: &Stroke| match stroke {
            Stroke::Character('\n') => "Enter".to_owned(),
            Stroke::Character(' ') => "Space".to_owned(),
            Stroke::Character(character) => character.to_string(),
            Stroke::Key(key) => key.clone(),
        };
        return strokes.iter().map(|stroke| press(&name(stroke))).collect();
    };
    let (mut steps, mut is_changed, mut is_selected) = (Vec::new(), false, false);
    for stroke in strokes {
        let key = match stroke {
            Stroke::Character('\n') => "Enter",
            Stroke::Character(_) => "",
            Stroke::Key(key) => key,
        };
        let character = match stroke {
            Stroke::Character(character) if key.is_empty() => Some(*character),
            _ => (key == "Enter" && control.is_multiline).then_some('\n'),
        };
        let erases = key == "Backspace" || key == "Delete" && is_selected;
        if ["Control+a", "Meta+a"].contains(&key) {
            is_selected = true;
        } else if character.is_some() || erases {
            if std::mem::take(&mut is_selected) {
                value.clear();
            } else if erases {
                value.pop();
            }
            value.extend(character);
            is_changed = true;
        } else {
            if std::mem::take(&mut is_changed) {
                steps.push(json!({"fill": control.locator, "with": value}));
            }
            steps.push(press(key));
            // A field that takes more text after Enter has sent the earlier text off.
            if key == "Enter" {
                value.clear();
            }
        }
    }
    steps.extend(is_changed.then(|| json!({"fill": control.locator, "with": value})));
    steps
}

/// The actions of typing `strokes` into `control`.
pub(super) fn typed(control: &Control, strokes: &[Stroke], page: &Page) -> Vec<Event> {
    let event = |step: Value| {
        let is_secret = control.is_masked && step["with"].as_str().is_some_and(|text| !text.is_empty());
        Event { deed: Deed::Action { step, is_secret }, page: page.clone() }
    };
    steps(control, strokes).into_iter().map(event).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_field(holding: &str, strokes: &[&str]) -> Value {
        let control =
            Control { locator: json!({"label": "A"}), value: Some(holding.to_owned()), ..Control::default() };
        let stroke = |text: &&str| match text.parse() {
            Ok(character) => Stroke::Character(character),
            Err(_) => Stroke::Key((*text).to_owned()),
        };
        let all = steps(&control, &strokes.iter().map(stroke).collect::<Vec<_>>());
        all.iter().map(|step| step.get("with").unwrap_or(&step["press"]).clone()).collect()
    }

    #[test]
    fn typing_adds_to_what_a_field_holds_unless_that_is_selected() {
        assert_eq!(in_field("ab", &["Backspace", "c", "\n", "d"]), json!(["ac", "Enter", "d"]));
        assert_eq!(in_field("ab", &["Control+a", "c", "Tab"]), json!(["c", "Tab"]));
        assert_eq!(in_field("ab", &["Control+a", "Delete"]), json!([""]));
    }
}
