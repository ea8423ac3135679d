//! The one thing that is taken from Postman's scripts: variables that are set from a response.

use std::collections::HashMap;

use regex::Regex;
use yardstick_suite::spec::{BindSpec, SourceSpec};

const BODIES: [&str; 3] =
    ["pm.response.json()", "JSON.parse(responseBody)", "JSON.parse(pm.response.text())"];
const SETTER: &str = r#"(?:pm\.\w+\.set|postman\.set\w+Variable)\(\s*["'`]([^"'`]+)["'`]\s*,\s*([^;\n]+)"#;
const DECLARATION: &str = r"(?m)(?:\b(?:var|let|const)\s+|^\s*)(\w+)\s*=\s*([^=;\n][^;\n]*)";
/// What a script falls back on where a response has nothing, as in `body.user || {}`.
const DEFAULT: &str = r#"\s*(?:\|\||\?\?)\s*(?:\{\s*\}|\[\s*\]|""|''|null)"#;
const ACCESSORS: &str = r#"^(\.[A-Za-z_]\w*|\[(0|[1-9][0-9]{0,8})\]|\["[^"]*"\]|\['[^']*'\])*$"#;
const LOOKUP: &str =
    r#"^(pm\.response\.headers\.get|postman\.getResponseHeader|pm\.cookies\.get)\(["']([^"']+)["']\)$"#;

/// Each variable that `script` sets, with the source of a `bind` if it is read straight from the response.
pub(super) fn assignments(script: &str) -> Vec<(String, Option<BindSpec>)> {
    let [Ok(setter), Ok(declaration), Ok(accessors), Ok(lookup), Ok(default)] =
        [SETTER, DECLARATION, ACCESSORS, LOOKUP, DEFAULT].map(Regex::new)
    else {
        return vec![];
    };
    let script =
        script.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let expanded = |expression: &str, names: &HashMap<String, String>| {
        let expression = default.replace_all(expression.trim(), "").replace("?.", ".");
        let expression = match expression.strip_prefix('(') {
            Some(inside) => {
                format!("{}{}", argument(inside), inside[argument(inside).len()..].replacen(')', "", 1))
            }
            None => expression,
        };
        let (first, rest) = expression.split_at(expression.find(['.', '[']).unwrap_or(expression.len()));
        names.get(first).map_or(expression.clone(), |known| format!("{known}{rest}"))
    };
    let mut names = HashMap::new();
    for found in declaration.captures_iter(&script) {
        names.insert(found[1].to_owned(), expanded(&found[2], &names));
    }
    let source = |expression: String| match lookup.captures(&expression) {
        Some(found) if found[1].contains("cookies") => {
            Some(BindSpec::new(SourceSpec::Cookie(found[2].to_owned())))
        }
        Some(found) => Some(BindSpec::new(SourceSpec::Header(found[2].to_owned()))),
        None => {
            let rest = BODIES.iter().find_map(|body| expression.strip_prefix(body))?;
            (accessors.is_match(rest) && !rest.ends_with(".length"))
                .then(|| BindSpec::path(format!("${rest}")))
        }
    };
    let assignment =
        |found: regex::Captures| (found[1].to_owned(), source(expanded(argument(&found[2]), &names)));
    setter.captures_iter(&script).map(assignment).collect()
}

/// `text` up to the parenthesis that closes its call.
fn argument(text: &str) -> &str {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth < 0
    });
    &text[..end.unwrap_or(text.len())]
}
