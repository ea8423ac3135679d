//! Answering `alert`, `confirm` and `prompt`.

use playwright_rs::Result;
use playwright_rs::protocol::{BrowserContext, Dialog};

use crate::EventState;

#[derive(Clone, Debug)]
pub(crate) enum Reply {
    Accept(Option<String>),
    Dismiss,
}

#[derive(Debug, Default)]
pub(crate) struct Dialogs {
    /// The reply to the next dialog. It is taken when one opens.
    pub expected: Option<Reply>,
    /// The first dialog that no step asked for.
    pub unexpected: Option<String>,
    /// A person is at the browser, and answers them.
    pub is_attended: bool,
}

impl Dialogs {
    /// An open dialog stops its page, so each is answered at once, expected or not.
    pub async fn watch(context: &BrowserContext) -> Result<EventState<Dialogs>> {
        let dialogs = EventState::<Dialogs>::default();
        let shared = dialogs.clone();
        let answer = move |dialog: Dialog| {
            let mut dialogs = shared.lock();
            let reply = (!dialogs.is_attended).then(|| dialogs.reply_to(&dialog));
            async move {
                match reply {
                    None => Ok(()),
                    Some(Reply::Accept(answer)) => {
                        dialog.accept(answer.as_deref().or(Some(dialog.default_value()))).await
                    }
                    Some(Reply::Dismiss) => dialog.dismiss().await,
                }
            }
        };
        context.on_dialog(answer).await?;
        Ok(dialogs)
    }

    fn reply_to(&mut self, dialog: &Dialog) -> Reply {
        match self.expected.take() {
            Some(reply) => reply,
            // The step asked to leave the page, and the browser only asks whether it meant it.
            None if dialog.type_() == "beforeunload" => Reply::Accept(None),
            None => {
                self.unexpected.get_or_insert_with(|| format!("{}({:?})", dialog.type_(), dialog.message()));
                Reply::Dismiss
            }
        }
    }
}
