//! The XML parts inside an office document, and how they refer to each other.

use roxmltree::{Document, Node};

use super::limits::{Budget, Unread, damaged};
use crate::body::kind::Kind;
use crate::body::xml::nests_deeper_than;

/// How deep the elements of a part may nest.
const MAX_NESTING: usize = 200;

/// The unpacked files of a zip file.
pub(super) struct Package<'p> {
    pub files: &'p [(String, Vec<u8>)],
    pub budget: &'p Budget,
}

/// A reference from one part to another, or to a URL.
pub(super) struct Relation {
    pub id: String,
    /// The last word of its type, such as `styles`.
    pub role: String,
    /// A part's name from the package's root, or a URL.
    pub target: String,
}

/// An element's name without its prefix.
pub(super) fn tag<'n>(node: Node<'n, '_>) -> &'n str {
    node.tag_name().name()
}

/// The attribute with this name, in any namespace.
pub(super) fn attribute<'n>(node: Node<'n, '_>, name: &str) -> Option<&'n str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}

/// The elements below `node` that have this name.
pub(super) fn all_named<'n, 'x>(
    node: Node<'n, 'x>,
    name: &'static str,
) -> impl Iterator<Item = Node<'n, 'x>> {
    node.descendants().filter(move |node| tag(*node) == name)
}

/// The target of the relation that an attribute of `node` names.
pub(super) fn related<'r>(node: Node, relations: &'r [Relation]) -> Option<&'r str> {
    let mut ids =
        node.attributes().filter(|it| it.namespace().is_some_and(|uri| uri.ends_with("/relationships")));
    ids.find_map(|id| relations.iter().find(|relation| relation.id == id.value())).map(|found| &*found.target)
}

impl<'p> Package<'p> {
    pub fn file(&self, name: &str) -> Option<&'p [u8]> {
        self.files.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, bytes)| bytes.as_slice())
    }

    pub fn xml(&self, name: &str) -> Result<Document<'p>, Unread> {
        let text = str::from_utf8(self.file(name).ok_or(Unread::Damaged)?).map_err(damaged)?;
        self.budget.spend_on_parsing(text)?;
        if nests_deeper_than(text, MAX_NESTING) {
            return Err(Unread::TooDeep(MAX_NESTING));
        }
        Document::parse(text).map_err(damaged)
    }

    /// What the part `name` refers to. The package itself has the empty name.
    pub fn relations(&self, name: &str) -> Result<Vec<Relation>, Unread> {
        let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
        let list = format!("{folder}_rels/{file}.rels");
        if self.file(&list).is_none() {
            return Ok(Vec::new());
        }
        let relation = |node: Node| {
            let target = node.attribute("Target")?;
            let is_url = node.attribute("TargetMode") == Some("External");
            Some(Relation {
                id: node.attribute("Id")?.to_owned(),
                role: node.attribute("Type")?.rsplit('/').next()?.to_owned(),
                target: if is_url { target.to_owned() } else { resolved(folder, target) },
            })
        };
        Ok(all_named(self.xml(&list)?.root(), "Relationship").filter_map(relation).collect())
    }

    /// The kind of office document that this is, and the name of its main part.
    pub fn office_kind(&self) -> Result<Option<(Kind, String)>, Unread> {
        let open_document = |kind| Some((kind, "content.xml".to_owned()));
        match self.file("mimetype").and_then(|name| name.strip_prefix(b"application/vnd.oasis.opendocument."))
        {
            Some(b"spreadsheet") => return Ok(open_document(Kind::Ods)),
            Some(b"text") => return Ok(open_document(Kind::Odt)),
            Some(b"presentation") => return Ok(open_document(Kind::Odp)),
            _ => {}
        }
        let main = self.relations("")?.into_iter().find(|relation| relation.role == "officeDocument");
        Ok(main.and_then(|main| {
            let kind = match main.target.split('/').next()? {
                "xl" => Kind::Xlsx,
                "word" => Kind::Docx,
                "ppt" => Kind::Pptx,
                _ => return None,
            };
            Some((kind, main.target))
        }))
    }
}

fn resolved(folder: &str, target: &str) -> String {
    let start = if target.starts_with('/') { "" } else { folder };
    let mut segments = Vec::new();
    for segment in start.split('/').chain(target.split('/')) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    segments.join("/")
}
