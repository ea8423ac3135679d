//! One recogniser for each kind of volatile value. To add a kind, add a file and list it here.
//!
//! A recogniser offers the meanings that it has evidence for, and says how strong that is. A name may choose
//! among meanings or ask for an experiment. It never frees a value that an experiment left alone.

mod address;
mod checksums;
mod date_parts;
mod days;
mod durations;
mod id_names;
mod ids;
mod noise;
mod phrases;
mod random;
mod shapes;
mod times;
mod written;

pub(super) use self::noise::BY_THE_CALENDAR;
use super::candidate::Candidate;
use super::memory::Memory;
use super::stretch::Stretch;

type Recogniser = fn(&Stretch, &mut Memory) -> Vec<Candidate>;

pub(super) const ALL: [Recogniser; 11] = [
    address::recognise,
    checksums::recognise,
    times::recognise,
    phrases::recognise,
    date_parts::recognise,
    durations::recognise,
    ids::recognise,
    random::recognise_known,
    random::recognise_piece,
    random::recognise,
    noise::recognise,
];
