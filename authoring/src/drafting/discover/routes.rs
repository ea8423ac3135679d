//! The route listings that Rails, Laravel and Flask print.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;
use yardstick_inventory::Item;

/// The most paths that one pattern's optional parts are expanded to.
const MAX_PATHS: usize = 64;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a fixed pattern")
}

/// Methods, a path, and what stands before and after them.
static ROUTE: LazyLock<Regex> = LazyLock::new(|| {
    let method = "(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|ANY)";
    regex(&format!(r"^(.*?)\b({method}(?:(?:\||, ?){method})*)[\s|]+([^\s|]+)(.*)$"))
});
static FLASK: LazyLock<Regex> = LazyLock::new(|| regex(r"<(?:(\w+)(?:\(.*?\))?:)?(\w+)>"));
/// A line of Rails with no method: a route for all of them, or an app that is mounted there.
static ALL_METHODS: LazyLock<Regex> = LazyLock::new(|| regex(r"^[\s\w|]*\s([/(]\S*) +(\S+)"));
static ENGINE: LazyLock<Regex> = LazyLock::new(|| regex(r"^\[? ?Routes for ([\w:]+?):?(?: \])?\s*$"));
/// The host that newer releases of Laravel print in front of a path.
static DOMAIN: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^[\w{}-]+(?:\.[\w{}-]+)*\.(?:[a-z]{2,}|\{\w+\})(?::\d+)?/"));
static RAILS: LazyLock<Regex> = LazyLock::new(|| regex(r"(^|[^\w{])([:*])([A-Za-z_]\w*)"));
/// Laravel's `{post:slug}`, and the `{id:[0-9]+}` of others.
static QUALIFIED: LazyLock<Regex> = LazyLock::new(|| regex(r"\{(\w+):(?:[^{}?]|\{[^{}]*\})*(\??)\}"));
static OPTIONAL: LazyLock<Regex> = LazyLock::new(|| regex(r"\(([^()]*)\)|(/\{\w+)\?\}"));

/// A framework's pattern as the inventory spells it: one path, or one for each choice of optional parts.
pub(super) fn paths(pattern: &str) -> Vec<String> {
    let path = format!("/{}", pattern.replace("(.:format)", "").trim_start_matches('/'));
    let path = FLASK.replace_all(&path, |found: &Captures| {
        format!(
            "{{{}{}}}",
            &found[2],
            if found.get(1).is_some_and(|it| it.as_str() == "path") { "*" } else { "" }
        )
    });
    let path = QUALIFIED.replace_all(&path, "{$1$2}");
    // Where parameters have brackets, a colon is only a colon, as in `/jobs/<id>:cancel`.
    let path = match path.contains('{') {
        true => path,
        false => RAILS.replace_all(&path, |found: &Captures| {
            format!("{}{{{}{}}}", &found[1], &found[3], found[2].trim_matches(':'))
        }),
    };
    let (mut pending, mut paths) = (vec![path.into_owned()], Vec::new());
    while let Some(path) = pending.pop()
        && paths.len() < MAX_PATHS
    {
        let Some(found) = OPTIONAL.captures(&path) else {
            paths.push(format!("/{}", path.trim_start_matches('/')));
            continue;
        };
        let part = found.get(1).map_or_else(|| format!("{}}}", &found[2]), |part| part.as_str().to_owned());
        pending.extend([part.as_str(), ""].map(|choice| path.replacen(&found[0], choice, 1)));
    }
    paths
}

fn items(methods: &str, pattern: &str, handler: &str) -> Vec<Item> {
    let all: Vec<_> = methods.split(['|', ',']).map(str::trim).collect();
    // Frameworks add these two by themselves.
    let own: Vec<_> =
        all.iter().filter(|method| all.len() == 1 || !["HEAD", "OPTIONS"].contains(method)).collect();
    let handler = handler.rsplit('\\').next().unwrap_or("");
    let tag = handler.rsplit_once(['#', '@', '.']).map_or("", |(owner, _)| owner);
    let paths = paths(pattern);
    let ids = own.iter().flat_map(|method| paths.iter().map(move |path| format!("{method} {path}")));
    ids.map(|id| Item::new(&id, tag, handler)).collect()
}

/// What `artisan route:list --json` prints.
pub(super) fn from_json(document: &Value) -> Option<Vec<Item>> {
    let route = |route: &Value| {
        Some(items(route["method"].as_str()?, route["uri"].as_str()?, route["action"].as_str().unwrap_or("")))
    };
    Some(document.as_array()?.iter().filter_map(route).flatten().collect())
}

/// The routes in all that a command printed, where warnings may stand around JSON. An error comes with its line.
pub(super) fn from_output(text: &str) -> Result<Vec<Item>, (usize, serde_json::Error)> {
    let Some(list) = regex(r#"(?m)^\s*\[\s*\{[^{]*"(?:domain|method|uri)"\s*:"#).find(text) else {
        return Ok(from_text(text));
    };
    let (before, rest) = text.split_at(list.start());
    let first = serde_json::Deserializer::from_str(rest).into_iter().next().transpose();
    let first = first.map_err(|error| (before.matches('\n').count() + error.line(), error))?;
    Ok(first.as_ref().and_then(from_json).unwrap_or_default())
}

fn from_text(text: &str) -> Vec<Item> {
    // `rails routes --expanded` gives each column a line.
    let text = regex(r"\r?\n(?:URI|Controller#Action) +\|").replace_all(text, " ");
    let text = regex("\x1b\\[[0-9;]*m").replace_all(&text, "");
    // Only Laravel leaves out the first slash, and it always names both of these.
    let is_laravel = text.contains("GET|HEAD") || text.contains("Controller@");
    // Where each engine is mounted, and the places of the one whose routes are being listed.
    let (mut mounts, mut prefixes) = (Vec::<(String, String)>::new(), vec![String::new()]);
    let mut all = Vec::new();
    for line in text.lines() {
        // Flask's converters may have spaces and bars among their arguments.
        let line = FLASK.replace_all(line, |found: &Captures| {
            format!("<{}{}>", found.get(1).map_or(String::new(), |it| format!("{}:", it.as_str())), &found[2])
        });
        let mut add = |methods: &str, pattern: &str, handler: &str| {
            for prefix in &prefixes {
                let below = if pattern == "/" && !prefix.is_empty() { "" } else { pattern };
                all.extend(items(methods, &format!("{prefix}{below}"), handler));
            }
        };
        if let Some(found) = ROUTE.captures(&line) {
            let (mut before, mut after) = (found[1].split_whitespace(), found[4].split_whitespace());
            // Flask prints a subdomain or a host before the rule.
            let mut rest = [&found[3]].into_iter().chain(after.clone().take(1));
            let pattern = match is_laravel {
                true => Some(DOMAIN.find(&found[3]).map_or(&found[3], |host| &found[3][host.end()..])),
                false => rest.find(|word| word.starts_with(['/', '('])),
            };
            let handler = after.find(|word| word.contains(['#', '@'])).or(before.next());
            if let Some(pattern) = pattern {
                add(&found[2], pattern, handler.filter(|word| *word != "|").unwrap_or(""));
            }
        } else if let Some(found) = ALL_METHODS.captures(&line) {
            let (pattern, handler) = (&found[1], &found[2]);
            if handler.find('#').is_some_and(|at| at > 0) || handler.starts_with("redirect(") {
                add("ANY", pattern, if handler.contains('#') { handler } else { "" });
            } else {
                let place =
                    |prefix| (handler.to_owned(), format!("{prefix}{}", pattern.trim_end_matches('/')));
                mounts.extend(prefixes.iter().map(place).take(MAX_PATHS));
            }
        } else if let Some(engine) = ENGINE.captures(&line) {
            let places = mounts.iter().filter(|(name, _)| *name == engine[1]).map(|(_, place)| place.clone());
            prefixes = places.take(MAX_PATHS).collect();
            if prefixes.is_empty() {
                prefixes.push(String::new());
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(text: &str) -> Vec<String> {
        from_text(text).into_iter().map(|item| format!("{} [{}]", item.id, item.group)).collect()
    }

    #[test]
    fn rails_routes_lose_their_format_and_spell_out_optional_parts() {
        let listing = "Prefix Verb URI Pattern Controller#Action\n posts GET /posts/:id(/:tab)(.:format) posts#show\n \
            GET|POST /files/*path(.:format) admin/files#get {:format=>/x/}\n sidekiq /sidekiq Sidekiq::Web\n";
        let files = ["GET /files/{path*} [admin/files]", "POST /files/{path*} [admin/files]"];
        assert_eq!(
            ids(listing),
            [["GET /posts/{id} [posts]", "GET /posts/{id}/{tab} [posts]"], files].concat()
        );
        assert_eq!(
            ids("Verb | GET\nURI | /up(.:format)\nController#Action | health#show"),
            ["GET /up [health]"]
        );
    }

    #[test]
    fn laravel_routes_are_read_as_lines_as_a_table_and_as_json() {
        let expected =
            ["GET /api/posts/{post} [PostController]", "GET /api/posts/{post}/{tab} [PostController]"];
        assert_eq!(
            ids("  GET|HEAD  api/posts/{post:slug}/{tab?} ..... posts.show › PostController@show"),
            expected
        );
        assert_eq!(
            ids("|  | GET|HEAD | api/posts/{post}/{tab?} | x | App\\PostController@show | api |"),
            expected
        );
        let json = serde_json::json!([{"method": "PUT|PATCH", "uri": "a/{b}", "action": "Closure"}]);
        assert_eq!(from_json(&json).unwrap()[1].id, "PATCH /a/{b}");
    }

    #[test]
    fn flask_routes_lose_their_converters() {
        let listing = "Endpoint Methods Rule\n---- --- ---\nblog.edit GET, POST /<int:id>/edit\nstatic GET /s/<path:name>";
        assert_eq!(ids(listing), ["GET /{id}/edit [blog]", "POST /{id}/edit [blog]", "GET /s/{name*} []"]);
    }
}
