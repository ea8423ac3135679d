//! The operations that a GraphQL document calls.

use std::collections::BTreeSet;

use graphql_parser::query::{Definition, OperationDefinition, Selection, parse_query};

/// Each top-level field of `document`, as `query tasks` or `mutation addTask`. Empty if it is not GraphQL.
pub fn graphql_operations(document: &str) -> BTreeSet<String> {
    let definitions = parse_query::<&str>(document).map(|parsed| parsed.definitions).unwrap_or_default();
    let mut pending: Vec<_> = definitions
        .iter()
        .filter_map(|definition| match definition {
            Definition::Operation(OperationDefinition::SelectionSet(set)) => Some(("query", set)),
            Definition::Operation(OperationDefinition::Query(it)) => Some(("query", &it.selection_set)),
            Definition::Operation(OperationDefinition::Mutation(it)) => Some(("mutation", &it.selection_set)),
            Definition::Operation(OperationDefinition::Subscription(it)) => {
                Some(("subscription", &it.selection_set))
            }
            Definition::Fragment(_) => None,
        })
        .collect();
    let (mut found, mut spread) = (BTreeSet::new(), BTreeSet::new());
    while let Some((kind, set)) = pending.pop() {
        for selection in &set.items {
            match selection {
                Selection::Field(field) => drop(found.insert(format!("{kind} {}", field.name))),
                Selection::InlineFragment(inline) => pending.push((kind, &inline.selection_set)),
                Selection::FragmentSpread(it) if spread.insert((kind, it.fragment_name)) => {
                    pending.extend(definitions.iter().filter_map(|definition| match definition {
                        Definition::Fragment(known) if known.name == it.fragment_name => {
                            Some((kind, &known.selection_set))
                        }
                        _ => None,
                    }));
                }
                Selection::FragmentSpread(_) => {}
            }
        }
    }
    found
}

/// Whether `document` is GraphQL, and has exactly one operation.
pub fn is_one_graphql_operation(document: &str) -> bool {
    let definitions = parse_query::<&str>(document).map(|parsed| parsed.definitions).unwrap_or_default();
    definitions.iter().filter(|it| matches!(it, Definition::Operation(_))).count() == 1
}

#[cfg(test)]
mod tests {
    #[test]
    fn aliases_and_fragments_lead_to_the_top_level_fields() {
        let document =
            "query Q { mine: tasks(a: \"}\") { owner { id } } ...F } fragment F on Query { me ...F }";
        assert_eq!(Vec::from_iter(super::graphql_operations(document)), ["query me", "query tasks"]);
    }
}
