//! Times as meanings: anchored to the part of the run that made them, by the target's clock.

mod age;
mod calendar;
mod format;
mod language;
mod local_dates;
mod meaning;
mod offset;
mod scan;
mod spelling;
mod tie;
mod timeline;
mod words;
mod zone;

pub use age::{Age, Phrase};
pub use calendar::Calendar;
pub use format::{Format, Stamp};
pub use local_dates::{name_formats, scan_any_language};
pub use meaning::{Period, Shift, Time};
pub use offset::Offset;
pub use scan::{Found, instant_of, scan};
pub use tie::Tie;
pub use timeline::{Anchor, Timeline, Window};
pub use zone::Zone;
