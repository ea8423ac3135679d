//! The keys in the text of a `type` command.

use crate::drafting::convert::typing::Stroke;

const KEYS: [(&str, &str); 24] = [
    ("enter", "Enter"),
    ("esc", "Escape"),
    ("backspace", "Backspace"),
    ("del", "Delete"),
    ("selectall", "Control+a"),
    ("uparrow", "ArrowUp"),
    ("downarrow", "ArrowDown"),
    ("leftarrow", "ArrowLeft"),
    ("rightarrow", "ArrowRight"),
    ("home", "Home"),
    ("end", "End"),
    ("pageup", "PageUp"),
    ("pagedown", "PageDown"),
    ("ctrl", "Control"),
    ("control", "Control"),
    ("alt", "Alt"),
    ("option", "Alt"),
    ("cmd", "Meta"),
    ("command", "Meta"),
    ("meta", "Meta"),
    ("insert", "Insert"),
    ("movetostart", "Control+Home"),
    ("movetoend", "Control+End"),
    ("shift", "Shift"),
];

/// The strokes of a text with Cypress's `{enter}` and the like in it.
pub(super) fn strokes(mut text: &str) -> Vec<Stroke> {
    let mut strokes = Vec::new();
    while let Some(character) = text.chars().next() {
        let sequence = text.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let name = |part: &str| {
            let known = KEYS
                .iter()
                .find(|(own, _)| own.eq_ignore_ascii_case(part))
                .map(|(_, name)| (*name).to_owned());
            known.or_else(|| (part.chars().count() == 1).then(|| part.to_owned()))
        };
        match sequence.and_then(|(inner, rest)| {
            Some((inner.split('+').map(name).collect::<Option<Vec<_>>>()?.join("+"), rest))
        }) {
            Some((key, rest)) => {
                strokes.push(if key == "{" { Stroke::Character('{') } else { Stroke::Key(key) });
                text = rest;
            }
            None => {
                strokes.push(Stroke::Character(character));
                text = &text[character.len_utf8()..];
            }
        }
    }
    strokes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_that_name_no_key_are_typed() {
        let typed = |text: &str| text.chars().map(Stroke::Character).collect::<Vec<_>>();
        let key = |name: &str| vec![Stroke::Key(name.to_owned())];
        assert_eq!(
            strokes("é{Enter}{ctrl+a}{{}{no}"),
            [typed("é"), key("Enter"), key("Control+a"), typed("{{no}")].concat()
        );
    }
}
