//! Reading LCOV, Cobertura, Clover, JaCoCo and Go's profiles.

use std::collections::HashMap;
use std::sync::LazyLock;

use lcov::Record;
use regex::Regex;
use roxmltree::{Document, Node, ParsingOptions};

use super::source_file::{Function, SourceFiles};

/// The most lines that one block of a Go profile may span.
const MAX_BLOCK: u32 = 100_000;

/// `file.go:12.34,15.2 3 1`: where a block begins and ends, its statements, and how often it ran.
static GO_BLOCK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$").expect("a fixed pattern"));

/// The line of a report at which it cannot be read, and why.
pub(super) type Misread = (usize, String);

/// The files in a report, whichever format it has.
pub(super) fn read(text: &str) -> Result<SourceFiles, Misread> {
    match text.trim_start() {
        text if text.starts_with('<') => xml(text),
        text if text.starts_with("mode:") => go(text),
        _ if text.lines().any(|line| line.starts_with("SF:")) => lcov(text),
        _ => Err((1, "this is no report of code coverage".to_owned())),
    }
}

fn lcov(text: &str) -> Result<SourceFiles, Misread> {
    let (mut files, mut path, mut functions) = (SourceFiles::new(), String::new(), HashMap::new());
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        let record = match line.parse::<Record>() {
            Ok(record) => record,
            Err(error) if line.starts_with("DA:") => {
                return Err((number, format!("`{line}` is no count of a line: {error}")));
            }
            // Tools add records of their own, and none of those is needed here.
            Err(_) => continue,
        };
        match record {
            Record::SourceFile { path: own } => {
                (path, functions) = (own.display().to_string(), HashMap::new())
            }
            Record::LineData { line, count, .. } => {
                files.entry(path.clone()).or_default().add_line(line, count > 0)
            }
            Record::FunctionName { name, start_line } => {
                // Since LCOV 2, the last line may stand before the name.
                let with_end =
                    name.split_once(',').and_then(|(last, name)| Some((Some(last.parse().ok()?), name)));
                let (last, name) = with_end.unwrap_or((None, &name));
                let function = Function { name: name.to_owned(), last, ran: None };
                files.entry(path.clone()).or_default().add_function(start_line, function.clone());
                functions.insert(name.to_owned(), (start_line, function));
            }
            Record::FunctionData { name, count } if let Some((first, function)) = functions.get(&name) => {
                let function = Function { ran: Some(count > 0), ..function.clone() };
                files.entry(path.clone()).or_default().add_function(*first, function);
            }
            _ => {}
        }
    }
    Ok(files)
}

fn go(text: &str) -> Result<SourceFiles, Misread> {
    let mut files = SourceFiles::new();
    for (line, number) in
        text.lines().map(str::trim).zip(1..).filter(|(it, _)| !it.is_empty() && !it.starts_with("mode:"))
    {
        let block = GO_BLOCK.captures(line).and_then(|found| {
            let (first, last): (u32, u32) = (found[2].parse().ok()?, found[3].parse().ok()?);
            (last.checked_sub(first)? <= MAX_BLOCK)
                .then(|| (found[1].to_owned(), first..=last, &found[4] != "0"))
        });
        let (path, lines, ran) =
            block.ok_or_else(|| (number, format!("`{line}` is no block of a Go profile")))?;
        let file = files.entry(path).or_default();
        lines.for_each(|line| file.add_line(line, ran));
    }
    Ok(files)
}

fn named<'n, 'x>(node: Node<'n, 'x>, tag: &'static str) -> impl Iterator<Item = Node<'n, 'x>> {
    node.descendants().filter(move |it| it.has_tag_name(tag))
}

fn number(node: Node, name: &str) -> Option<u32> {
    node.attribute(name)?.parse().ok()
}

fn has_run(node: Node, name: &str) -> bool {
    node.attribute(name).and_then(|count| count.parse::<f64>().ok()).is_some_and(|count| count > 0.0)
}

fn name_of(node: Node) -> String {
    node.attribute("name").unwrap_or("").to_owned()
}

fn cobertura(root: Node, files: &mut SourceFiles) {
    let source = named(root, "source").next().and_then(|it| it.text()).unwrap_or("").trim();
    for class in named(root, "class") {
        let path = std::path::Path::new(source).join(class.attribute("filename").unwrap_or(""));
        let file = files.entry(path.display().to_string()).or_default();
        for line in named(class, "line") {
            number(line, "number")
                .into_iter()
                .for_each(|number| file.add_line(number, has_run(line, "hits")));
        }
        for method in named(class, "method") {
            let Some(first) = named(method, "line").filter_map(|line| number(line, "number")).min() else {
                continue;
            };
            let ran = Some(named(method, "line").any(|line| has_run(line, "hits")));
            file.add_function(first, Function { name: name_of(method), last: None, ran });
        }
    }
}

fn clover(root: Node, files: &mut SourceFiles) {
    for node in named(root, "file") {
        let file =
            files.entry(node.attribute("path").map_or_else(|| name_of(node), str::to_owned)).or_default();
        for (line, number) in named(node, "line").filter_map(|line| Some((line, number(line, "num")?))) {
            let ran = ["count", "truecount", "falsecount"].iter().any(|name| has_run(line, name));
            if line.attribute("type") == Some("method") {
                let name = line.attribute("signature").map_or_else(|| name_of(line), str::to_owned);
                file.add_function(number, Function { name, last: None, ran: Some(ran) });
            } else {
                file.add_line(number, ran);
            }
        }
    }
}

fn jacoco(root: Node, files: &mut SourceFiles) {
    for package in named(root, "package") {
        let path = |name: &str| std::path::Path::new(&name_of(package)).join(name).display().to_string();
        for node in named(package, "sourcefile") {
            let file = files.entry(path(&name_of(node))).or_default();
            for line in named(node, "line") {
                number(line, "nr").into_iter().for_each(|number| file.add_line(number, has_run(line, "ci")));
            }
        }
        for class in named(package, "class") {
            let Some(source) = class.attribute("sourcefilename") else { continue };
            for (method, first) in named(class, "method").filter_map(|it| Some((it, number(it, "line")?))) {
                let ran = Some(named(method, "counter").any(|counter| has_run(counter, "covered")));
                files
                    .entry(path(source))
                    .or_default()
                    .add_function(first, Function { name: name_of(method), last: None, ran });
            }
        }
    }
}

fn xml(text: &str) -> Result<SourceFiles, Misread> {
    let document =
        Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() })
            .map_err(|error| (error.pos().row as usize, format!("this is not valid XML: {error}")))?;
    let (root, mut files) = (document.root_element(), SourceFiles::new());
    match root.tag_name().name() {
        "report" => jacoco(root, &mut files),
        "coverage" if named(root, "project").next().is_some() => clover(root, &mut files),
        "coverage" => cobertura(root, &mut files),
        other => return Err((1, format!("`<{other}>` begins no report of code coverage"))),
    }
    Ok(files)
}
