//! What a golden's leaves were frozen as.

use std::ops::AddAssign;

use yardstick_golden::{Class, Golden, Hole, Path, Pattern, Reading, Shape, Template};

/// A count of leaves. Text with several holes counts once, as the least certain of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Account {
    /// Values that must be the same in every run.
    pub literal: usize,
    /// Ids, and the target's own address.
    pub symbol: usize,
    /// Times that follow the clock.
    pub time: usize,
    /// Random values, of which only the shape is checked.
    pub random: usize,
    /// Values that change for no reason that was found; only their type is checked.
    pub noise: usize,
    /// Values with several readings, any of which may match.
    pub ambiguous: usize,
    /// How many of the ambiguous leaves may be ids.
    pub ambiguous_ids: usize,
    /// Values that a rule frees.
    pub ruled: usize,
}

impl Account {
    /// Counts the leaves of `golden`.
    pub fn of(golden: &Golden) -> Account {
        let mut account = Account::default();
        for step in &golden.steps {
            step.pattern.walk(&mut Path::default(), &mut |_, pattern| match pattern {
                Pattern::Scalar(_) => account.literal += 1,
                Pattern::Number(hole) => account.add(vec![hole]),
                Pattern::Typed(_) | Pattern::Ignored => account.ruled += 1,
                Pattern::Map { entries, .. } => {
                    entries
                        .iter()
                        .filter(|(key, _)| key.as_literal().is_none())
                        .for_each(|(key, _)| account.add(key.holes().collect()));
                }
                _ => pattern
                    .own_templates()
                    .into_iter()
                    .map(Template::holes)
                    .for_each(|holes| account.add(holes.collect())),
            });
        }
        account
    }

    fn add(&mut self, holes: Vec<&Hole>) {
        let ambiguous = || holes.iter().filter(|hole| hole.definite().is_none());
        let has = |test: fn(&Reading) -> bool| holes.iter().flat_map(|hole| &hole.readings).any(test);
        self.ambiguous_ids += usize::from(
            ambiguous().flat_map(|hole| &hole.readings).any(|reading| reading.as_symbol().is_some()),
        );
        if ambiguous().next().is_some() {
            self.ambiguous += 1;
        } else if has(Reading::is_noise) {
            self.noise += 1;
        } else if has(is_random) {
            self.random += 1;
        } else if has(|reading| reading.class() == Class::Time) {
            self.time += 1;
        } else if holes.is_empty() {
            self.literal += 1;
        } else {
            self.symbol += 1;
        }
    }

    /// The number of all leaves.
    pub fn total(&self) -> usize {
        self.literal + self.symbol + self.time + self.random + self.noise + self.ambiguous + self.ruled
    }
}

fn is_random(reading: &Reading) -> bool {
    match reading {
        Reading::Any(_) => true,
        Reading::Symbol { shape: Some(shape), .. } => *shape != Shape::Integer,
        _ => false,
    }
}

impl AddAssign for Account {
    fn add_assign(&mut self, other: Account) {
        self.literal += other.literal;
        self.symbol += other.symbol;
        self.time += other.time;
        self.random += other.random;
        self.noise += other.noise;
        self.ambiguous += other.ambiguous;
        self.ambiguous_ids += other.ambiguous_ids;
        self.ruled += other.ruled;
    }
}
