//! The old names of items that were renamed.

impl crate::MutationOutcome<'_> {
    /// The report for the terminal, with no count of excused mutants.
    #[deprecated(note = "use `MutationOutcome::to_terminal`")]
    pub fn terminal(&self, names_all: bool) -> String {
        self.to_terminal(&Default::default(), names_all)
    }

    /// The JSON report, with no count of excused mutants.
    #[deprecated(note = "use `MutationOutcome::to_json`")]
    pub fn json(&self) -> String {
        self.to_json(&Default::default())
    }
}
