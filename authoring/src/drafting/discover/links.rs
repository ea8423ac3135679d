//! Which links a crawler may follow, and which page each of them is.

use std::collections::HashSet;

use serde_json::Value;
use yardstick_golden::value::each_scalar;
use yardstick_inventory::{VARIABLE, generalised};
use yardstick_suite::Suite;
use yardstick_vocabulary::{Concept, Vocabulary, words};

/// Whether a link looks as if it only shows something. A long label is content, such as a task's title.
pub(crate) fn is_safe(vocabulary: &Vocabulary, target: &str, label: &str) -> bool {
    let query = target.split_once('?').map_or("", |(_, query)| query);
    let has_token =
        query.split('&').filter_map(|pair| pair.split('=').next()).any(|name| vocabulary.is_link_token(name));
    let has_unsafe_label = words(label).len() <= 3 && vocabulary.is_unsafe_link(label);
    !(vocabulary.is_unsafe_link(target) || has_unsafe_label || has_token)
}

/// Whether `pair`, such as `tab=members`, may choose a page, and does not only sort it or authorise something.
pub(crate) fn may_choose(vocabulary: &Vocabulary, pair: &str) -> bool {
    let name = pair.split('=').next().unwrap_or(pair);
    !vocabulary.is_sort(name) && !vocabulary.is_link_token(name) && !vocabulary.is_id(name)
}

/// The lengths of the app's CSRF tokens, by which one is recognised in a path, where it has no name.
#[derive(Default)]
pub(super) struct CsrfTokens {
    lengths: HashSet<usize>,
}

impl CsrfTokens {
    /// Takes note of the tokens in the links and forms of `page`.
    pub fn learn(&mut self, vocabulary: &Vocabulary, page: &Value) {
        let mut note = |name: &str, value: &str| {
            if value.len() >= 16 && vocabulary.is_csrf(name) {
                self.lengths.insert(value.len());
            }
        };
        each_scalar(page, "", &mut |key, leaf| {
            let text = leaf.as_str().unwrap_or("");
            note(key, text);
            text.split(['?', '&'])
                .filter_map(|pair| pair.split_once('='))
                .for_each(|(name, value)| note(name, value));
        });
    }

    pub fn is_in_path(&self, target: &str) -> bool {
        let is_token =
            |part: &str| self.lengths.contains(&part.len()) && part.contains(|c: char| c.is_ascii_digit());
        target.split('?').next().unwrap_or("").split('/').any(is_token)
    }
}

/// Names pages, so that those which differ only in their data are one journey.
pub(super) struct PageNames {
    /// What the seed sent as names, such as a user's or a project's.
    seeded: HashSet<String>,
}

impl PageNames {
    pub fn new(suite: &Suite, vocabulary: &Vocabulary, unique: Option<&str>) -> Self {
        let sent =
            suite.seed.steps.iter().filter(|step| !step.is_read()).flat_map(|step| step.named_values());
        let is_name = |key: &str| vocabulary.words_of(Concept::Label).any(|word| key.contains(word));
        let names = sent.filter(|(key, _)| is_name(&key.to_lowercase()));
        let filled =
            names.map(|(_, text)| text.source.replace("${unique}", unique.unwrap_or("")).to_lowercase());
        // An app may have pages of its own under these.
        PageNames { seeded: filled.filter(|name| !["admin", "user"].contains(&name.as_str())).collect() }
    }

    pub fn of(&self, target: &str) -> String {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let named =
            |segment| if self.seeded.contains(&str::to_lowercase(segment)) { "{name}" } else { segment };
        let path: Vec<_> = path.split('/').map(named).collect();
        generalised(&format!("{}?{query}", path.join("/")), &|_| false).replace(VARIABLE, "{id}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_in_a_path_is_known_by_its_like_in_a_query() {
        let mut tokens = CsrfTokens::default();
        tokens.learn(
            Vocabulary::english(),
            &serde_json::json!({"links": [{"url": "/out?csrf_token=0123456789abcdef01"}]}),
        );
        assert!(tokens.is_in_path("/task/7/start/fedcba9876543210fe"));
        assert!(!tokens.is_in_path("/public/board/fedcba9876543210fedcba"));
    }

    #[test]
    fn links_that_sign_out_or_change_data_are_not_safe() {
        for target in ["/users/sign_out", "/?action=removeTask", "/t/1/close", "/up?csrf_token=1", "/LogOut"]
        {
            assert!(!is_safe(Vocabulary::english(), target, ""), "{target}");
        }
        assert!(!is_safe(Vocabulary::english(), "/session/end", "Log out"));
        assert!(is_safe(Vocabulary::english(), "/issues?state=closed", "Remove the old footer soon"));
    }
}
