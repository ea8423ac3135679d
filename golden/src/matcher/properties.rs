//! Matching rows in any order agrees with trying every pairing.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::testing::{in_scene, judge, pattern};
use crate::{Learned, Matcher};

const CASES: u64 = 1500;

/// Each frozen cell, with values that it may take. They are few, so that rows are often alike.
const CELLS: [(&str, &[u8]); 10] = [
    ("1", &[1]),
    ("7", &[7]),
    ("${a#1; seen to vary}", &[1, 2, 7]),
    ("${a#2; seen to vary}", &[1, 2, 7]),
    ("${a#3; seen to vary}", &[1, 2, 8]),
    ("${b#1; seen to vary}", &[1, 2]),
    ("${user:ann; bound}", &[7]),
    ("${user:ann | 1; guessed}", &[1, 7]),
    ("${user:bob | 2; guessed}", &[2, 8]),
    ("${any integer; seen to vary}", &[1, 2, 7, 8]),
];

/// Up to four items of one or two cells, and shuffled rows that fit them cell by cell, or nearly.
fn case(random: &mut Rng, spare_rows: usize) -> (Vec<Value>, Vec<Value>) {
    let keys = &["x", "y"][..random.usize(1..=2)];
    let (mut items, mut rows) = (Vec::new(), Vec::new());
    for _ in 0..random.usize(1..=4) + spare_rows {
        let (mut item, mut row) = (json!({}), json!({}));
        for key in keys {
            let (frozen, values) = CELLS[random.usize(..CELLS.len())];
            let values = if random.u8(..12) == 0 { &[1, 2, 7, 8] } else { values };
            (item[key], row[key]) = (frozen.into(), values[random.usize(..values.len())].to_string().into());
        }
        items.push(item);
        rows.push(row);
    }
    items.truncate(items.len() - spare_rows);
    random.shuffle(&mut rows);
    (items, rows)
}

/// Whether `test` holds of some choice of `count` more of `rows`, in some order, after those that are `chosen`.
fn any_pairing(count: usize, rows: &[Value], chosen: &[Value], test: &impl Fn(&Value) -> bool) -> bool {
    if count == 0 {
        return test(&chosen.into());
    }
    (0..rows.len()).any(|row| {
        let others = [&rows[..row], &rows[row + 1..]].concat();
        any_pairing(count - 1, &others, &[chosen, &rows[row..=row]].concat(), test)
    })
}

/// Asserts that `passes` says of unordered rows what it says of their best pairing.
fn agrees_with_brute_force(passes: impl Fn(&Value, &Value) -> bool) {
    let mut passed = 0;
    for seed in 0..CASES {
        let (order, spare_rows) = [("${unordered}", 0), ("${among others}", 1)][seed as usize % 2];
        let (items, rows) = case(&mut Rng::with_seed(seed), spare_rows);
        let in_order = json!(items);
        let expected = any_pairing(items.len(), &rows, &[], &|paired| passes(&in_order, paired));
        let (frozen, seen) = (json!({ order: items }), json!(rows));
        assert_eq!(passes(&frozen, &seen), expected, "seed {seed}: {seen} against {frozen}");
        passed += u64::from(expected);
    }
    assert!((CASES / 5..CASES * 19 / 20).contains(&passed), "{passed} cases pass, which tests too little");
}

#[test]
fn unordered_rows_fit_just_if_some_pairing_does() {
    agrees_with_brute_force(|frozen, seen| {
        in_scene(|scene| Matcher::fits(&pattern(frozen), seen, scene, &mut Learned::default()))
    });
}

#[test]
fn unordered_rows_have_no_difference_just_if_some_pairing_has_none() {
    agrees_with_brute_force(|frozen, seen| judge(frozen, seen).differences.is_empty());
}

#[test]
fn a_later_field_may_name_either_of_two_like_rows_but_no_other() {
    let frozen = |basis: &str| {
        let id = |number| format!("${{task#{number}{basis}}}");
        json!({"all": {"${unordered}": [id(1), id(2)]}, "latest": id(2)})
    };
    let passes = |basis, latest| {
        judge(&frozen(basis), &json!({"all": ["5", "6"], "latest": latest})).differences.is_empty()
    };
    assert_eq!(["5", "6", "7"].map(|latest| passes("; coloured", latest)), [true, true, false]);
    assert_eq!(["5", "6", "7"].map(|latest| passes("", latest)), [false, true, false]);
}
