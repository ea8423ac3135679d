//! The ways by which a message leaves the app, which are all waited for and counted alike.

use std::time::Instant;

use yardstick_probes::Message;
use yardstick_suite::{Channel, Step};
use yardstick_wires::queues;

use super::Sinks;
use super::queues::unwrapped;

/// A sink, or a queue by its name in the suite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Route {
    Sink(Channel),
    Queue(String),
}

/// A message that has come.
#[derive(Debug)]
pub(super) enum Arrival {
    Sent(Message),
    /// With its queue's name in the suite.
    Published(String, queues::Message),
}

impl Route {
    /// The one that `step` takes messages from.
    pub fn of(step: &Step) -> Option<Route> {
        let sink = step.received().map(|received| Route::Sink(received.channel));
        sink.or_else(|| step.queued().map(|read| Route::Queue(read.queue.clone())))
    }

    /// Whether `heading` is that of a message which came this way.
    pub fn has_heading(&self, heading: &str) -> bool {
        match self {
            Route::Sink(channel) => heading.starts_with(channel.name()),
            Route::Queue(name) => heading.starts_with(&format!("queue {name}:")),
        }
    }

    /// What one of its messages is called.
    pub fn noun(&self) -> &'static str {
        match self {
            Route::Sink(Channel::Mail) => "mail",
            Route::Sink(Channel::Http) => "request",
            Route::Queue(_) => "message",
        }
    }
}

impl Sinks {
    pub(super) fn routes(&self) -> Vec<Route> {
        let queues = self.queues.watched().map(|name| Route::Queue(name.to_owned()));
        Channel::ALL.into_iter().map(Route::Sink).chain(queues).collect()
    }

    /// How many messages wait on `route`.
    pub(super) fn count(&self, route: &Route) -> usize {
        match route {
            Route::Sink(channel) => self.get(*channel).map_or(0, |sink| sink.count()),
            Route::Queue(name) => self.queues.watch(name).map_or(0, |watch| watch.count()),
        }
    }

    /// When the app last used `route`.
    pub(super) fn stirred(&self, route: &Route) -> Option<Instant> {
        match route {
            Route::Sink(channel) => self.get(*channel)?.stirred(),
            Route::Queue(name) => self.queues.watch(name)?.stirred(),
        }
    }

    /// The messages that wait on `route`, in order of arrival.
    pub(super) fn take(&self, route: &Route) -> Vec<Arrival> {
        match route {
            Route::Sink(channel) => {
                self.get(*channel).into_iter().flat_map(|sink| sink.take()).map(Arrival::Sent).collect()
            }
            Route::Queue(name) => {
                let all = self.queues.watch(name).into_iter().flat_map(|watch| watch.take());
                all.map(|message| Arrival::Published(name.clone(), unwrapped(message))).collect()
            }
        }
    }
}
