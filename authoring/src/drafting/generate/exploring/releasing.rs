//! Ending what keeps a test's things from being removed, as a loan keeps its book.

use std::collections::BTreeSet;

use super::draft::Draft;
use crate::drafting::trying::call::Call;

fn writes(call: &Call) -> bool {
    call.method() != Some("get")
}

/// The steps by which `other` goes on after the write that it shares with `draft`, from the page that offers them.
fn sequel<'d>(draft: &Draft, other: &'d Draft) -> Option<&'d [Call]> {
    let shared = draft.calls.iter().zip(&other.calls).take_while(|(a, b)| a.bare() == b.bare()).count();
    let (page, earlier) = other.calls[..shared].split_last()?;
    let last = other.calls.iter().rposition(writes)?;
    (earlier.iter().any(writes) && !writes(page) && last >= shared).then(|| &other.calls[shared - 1..=last])
}

/// Begins the clean-up of the `drafts` whose indices are `stuck` with the last steps of one that starts alike and is not.
pub(super) fn release(drafts: &mut [Draft], stuck: &BTreeSet<usize>) {
    for index in stuck {
        let mut free =
            drafts.iter().enumerate().filter(|(at, it)| !stuck.contains(at) && it.removes.is_none());
        let steps = free.find_map(|(_, other)| sequel(&drafts[*index], other)).unwrap_or_default().to_vec();
        drafts[*index].undoing.extend(steps);
    }
}
