//! Asking a page how a flow would say what an old test does there.

use serde_json::Value;

use crate::question::PAGE_SCRIPTS;
use crate::waiting::Calm;
use crate::{Failure, Visitor};

/// A JavaScript function that takes a question of `page/translate.js`, and gives the answer as JSON text. It leaves
/// nothing behind in the page.
pub fn translation_script() -> String {
    let own = concat!(
        include_str!("../page/record.js"),
        include_str!("../page/translate.js"),
        include_str!("../page/cypress.js"),
    );
    format!("(question => {{\n{PAGE_SCRIPTS}{own}return translate(question);\n}})")
}

impl Visitor {
    /// Puts `question` to the current page, once that has settled.
    pub async fn translate(&self, question: &Value) -> Result<Value, Failure> {
        let wait = self.wait(None);
        let ask = async {
            self.settle(Calm::Thorough, wait).await?;
            let answer =
                self.page()?.evaluate_value(&format!("{}({question})", translation_script())).await?;
            serde_json::from_str(&answer)
                .map_err(|error| Failure::new("an answer from the page", error.to_string()))
        };
        self.lifeline.guard(wait.limit(), ask).await
    }
}
