//! What a page says: a line for each block, and for each row of a table.

use ego_tree::iter::Edge;
use scraper::{ElementRef, Node};
use yardstick_golden::value::{CELL_BORDER, LINE_BREAK};

use super::elements::{Elements, Visibility, around, has, keyword, tag};
use super::tables::{Table, is_cell, is_row, is_table};
use crate::body::{parse_html, squeeze};

/// Elements that do not break the line that they are in.
const INLINE: [&str; 33] = [
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins",
    "kbd", "mark", "nobr", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt",
    "u", "var", "wbr", "slot",
];
/// Elements whose content is not text for a reader. A text area's is its value.
const UNREAD: [&str; 8] = ["desc", "iframe", "noembed", "noscript", "script", "style", "textarea", "title"];
/// The attribute by which a browser says that a stylesheet made an element a block.
const BLOCK: &str = "yardstick-block";

/// What comes between two pieces of text. Of several, the greatest counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    /// An inline element has ended.
    Ended,
    /// Then another has begun.
    Border,
    Space,
    /// A `<br>`.
    Break,
    Block,
}

/// Text that is being written.
#[derive(Default)]
struct Writer {
    text: String,
    gap: Gap,
    /// Nothing has been written in the current cell.
    is_cell_empty: bool,
    /// The open tables. A row outside of any, as in a fragment, belongs to `loose_rows`.
    tables: Vec<Table>,
    loose_rows: Table,
    /// For each open row of data, how many columns its latest cell spans; 0 before its first cell.
    rows: Vec<usize>,
}

impl Writer {
    fn part(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    fn word(&mut self, word: &str) {
        let is_digit = |c: char| c.is_ascii_digit();
        match std::mem::take(&mut self.gap) {
            _ if self.text.is_empty() => {}
            _ if std::mem::take(&mut self.is_cell_empty) => self.text.push(' '),
            Gap::Border if self.text.ends_with(is_digit) && word.starts_with(is_digit) => {
                self.text.push('\n')
            }
            Gap::None | Gap::Ended | Gap::Border => {}
            Gap::Space => self.text.push(' '),
            Gap::Break => self.text.extend([LINE_BREAK, '\n']),
            Gap::Block => self.text.push('\n'),
        }
        // The page's own text must not pass for a border or a break.
        self.text.extend(word.chars().map(|c| match c {
            CELL_BORDER => '|',
            LINE_BREAK => '⏎',
            _ => c,
        }));
    }

    fn words(&mut self, text: &str) {
        if text.starts_with(char::is_whitespace) {
            self.part(Gap::Space);
        }
        let words = squeeze(text);
        if !words.is_empty() {
            self.word(&words);
        }
        if text.ends_with(char::is_whitespace) {
            self.part(Gap::Space);
        }
    }

    /// Writes text whose line breaks and indentation count. `spaces` holds those that no word has followed yet.
    fn preformatted(&mut self, text: &str, spaces: &mut String) {
        for c in text.chars() {
            match c {
                '\r' => {}
                '\n' => {
                    spaces.truncate(spaces.trim_end_matches([' ', '\t']).len());
                    spaces.push('\n');
                }
                '\t' => spaces.push('\t'),
                _ if c.is_whitespace() => spaces.push(' '),
                _ => {
                    self.preformatted_spaces(&std::mem::take(spaces));
                    self.word(c.encode_utf8(&mut [0; 4]));
                }
            }
        }
    }

    fn preformatted_spaces(&mut self, spaces: &str) {
        let (breaks, indent) = spaces.split_at(spaces.rfind('\n').map_or(0, |last| last + 1));
        if !breaks.is_empty() && self.gap != Gap::Block && !self.text.is_empty() {
            (1..breaks.len()).for_each(|_| self.text.extend([LINE_BREAK, '\n']));
            self.part(Gap::Break);
        }
        match indent {
            "" => {}
            " " if self.gap < Gap::Break => self.part(Gap::Space),
            _ => self.word(&indent.replace(' ', "␣").replace('\t', "⇥")),
        }
    }

    fn line(&mut self, text: &str) {
        self.part(Gap::Block);
        self.words(text);
        self.part(Gap::Block);
    }

    fn table(&mut self) -> &mut Table {
        self.tables.last_mut().unwrap_or(&mut self.loose_rows)
    }

    fn borders(&mut self, count: usize, begins_a_line: bool) {
        for number in 0..count {
            if !self.text.is_empty() {
                self.text.push(if begins_a_line && number == 0 { '\n' } else { ' ' });
            }
            self.text.push(CELL_BORDER);
        }
    }

    fn open(&mut self, element: ElementRef) {
        if is_table(element) {
            self.tables.push(Table::of(element));
        } else if is_row(element) && !self.table().only_arranges {
            self.table().begin_row();
            self.rows.push(0);
        } else if is_cell(element) && !self.table().only_arranges && !self.rows.is_empty() {
            let (skipped, columns) = self.table().place(element);
            let previous = self.rows.last_mut().map_or(0, |latest| std::mem::replace(latest, columns));
            self.borders(previous.max(1) + skipped, previous == 0);
            self.is_cell_empty = true;
        }
        match tag(element) {
            "br" => self.part(Gap::Break),
            // A button reads the same whether it is an `<input>` or a `<button>`.
            "input" if matches!(keyword(element, "type").as_str(), "submit" | "button" | "reset") => {
                self.line(element.attr("value").unwrap_or(""));
            }
            "input" | "img" | "area" => self.line(element.attr("alt").unwrap_or("")),
            "optgroup" => self.line(element.attr("label").unwrap_or("")),
            _ if let Some(label) = label_of_icon(element) => self.line(label),
            _ if !is_inline(element) => self.part(Gap::Block),
            _ if self.gap == Gap::Ended => self.part(Gap::Border),
            _ => {}
        }
    }

    fn close(&mut self, element: ElementRef) {
        if is_table(element) {
            self.tables.pop();
        } else if is_row(element) && !self.table().only_arranges {
            let columns = self.rows.pop().unwrap_or(0);
            self.borders(columns, false);
            self.is_cell_empty = false;
            self.part(Gap::Block);
        }
        if tag(element) != "br" {
            self.part(if is_inline(element) { Gap::Ended } else { Gap::Block });
        }
    }
}

pub(super) fn is_inline(element: ElementRef) -> bool {
    INLINE.contains(&tag(element)) && !has(element, BLOCK)
}

/// The `aria-label` of a picture or a control that has no text of its own.
fn label_of_icon<'h>(element: ElementRef<'h>) -> Option<&'h str> {
    let label = element.attr("aria-label")?;
    let may_be_icon =
        matches!(tag(element), "a" | "button" | "i" | "span" | "svg") || keyword(element, "role") == "img";
    let is_silent = || element.text().all(|text| squeeze(text).is_empty());
    (may_be_icon && is_silent()).then_some(label)
}

/// The text of a page, by whether a reader sees it.
pub(super) struct Texts {
    pub shown: String,
    pub hidden: String,
    pub templates: String,
}

impl Texts {
    pub fn of(root: ElementRef) -> Texts {
        let [shown, hidden, templates] = write(root, true).map(|writer| writer.text);
        Texts { shown, hidden, templates }
    }
}

/// What an element says, on one line. It is read as if it were shown.
pub(super) fn label(element: ElementRef) -> String {
    let [shown, ..] = write(element, false);
    squeeze(&shown.text.replace(LINE_BREAK, ""))
}

/// The shown, the hidden and the templates' text. Only a `whole_page` is hidden by its root, and has the
/// templates that are scripts.
fn write(root: ElementRef, whole_page: bool) -> [Writer; 3] {
    let mut writers = <[Writer; 3]>::default();
    let (mut open, mut unread) = (Vec::<Visibility>::new(), None);
    let (mut preformatted, mut spaces) = (0_usize, String::new());
    for edge in root.traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        let outer = open.last().copied().unwrap_or_default();
        match (edge, node.value(), ElementRef::wrap(node)) {
            (Edge::Close(_), ..) if unread == Some(node.id()) => unread = None,
            _ if unread.is_some() => {}
            (Edge::Open(_), Node::Text(text), _) if preformatted > 0 => {
                writer(&mut writers, outer).preformatted(text, &mut spaces);
            }
            (Edge::Open(_), Node::Text(text), _) => writer(&mut writers, outer).words(text),
            (Edge::Open(_), _, Some(element)) if UNREAD.contains(&tag(element)) => {
                unread = Some(node.id());
                if whole_page && let Some(text) = scripted_template(element) {
                    let templates = writer(&mut writers, Visibility::InTemplate);
                    text.lines().for_each(|line| templates.line(line));
                } else if matches!(tag(element), "textarea" | "iframe") {
                    writer(&mut writers, outer).part(Gap::Block);
                }
            }
            (Edge::Open(_), _, Some(element)) if preformatted > 0 && tag(element) == "br" => {
                open.push(outer);
                writer(&mut writers, outer).preformatted("\n", &mut spaces);
            }
            (Edge::Open(_), _, Some(element)) => {
                let visibility =
                    if whole_page || element != root { outer.max(Visibility::of(element)) } else { outer };
                open.push(visibility);
                preformatted += usize::from(tag(element) == "pre");
                writer(&mut writers, visibility).open(element);
                if visibility != outer {
                    writer(&mut writers, visibility).part(Gap::Block);
                }
            }
            (Edge::Close(_), _, Some(element)) => {
                open.pop();
                if tag(element) == "pre" {
                    preformatted -= 1;
                    spaces.clear();
                }
                writer(&mut writers, outer).close(element);
            }
            _ => {}
        }
    }
    writers
}

fn writer(writers: &mut [Writer; 3], visibility: Visibility) -> &mut Writer {
    let [shown, hidden, templates] = writers;
    match visibility {
        Visibility::Shown => shown,
        Visibility::Hidden => hidden,
        Visibility::InTemplate => templates,
    }
}

/// The text of a template that is written as a script, such as one of type `text/x-handlebars-template`.
fn scripted_template(script: ElementRef) -> Option<String> {
    let kind = keyword(script, "type");
    if tag(script) != "script"
        || !["template", "tmpl", "html", "handlebars"].iter().any(|word| kind.contains(word))
    {
        return None;
    }
    let html = parse_html(&script.text().collect::<String>()).ok()?;
    let [shown, ..] = write(html.root_element(), false);
    Some(shown.text)
}

fn kind_of_emphasis(element: ElementRef) -> Option<&'static str> {
    Some(match tag(element) {
        "b" | "strong" => "bold",
        "i" | "em" => "italic",
        "del" | "s" | "strike" => "struck out",
        "ins" | "u" => "underlined",
        "mark" => "marked",
        "sub" => "subscript",
        "sup" => "superscript",
        _ => return None,
    })
}

/// Each piece of shown text that stands out, after the way in which it does.
pub(super) fn emphasis(elements: &Elements) -> Vec<String> {
    let entry = |(element, visibility): (ElementRef, _)| {
        let kind = kind_of_emphasis(element)?;
        let is_bold_anyway = |outer| matches!(tag(outer), "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "th");
        let says_the_same =
            |outer| kind_of_emphasis(outer) == Some(kind) || (kind == "bold" && is_bold_anyway(outer));
        // An `<i>` with no text is an icon, and so is one with a class: its text names a glyph.
        let is_icon = tag(element) == "i" && (has(element, "class") || has(element, "aria-label"));
        if visibility != Visibility::Shown || is_icon || around(element).any(says_the_same) {
            return None;
        }
        let text = label(element);
        (!text.is_empty()).then(|| format!("{kind}: {text}"))
    };
    elements.all().filter_map(entry).collect()
}
