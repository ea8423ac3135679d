//! Operations that only an app's source lists.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use walkdir::WalkDir;
use yardstick_inventory::Item;
use yardstick_suite::{glob_matches, read_text};

use super::{Found, routes};

/// Folders of other people's code.
const FOREIGN: [&str; 2] = ["node_modules", "vendor"];

/// What of PHP matters here. Comments and strings are matched only so that nothing inside them is.
static PHP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?xsi) /\*.*?\*/ | //[^\n]* | \#(?:[^\[\n][^\n]*)? | '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*"
        | <<<[\x20'"]*(?<heredoc>\w+) | (?:::|->|\$)\w+ | (?<brace>[{}])
        | \b(?<modifiers>(?:(?:abstract|final|readonly|public|protected|private|static|new)\s+)*)
          (?: (?<sort>class|trait|interface|enum)\s+(?<class>\w+) | function\s+&?(?<method>\w+)\s*\( )"#;
    Regex::new(pattern).expect("a fixed pattern")
});

/// What begins the description of a JSON-RPC method whose parameters are known, as in `takes title, tags[]?`.
pub(crate) const PARAMETERS: &str = "takes ";

/// A parameter of a PHP function, or the end of their list. Strings and inner lists are matched only to pass over them.
static PHP_PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x) '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" | \([^()]*\) | (?<end>\))
        | (?<array>\barray\s+)?&?\$(?<name>\w+)\s*(?<default>=\s*(?<list>\[|(?i:array)\b)?)?"#;
    Regex::new(pattern).expect("a fixed pattern")
});

/// How to tell an operation in source code.
#[derive(Clone, Debug)]
pub enum Extractor {
    /// The public methods of PHP classes, as JSON-RPC methods.
    PhpMethods,
    /// The matches of a regular expression; see [`Extractor::pattern`].
    Pattern(Regex),
}

impl Extractor {
    /// A regular expression with a group `path` (and perhaps `method`), or `name`, or one unnamed group.
    pub fn pattern(source: &str) -> Result<Extractor, String> {
        let regex =
            regex::RegexBuilder::new(source).multi_line(true).build().map_err(|error| error.to_string())?;
        let names: Vec<_> = regex.capture_names().skip(1).collect();
        if names == [None] || names.contains(&Some("path")) || names.contains(&Some("name")) {
            Ok(Extractor::Pattern(regex))
        } else {
            Err("mark a route with `(?<method>…)` and `(?<path>…)`, or a JSON-RPC method with `(?<name>…)`"
                .into())
        }
    }
}

fn matched(found: &Captures, file: &str) -> Vec<Item> {
    let group = |name| found.name(name).map(|it| it.as_str().trim());
    let (tag, title) = (group("tag").unwrap_or(file), group("title").unwrap_or(""));
    let ids = match group("path") {
        Some(path) => {
            let method = group("method").unwrap_or("").to_uppercase();
            let known = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
            let method = known.into_iter().find(|known| *known == method).unwrap_or("ANY");
            routes::paths(path).iter().map(|path| format!("{method} {path}")).collect()
        }
        None => {
            let name = group("name").or(found.get(1).map(|it| it.as_str().trim()));
            Vec::from_iter(name.filter(|name| !name.is_empty()).map(|name| format!("rpc {name}")))
        }
    };
    ids.iter().map(|id| Item::new(id, tag, title)).collect()
}

/// The description of a method whose list of parameters `text` begins with. `?` marks one that may be left out.
fn php_parameters(text: &str) -> String {
    let all = PHP_PARAMETER.captures_iter(text).take_while(|found| found.name("end").is_none());
    let spelled = |found: Captures| {
        let mark =
            |groups: &[&str], mark| if groups.iter().any(|it| found.name(it).is_some()) { mark } else { "" };
        Some(format!(
            "{}{}{}",
            found.name("name")?.as_str(),
            mark(&["array", "list"], "[]"),
            mark(&["default"], "?")
        ))
    };
    let names: Vec<_> = all.filter_map(spelled).collect();
    if names.is_empty() { String::new() } else { format!("{PARAMETERS}{}", names.join(", ")) }
}

/// The public methods of classes and traits, without magic ones. Those of an abstract class are hooks
/// and helpers more often than not, so they are only named in `warnings`.
fn php_methods(text: &str, warnings: &mut Vec<String>) -> Vec<Item> {
    let (mut items, mut at, mut depth) = (Vec::new(), 0, 0_usize);
    // The class that is open: its name, whether it is abstract, and the depth of its members.
    let mut open: Option<(&str, bool, usize)> = None;
    while let Some(found) = PHP.captures_at(text, at) {
        at = found.get_match().end();
        let group = |name| found.name(name).map(|it| it.as_str());
        let has = |word| group("modifiers").is_some_and(|all| all.to_lowercase().contains(word));
        if let Some(label) = group("heredoc") {
            let lines = text[at..].split_inclusive('\n');
            at += lines.take_while(|line| !line.trim_start().starts_with(label)).map(str::len).sum::<usize>();
        } else if let Some(brace) = group("brace") {
            depth = if brace == "{" { depth + 1 } else { depth.saturating_sub(1) };
            open = open.filter(|(.., members)| depth >= *members);
        } else if let Some(class) = group("class")
            && open.is_none()
            && !has("new")
        {
            open =
                matches!(group("sort"), Some("class" | "trait")).then(|| (class, has("abstract"), depth + 1));
        } else if let (Some(method), Some((class, is_abstract, members))) = (group("method"), open)
            && depth == members
            && !(has("private") || has("protected") || method.starts_with("__"))
        {
            if is_abstract {
                warnings.push(format!("left out `{method}`, since its class {class} is abstract"));
            } else {
                let description = php_parameters(&text[at..]);
                items.push(Item { description, ..Item::new(&format!("rpc {method}"), class, "") });
            }
        }
    }
    items
}

/// The operations in the files under `root` whose paths from it match one of `globs`, or in all of them.
pub fn scan(root: &Path, globs: &[String], extractor: &Extractor) -> std::io::Result<Found> {
    let (mut items, mut warnings) = (Vec::new(), Vec::new());
    let is_own = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || FOREIGN.contains(&&*name))
    };
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_own) {
        let path = entry?.into_path();
        let name = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().replace('\\', "/");
        if !path.is_file() || !(globs.is_empty() || globs.iter().any(|glob| glob_matches(glob, &name))) {
            continue;
        }
        match extractor {
            Extractor::PhpMethods if path.extension().is_some_and(|extension| extension == "php") => {
                items.extend(php_methods(&read_text(&path)?, &mut warnings));
            }
            Extractor::PhpMethods => {}
            Extractor::Pattern(regex) => {
                let (text, stem) =
                    (read_text(&path)?, path.file_stem().unwrap_or_default().to_string_lossy());
                items.extend(regex.captures_iter(&text).flat_map(|found| matched(&found, &stem)));
            }
        }
    }
    Ok(Found::new(items, warnings))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_methods_parameters_are_listed_with_those_that_are_lists_or_may_be_left_out() {
        let rest = "$title, array $values, $colour = '$no)', $tags = array(), int $n = 0) { f($inner); }";
        assert_eq!(super::php_parameters(rest), "takes title, values[], colour?, tags[]?, n?");
        assert_eq!(super::php_parameters(") { f($inner); }"), "");
    }

    #[test]
    fn only_public_methods_of_concrete_classes_are_operations() {
        let php = "<?php abstract class Base { public function hook() {} }
            final class Tasks extends Base {
                public function __construct() { $a = '} public function quoted('; $b = Tasks::class; }
                // public function commented() {}
                #[Pure] static public function first() { return new class { public function inner() {} }; }
                private function hidden() { echo <<<END\n it's }\n END; }
                function second() {}
            }
            function helper() {}";
        let mut warnings = vec![];
        let ids: Vec<_> = super::php_methods(php, &mut warnings).into_iter().map(|item| item.id).collect();
        assert_eq!(ids, ["rpc first", "rpc second"]);
        assert_eq!(warnings, ["left out `hook`, since its class Base is abstract"]);
    }
}
