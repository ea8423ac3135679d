//! The roles that a locator may name.

use crate::{Node, SuiteError, suggestion};

/// The roles of WAI-ARIA 1.2 that an element can have, and `iframe`, for which ARIA has none.
const ROLES: &str = "alert alertdialog application article banner blockquote button caption cell checkbox \
    code columnheader combobox complementary contentinfo definition deletion dialog directory document \
    emphasis feed figure form grid gridcell group heading iframe img insertion link list listbox listitem \
    log main mark marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation note \
    option paragraph progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox \
    separator slider spinbutton status strong subscript superscript switch tab table tablist tabpanel term \
    textbox time timer toolbar tooltip tree treegrid treeitem";

/// What people write when they think of the tag, and the role that it has.
const TAGS: [(&str, &str); 12] = [
    ("a", "link"),
    ("input", "textbox"),
    ("textarea", "textbox"),
    ("select", "combobox"),
    ("dropdown", "combobox"),
    ("image", "img"),
    ("tr", "row"),
    ("td", "cell"),
    ("li", "listitem"),
    ("nav", "navigation"),
    ("h1", "heading"),
    ("modal", "dialog"),
];

/// A misspelt role matches nothing, which would let `absent` pass for ever.
pub(super) fn parse_role(node: &Node) -> Result<&'static str, SuiteError> {
    let word = node.str()?;
    ROLES.split(' ').find(|role| *role == word).ok_or_else(|| {
        let help = match TAGS.iter().find(|(tag, _)| *tag == word) {
            Some((_, role)) => format!("did you mean `{role}`?"),
            None => suggestion(word, ROLES.split(' ')),
        };
        node.error(format!("`{word}` is not an ARIA role, so it could match nothing")).help(help)
    })
}
