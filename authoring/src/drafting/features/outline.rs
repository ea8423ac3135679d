//! A feature list in Markdown. Its features are the first of these that it has: numbered headings, the
//! rows of tables, top-level bullets, or its deepest headings. The heading above them is their domain.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use yardstick_inventory::Item;
use yardstick_suite::{Location, SuiteError};

use super::columns::{Columns, line};

/// An id such as `F-001` or `tasks.create:` before a title.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\[?([A-Z]+(?:[-_][A-Z]+)*[-_]\d+(?:\.\d+)*|[a-z][\w-]*(?:\.[\w-]+)+:)[\s\]:.–—-]+(.+)$")
        .expect("a fixed pattern")
});

#[derive(Debug, PartialEq)]
enum BlockKind {
    Heading(usize),
    Paragraph,
    Bullet,
    Header,
    Row,
}

struct Block {
    kind: BlockKind,
    /// A row's cells, or else one text.
    cells: Vec<String>,
    /// The heading that it is under.
    domain: String,
    at: Location,
}

impl Block {
    fn item(&self) -> Item {
        let text = self.cells[0].trim();
        let (id, title) = NUMBERED.captures(text).map_or(("", text), |found| {
            let (_, [id, title]) = found.extract();
            (id.trim_end_matches(':'), title)
        });
        Item { at: self.at.clone(), ..Item::new(id, &self.domain, title) }
    }
}

fn blocks(file: &str, text: &str) -> Vec<Block> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let breaks: Vec<_> = text.match_indices('\n').map(|(place, _)| place).collect();
    let (mut blocks, mut depth, mut is_open) = (Vec::<Block>::new(), 0, false);
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        let kind = match &event {
            Event::Start(Tag::Heading { level, .. }) => Some(BlockKind::Heading(*level as usize)),
            Event::Start(Tag::Paragraph) if depth == 0 => Some(BlockKind::Paragraph),
            Event::Start(Tag::Item) if depth == 1 => Some(BlockKind::Bullet),
            Event::Start(Tag::TableHead) => Some(BlockKind::Header),
            Event::Start(Tag::TableRow) => Some(BlockKind::Row),
            _ => None,
        };
        if let Some(kind) = kind {
            let level = if let BlockKind::Heading(level) = kind { level } else { usize::MAX };
            let above =
                blocks.iter().rfind(|it| matches!(it.kind, BlockKind::Heading(above) if above < level));
            let domain = above.map(|heading| heading.cells[0].clone()).unwrap_or_default();
            let at = line(file, breaks.partition_point(|place| *place < span.start) + 1);
            blocks.push(Block { kind, cells: vec![String::new()], domain, at });
            is_open = true;
        }
        let cells = if is_open { blocks.last_mut().map(|block| &mut block.cells) } else { None };
        match (event, cells) {
            (Event::Start(Tag::List(_)), _) => (depth, is_open) = (depth + 1, false),
            (Event::End(TagEnd::List(_)), _) => depth -= 1,
            (Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::Table), _)
            | (Event::Start(Tag::CodeBlock(_)), _) => is_open = false,
            (Event::End(TagEnd::TableCell), Some(cells)) => cells.push(String::new()),
            (Event::Text(piece) | Event::Code(piece), Some(cells)) => {
                cells.last_mut().into_iter().for_each(|it| *it += &piece)
            }
            (Event::SoftBreak | Event::HardBreak, Some(cells)) => {
                cells.last_mut().into_iter().for_each(|it| it.push(' '))
            }
            _ => {}
        }
    }
    blocks
}

/// The headings that `is_feature` picks and that no such heading is above, each with its first paragraph.
fn headed(blocks: &[Block], is_feature: impl Fn(&Block) -> bool) -> Vec<Item> {
    let levels = blocks.iter().filter(|block| is_feature(block)).filter_map(|block| match block.kind {
        BlockKind::Heading(level) => Some(level),
        _ => None,
    });
    let top = BlockKind::Heading(levels.min().unwrap_or(0));
    let described = |(place, block): (usize, &Block)| {
        let prose = blocks.get(place + 1).filter(|next| next.kind == BlockKind::Paragraph);
        Item { description: prose.map(|it| it.cells[0].clone()).unwrap_or_default(), ..block.item() }
    };
    blocks
        .iter()
        .enumerate()
        .filter(|(_, block)| block.kind == top && is_feature(block))
        .map(described)
        .collect()
}

/// The features under headings such as `## F-001 Title`.
pub(super) fn numbered(file: &str, text: &str) -> Vec<Item> {
    headed(&blocks(file, text), |block| NUMBERED.is_match(block.cells[0].trim()))
}

pub(super) fn read(file: &str, text: &str, warnings: &mut Vec<String>) -> Result<Vec<Item>, SuiteError> {
    let mut items = numbered(file, text);
    if !items.is_empty() {
        return Ok(items);
    }
    let (blocks, mut columns) = (blocks(file, text), None);
    for block in &blocks {
        match (&block.kind, columns) {
            (BlockKind::Header, _) => columns = Columns::of(&block.cells),
            (BlockKind::Row, Some(columns)) => {
                items.extend(columns.item(&block.cells, &block.domain, block.at.clone())?)
            }
            _ => {}
        }
    }
    let mut bullets = blocks.iter().filter(|block| block.kind == BlockKind::Bullet).map(Block::item);
    if items.is_empty() {
        items.extend(bullets.filter(|item| !item.title.is_empty()));
    } else if let Some(bullet) = bullets.next() {
        warnings.push(format!("{}: the features were read from tables, so bullets were skipped", bullet.at));
    }
    let deepest =
        (2..=6).rev().map(BlockKind::Heading).find(|level| blocks.iter().any(|block| block.kind == *level));
    Ok(if items.is_empty() { headed(&blocks, |block| Some(&block.kind) == deepest.as_ref()) } else { items })
}
