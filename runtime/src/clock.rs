//! The target's clock, estimated from its `Date` headers.

use jiff::Timestamp;
use yardstick_golden::time::Window;

/// This machine's time, in milliseconds since 1970.
pub(crate) fn local_now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// The bounds on how far the target's clock is ahead of this machine's, in milliseconds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    skew: Option<(i64, i64)>,
}

impl Clock {
    pub fn is_known(&self) -> bool {
        self.skew.is_some()
    }

    /// Whether the two clocks surely disagree.
    pub fn is_apart(&self) -> bool {
        self.skew.is_some_and(|(low, high)| low > 0 || high < -50)
    }

    /// Takes in a `Date` header that came during `exchange`, by this machine's clock.
    pub fn observe(&mut self, date: &str, exchange: Window) {
        let Ok(date) = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date) else { return };
        let (least, most) =
            (date.as_millisecond() - exchange.end, date.as_millisecond() + 1000 - exchange.start);
        self.skew = Some(match self.skew {
            // A cached header is old, never early, so the lower bound is the one to trust.
            Some((low, high)) if most < low || least > high => (low.max(least), low.max(least) + 1000),
            Some((low, high)) => (low.max(least), high.min(most)),
            None => (least, most),
        });
    }

    /// The stretch of the target's time that `local` may have been. Clocks that may agree are taken to.
    pub fn window(&self, local: Window) -> Window {
        match self.skew {
            Some((low, high)) if self.is_apart() => {
                Window { start: local.start + low, end: local.end + high }
            }
            _ => local,
        }
    }

    /// The best guess at the target's time.
    pub fn now(&self) -> i64 {
        let now = local_now();
        let window = self.window(Window { start: now, end: now });
        window.start.midpoint(window.end)
    }
}
