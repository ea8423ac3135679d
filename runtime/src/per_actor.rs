//! A value for each identity in use.

use std::sync::Arc;

use yardstick_suite::Actor;

/// A map from actors to values, in the order of insertion. Two identities with one name are different actors.
#[derive(Debug)]
pub(crate) struct PerActor<T>(Vec<(Actor, T)>);

impl<T> Default for PerActor<T> {
    fn default() -> Self {
        PerActor(Vec::new())
    }
}

impl<T> PerActor<T> {
    fn position(&self, actor: &Actor) -> Option<usize> {
        self.0.iter().position(|(known, _)| Arc::ptr_eq(known, actor))
    }

    pub fn get(&self, actor: &Actor) -> Option<&T> {
        self.position(actor).map(|place| &self.0[place].1)
    }

    pub fn get_mut(&mut self, actor: &Actor) -> Option<&mut T> {
        self.position(actor).map(|place| &mut self.0[place].1)
    }

    pub fn get_or_default(&mut self, actor: &Actor) -> &mut T
    where
        T: Default,
    {
        let place = self.position(actor).unwrap_or_else(|| {
            self.0.push((actor.clone(), T::default()));
            self.0.len() - 1
        });
        &mut self.0[place].1
    }

    /// Makes `value` the value of `actor`, and the last in the order.
    pub fn insert(&mut self, actor: &Actor, value: T) {
        self.remove(actor);
        self.0.push((actor.clone(), value));
    }

    pub fn remove(&mut self, actor: &Actor) -> Option<T> {
        self.position(actor).map(|place| self.0.remove(place).1)
    }

    pub fn retain(&mut self, keeps: impl Fn(&Actor) -> bool) {
        self.0.retain(|(actor, _)| keeps(actor));
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.0.last_mut().map(|(_, value)| value)
    }

    /// Takes out every actor and its value.
    pub fn take(&mut self) -> Vec<(Actor, T)> {
        std::mem::take(&mut self.0)
    }
}
