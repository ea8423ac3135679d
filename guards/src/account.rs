//! What a golden's leaves were frozen as.

use std::ops::AddAssign;

use yardstick_golden::{Class, Golden, Hole, Path, Pattern, Reading, Shape, Template};

/// A count of leaves. Text with several holes counts once, as the least certain of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Account {
    pub literal: usize,
    /// Ids, and the target's own address.
    pub symbol: usize,
    pub time: usize,
    pub random: usize,
    /// Values that change for no reason that was found; only their type is checked.
    pub noise: usize,
    pub ambiguous: usize,
    /// How many of the ambiguous leaves may be ids.
    pub ambiguous_ids: usize,
    pub ruled: usize,
}

impl Account {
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
        *if ambiguous().next().is_some() {
            &mut self.ambiguous
        } else if has(Reading::is_noise) {
            &mut self.noise
        } else if has(|reading| {
            matches!(reading, Reading::Any(_))
                || matches!(reading, Reading::Symbol { shape: Some(shape), .. } if *shape != Shape::Integer)
        }) {
            &mut self.random
        } else if has(|reading| reading.class() == Class::Time) {
            &mut self.time
        } else if holes.is_empty() {
            &mut self.literal
        } else {
            &mut self.symbol
        } += 1;
    }

    pub fn total(&self) -> usize {
        self.literal + self.symbol + self.time + self.random + self.noise + self.ambiguous + self.ruled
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
