//! The browser boundary.
//!
//! A [`Browser`] is one Chromium, and a [`Visitor`] is one identity's clean context in it. Playwright moves
//! the pointer and the keys. What a locator means is decided by the scripts under `page/`, so that steps,
//! snapshots, diagnoses and `look` all agree on it.

#![warn(missing_docs)]

mod action;
mod address;
mod artifact;
mod autopsy;
mod browser;
mod check;
mod credentials;
mod dialogs;
mod doctor;
mod failure;
mod installation;
mod link;
mod look;
mod question;
mod recorder;
mod tabs;
mod tap;
mod traffic;
mod translation;
mod visitor;
mod waiting;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use autopsy::Autopsy;
pub use browser::{Browser, Launch};
pub use credentials::Credentials;
pub use doctor::{Check, doctor};
pub use failure::{Failure, Unavailable};
pub use look::Usable;
pub use recorder::{Happening, Recorder, Subject, View};
pub use tap::{Overheard, Swallowed, Tap, Tapped};
pub use traffic::{SeenRequest, overridden_method};
pub use translation::translation_script;
pub use visitor::{Fill, Performed, StorageState, Visitor};

/// State that Playwright's event handlers write and a step reads.
#[derive(Debug, Default)]
struct EventState<T>(Arc<Mutex<T>>);

impl<T> EventState<T> {
    fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An event handler that applies `note` to the state.
    fn handler<E>(
        &self,
        note: fn(&mut T, E),
    ) -> impl Fn(E) -> std::future::Ready<playwright_rs::Result<()>> + use<T, E> {
        let state = self.clone();
        move |event| {
            note(&mut state.lock(), event);
            std::future::ready(Ok(()))
        }
    }
}

impl<T> Clone for EventState<T> {
    fn clone(&self) -> Self {
        EventState(self.0.clone())
    }
}
