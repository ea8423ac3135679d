//! What the first release of `yardstick-mutation` exports.

use std::fmt::Debug;

use yardstick_guards::{Accepted, Mutated, Proofs};
use yardstick_mutation::*;
use yardstick_runtime::{RunError, Target};
use yardstick_suite::{MutantKind, Selection, Suite, Test};

exported! {
    async fn mutate(&Suite, Target, &Proofs, Accepted, &MutateOptions, &mut dyn FnMut(Progress))
        -> Result<Mutated, RunError>;
}

exported! {
    struct MutateOptions {
        selection: Selection, kinds: Vec<MutantKind>, again: bool, reuse: bool, jobs: usize, headed: bool
    }
    impl MutateOptions: Clone, Debug, Send, Sync;
}

exported! {
    enum Progress { Planned(usize), Started(&Test) }
    impl Progress: Clone, Copy, Debug, Send, Sync;
}
