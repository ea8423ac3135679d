//! The target's own address, and the ports of the sinks.

use yardstick_golden::{Basis, Form, Origin, OriginPart, Reading, Symbol};
use yardstick_vocabulary::words;

use crate::infer::candidate::{Candidate, Strength, Support};
use crate::infer::memory::Memory;
use crate::infer::stretch::Stretch;
use crate::infer::tokens::{Look, ORIGIN_PARTS};

const fn given(why: &'static str) -> Support {
    Support::new(Strength::Certain, Basis::Sent, why)
}

pub(super) fn recognise(stretch: &Stretch, _: &mut Memory) -> Vec<Candidate> {
    match stretch.look {
        Look::Origin(index) => {
            let (part, form) = ORIGIN_PARTS[*index];
            // On loopback the server's address is the client's too.
            let or_literal = part == OriginPart::Hostname && Origin::is_loopback(stretch.text());
            Support { or_literal, ..given("it is the target's own address") }
                .of([Reading::Origin(part, form)])
        }
        Look::Localhost => given("the app calls itself this, whatever its address")
            .of([Reading::Origin(OriginPart::BaseOrLocalhost, Form::Plain)]),
        Look::Number if stretch.text().len() >= 2 => port(stretch),
        _ => vec![],
    }
}

fn port(stretch: &Stretch) -> Vec<Candidate> {
    let (passes, mail) = (|| stretch.values.passes.iter(), Symbol::new("sink:smtp_port"));
    let found = if passes().all(|(sample, text)| sample.origin.get(OriginPart::Port) == *text) {
        given("it is the target's port").of([Reading::Origin(OriginPart::Port, Form::Plain)])
    } else if passes().all(|(sample, text)| sample.value(&mail).as_deref() == Some(text)) {
        given("it is the port of the sink for mail").of([Reading::symbol(mail)])
    } else {
        return vec![];
    };
    let is_named = words(stretch.place.key).iter().any(|word| word == "port");
    if is_named || !stretch.values.is_constant() { found } else { vec![] }
}
