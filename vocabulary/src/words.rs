//! Splitting a name into words.

/// The words of a name in lower case, whether it is in camelCase, snake_case or kebab-case.
///
/// A word ends at anything that is no letter or digit, and where a capital follows a small letter.
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut follows_small_letter = false;
    for character in name.chars() {
        if !character.is_alphanumeric() || (character.is_uppercase() && follows_small_letter) {
            words.push(std::mem::take(&mut word));
        }
        if character.is_alphanumeric() {
            word.extend(character.to_lowercase());
        }
        follows_small_letter = character.is_lowercase();
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

/// The singular of a word in lower case, by the regular English endings.
pub fn singular(word: &str) -> String {
    let Some(stem) = word.strip_suffix('s') else { return word.to_owned() };
    if let Some(root) = stem.strip_suffix("ie") {
        format!("{root}y")
    } else if ["che", "sse", "xe", "she", "tuse"].iter().any(|ending| stem.ends_with(ending)) {
        stem[..stem.len() - 1].to_owned()
    } else if stem.len() > 1 && !stem.ends_with(['s', 'u']) {
        stem.to_owned()
    } else {
        word.to_owned()
    }
}

/// Whether the last word of a name is a plural.
pub fn is_plural(name: &str) -> bool {
    words(name).last().is_some_and(|word| singular(word) != *word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_splits_alike_in_every_style_and_script() {
        for name in ["parentTaskId", "parent_task_id", "Parent-Task-ID", "/parent/task.id"] {
            assert_eq!(words(name), ["parent", "task", "id"]);
        }
        assert_eq!(words("geändertÜber"), ["geändert", "über"]);
        assert_eq!(words("датаСоздания"), ["дата", "создания"]);
        assert!(words("--").is_empty());
    }

    #[test]
    fn a_plural_loses_its_regular_ending() {
        let plurals = ["tasks", "categories", "branches", "statuses", "status", "access", "s"];
        assert_eq!(plurals.map(singular), ["task", "category", "branch", "status", "status", "access", "s"]);
    }
}
