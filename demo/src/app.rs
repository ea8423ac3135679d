//! The state that all requests share.

use std::io;
use std::net::SocketAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::{SignedDuration, Timestamp};
use rusqlite::Connection;

use crate::bugs::{Defect, Oversight};
use crate::sessions::Sessions;
use crate::{Edition, Settings, database};

/// Keeps the shifted clock, and the dates computed from it, within four-digit years.
const LONGEST_OFFSET: SignedDuration = SignedDuration::from_hours(1000 * 365 * 24);

#[derive(Debug)]
pub(crate) struct App {
    pub edition: Edition,
    /// What the app's own absolute links start with.
    pub origin: String,
    pub smtp_port: Option<u16>,
    is_hasty: bool,
    clock_offset: SignedDuration,
    database: Mutex<Connection>,
    sessions: Mutex<Sessions>,
}

impl App {
    pub fn open(settings: &Settings, address: SocketAddr, is_hasty: bool) -> io::Result<Self> {
        if !(-LONGEST_OFFSET..=LONGEST_OFFSET).contains(&settings.clock_offset) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the clock offset is over 1000 years"));
        }
        std::fs::create_dir_all(&settings.data_dir)?;
        let path = settings.data_dir.join("app.db");
        let database = database::open(&path, settings.edition).map_err(io::Error::other)?;
        Ok(Self {
            edition: settings.edition,
            is_hasty,
            origin: format!("http://{address}"),
            smtp_port: settings.smtp_port,
            clock_offset: settings.clock_offset,
            database: Mutex::new(database),
            sessions: Mutex::new(Sessions::new(settings.edition)),
        })
    }

    /// The app's only source of time. Its zone is UTC.
    pub fn now(&self) -> Timestamp {
        Timestamp::now() + self.clock_offset
    }

    /// Whether this edition has the defect. The buggy one has them all; the argument labels the place.
    pub fn has(&self, _defect: Defect) -> bool {
        self.edition == Edition::Buggy
    }

    /// Whether the app has the oversight. The hasty one has them all; the argument labels the place.
    pub fn overlooks(&self, _oversight: Oversight) -> bool {
        self.is_hasty
    }

    /// The one connection. Queries take microseconds, so handlers run them in place.
    pub fn database(&self) -> MutexGuard<'_, Connection> {
        self.database.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn sessions(&self) -> MutexGuard<'_, Sessions> {
        self.sessions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
