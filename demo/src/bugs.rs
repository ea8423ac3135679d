//! What is wrong with the buggy rewrite, and with the hasty one.

/// A bug of the buggy rewrite, as told to the user.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bug {
    /// What the rewrite gets wrong.
    pub what: &'static str,
    /// The id of the one test that shows it.
    pub caught_by: &'static str,
    /// Whether that test is a browser flow.
    pub needs_browser: bool,
}

/// Every bug of the buggy rewrite. Each makes one test differ, and no other test differs.
pub const BUGS: &[Bug] = &[
    Bug {
        what: "a task that is handed over stays with its old owner",
        caught_by: "probes/tasks: hand a task over",
        needs_browser: false,
    },
    Bug {
        what: "the closing time is in milliseconds, not seconds",
        caught_by: "probes/tasks: close a task",
        needs_browser: false,
    },
    Bug {
        what: "a snooze expires after 2 hours, not 1",
        caught_by: "probes/tasks: snooze a task for an hour",
        needs_browser: false,
    },
    Bug {
        what: "a rename writes no audit row",
        caught_by: "probes/tasks: a rename is audited",
        needs_browser: false,
    },
    Bug {
        what: "any member may edit another member's task",
        caught_by: "probes/access: only the owner edits a task",
        needs_browser: false,
    },
    Bug {
        what: "a share link's random key has 16 digits, not 32",
        caught_by: "probes/access: a share link needs no login",
        needs_browser: false,
    },
    Bug {
        what: "the CSV export links to the old host",
        caught_by: "probes/board: export the board as CSV",
        needs_browser: false,
    },
    Bug {
        what: "a reminder is mailed to whoever asked for it, not to the task's owner",
        caught_by: "probes/mail: remind the owner of a task",
        needs_browser: false,
    },
    Bug {
        what: "an invitation is never mailed",
        caught_by: "probes/mail: invite a user",
        needs_browser: false,
    },
    Bug {
        what: "a summary is mailed twice",
        caught_by: "probes/mail: ask for a summary",
        needs_browser: false,
    },
    Bug {
        what: "the new-task form writes no audit row, though the API does",
        caught_by: "flows/board: add a task with the form",
        needs_browser: true,
    },
    Bug {
        what: "the workload table has open tasks in the column of closed ones",
        caught_by: "probes/board: see who has how much to do",
        needs_browser: false,
    },
    Bug {
        what: "the session cookie has lost HttpOnly",
        caught_by: "probes/access: sign in with the form",
        needs_browser: false,
    },
    Bug {
        what: "the zip archive leaves out the last task",
        caught_by: "probes/board: download the board as an archive",
        needs_browser: false,
    },
];

/// The cause of each of [`BUGS`], in the same order. Search for a name to see where it is planted.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Defect {
    WrongOwner,
    Milliseconds,
    LongSnooze,
    UnauditedRename,
    UncheckedEdit,
    ShortKey,
    OldHost,
    MisdirectedMail,
    ForgottenMail,
    DoubledMail,
    UnauditedForm,
    WrongColumn,
    ReadableCookie,
    ShortArchive,
}

/// The bugs of the hasty rewrite, which passes every written test. Each comes with words from the name of an amplified
/// step that shows it.
pub const OVERSIGHTS: &[(&str, &str)] = &[
    ("any member may delete another member's task", "who: DELETE /api/tasks/{} as bob"),
    ("a task's priority is not checked", "values: POST /api/tasks with priority"),
    ("a task's page does not escape its title", "text: GET /tasks/{}"),
];

/// The cause of each of [`OVERSIGHTS`], in the same order.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Oversight {
    AnyoneDeletes,
    AnyPriority,
    RawTitle,
}
