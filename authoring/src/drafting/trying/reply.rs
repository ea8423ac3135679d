//! What came back for one step, boiled down to what tells two replies apart.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use regex::Regex;
use scraper::{ElementRef, Html};
use serde_json::Value;
use yardstick_probes::Response;
use yardstick_runtime::{Failure, GRPC_METHOD, StepRun, Transcribed};
use yardstick_vocabulary::Vocabulary;

/// Tokens and times, which differ from one request to the next.
static VOLATILE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"[A-Za-z0-9_-]{24,}|[0-9a-f]{10,}|[0-9]{1,2}:[0-9]{2}(:[0-9.]{2,})?|[0-9]+ sec[a-z]*").ok()
});

/// An element with a longer text only holds an error somewhere.
const MAX_ERROR: usize = 300;

#[derive(Debug, Default)]
pub(crate) struct Reply {
    pub observation: Value,
    /// The step's requests with their responses.
    pub transcript: Vec<Transcribed>,
    /// The step could not be sent, or could not bind what it should.
    pub failed: bool,
    /// The target gave no answer at all.
    pub is_unanswered: bool,
    /// The status of the first response; 0 if there was none.
    pub status: u16,
    /// What sort of reply it is. Two successes of one operation have the same outcome.
    pub outcome: String,
    /// Nothing in it says no.
    pub is_accepted: bool,
}

/// `text` with one `#` for each run of letters and digits that has a digit.
fn without_numbers(text: &str) -> String {
    let general = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        if word.contains(|c: char| c.is_ascii_digit()) {
            piece.replacen(word, "#", 1)
        } else {
            piece.to_owned()
        }
    };
    text.split_inclusive(|c: char| !c.is_alphanumeric()).map(general).collect()
}

impl Reply {
    pub fn failure() -> Self {
        Reply { failed: true, ..Reply::default() }
    }

    pub fn of(mut run: StepRun, transcript: Vec<Transcribed>, vocabulary: &Vocabulary) -> Self {
        let (observation, response) = (run.take_observation(), transcript.first().map(|it| &it.response));
        let hop = response.and_then(|response| response.redirects.first());
        let of_grpc = run.exchanges.last().filter(|it| it.method == GRPC_METHOD).map(|it| it.status);
        let status =
            hop.map(|hop| hop.0).or(response.map(|response| response.status)).or(of_grpc).unwrap_or(0);
        let location = hop.map(|hop| hop.1.clone()).or_else(|| {
            let response = response.filter(|_| status / 100 == 3)?;
            response.url.join(response.headers("location").next()?).ok()
        });
        let leads_to =
            location.map(|url| url[url::Position::BeforePath..url::Position::AfterQuery].to_owned());
        let leads_to = leads_to.unwrap_or_default();
        let call = run.exchanges.last().filter(|exchange| exchange.call.is_some());
        let says_no = call.is_some_and(|call| call.error.is_some() || call.is_empty);
        let failed = run.failure.is_some();
        Reply {
            failed,
            is_unanswered: run.failure.as_ref().is_some_and(Failure::is_unanswered),
            is_accepted: !failed && status < 400 && !says_no && !vocabulary.is_sign_in(&leads_to),
            outcome: format!("{status} {says_no} {}", without_numbers(&leads_to)),
            status,
            observation,
            transcript,
        }
    }

    /// Its last response.
    pub fn response(&self) -> Option<&Response> {
        self.transcript.last().map(|it| &it.response)
    }

    /// Where it redirects to, if it does.
    pub fn location(&self) -> Option<url::Url> {
        let response = self.response().filter(|response| response.status / 100 == 3)?;
        response.url.join(response.headers("location").next()?).ok()
    }

    /// Gives the forms of its page the options that are their own texts, which a golden has only as text.
    pub fn list_all_options(&mut self) {
        let is_unlisted = |form: &Value, name: &str| {
            form["inputs"][name].as_str().is_some_and(|it| it.starts_with("select"))
                && form["options"][name].is_null()
        };
        let text = self.response().and_then(Response::text).filter(|text| text.contains("<option"));
        let Some(html) = text.map(|text| Html::parse_document(&text)) else { return };
        let within = |element, name| {
            ElementRef::descendent_elements(&element).filter(move |it| it.value().name() == name)
        };
        for select in within(html.root_element(), "select") {
            let name = select.attr("name").unwrap_or("");
            let texts: Value =
                within(select, "option").map(|it| it.text().collect::<String>().trim().to_owned()).collect();
            let forms = self.observation.pointer_mut("/body/forms").and_then(Value::as_array_mut);
            for form in forms.into_iter().flatten().filter(|form| is_unlisted(form, name)) {
                form["options"][name] = texts.clone();
            }
        }
    }

    /// The short texts that its page marks as errors, in whatever language.
    pub fn marked_errors(&self) -> Vec<String> {
        let is_an_error =
            |class: &str| class.contains("error") || class.contains("invalid") || class == "alert-danger";
        let Some(text) = self.response().and_then(Response::text).filter(|_| self.is_page()) else {
            return Vec::new();
        };
        let html = Html::parse_document(&text);
        let marked =
            html.root_element().descendent_elements().filter(|it| it.value().classes().any(is_an_error));
        let texts = marked.map(|it| it.text().flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "));
        texts.filter(|text| text.len() <= MAX_ERROR).collect()
    }

    /// Whether the app broke down over the request.
    pub fn is_crash(&self) -> bool {
        self.status >= 500 || self.is_unanswered
    }

    pub fn is_page(&self) -> bool {
        self.observation["body"].get(yardstick_golden::value::PROSE_KEY).is_some()
    }

    /// Its body as text.
    pub fn text(&self) -> String {
        self.observation["body"].to_string()
    }

    /// Whether `word` is in its body, in either case. In a page only the text counts, since links may repeat its address.
    pub fn shows(&self, word: &str) -> bool {
        let body = &self.observation["body"];
        body.get(yardstick_golden::value::PROSE_KEY).unwrap_or(body).to_string().to_lowercase().contains(word)
    }

    /// A digest of what it says, without any number, which is the same for another set-up's ids.
    pub fn gist(&self) -> u64 {
        digest_of(&self.outcome, &without_numbers(&self.text()))
    }

    /// A digest of what it says, without tokens and times.
    pub fn digest(&self) -> u64 {
        digest_of(&self.outcome, &self.text())
    }
}

fn digest_of(outcome: &str, text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    let steady = VOLATILE.as_ref().map(|volatile| volatile.replace_all(text, ""));
    (outcome, steady.as_deref().unwrap_or(text)).hash(&mut hasher);
    hasher.finish()
}
