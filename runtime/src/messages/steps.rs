//! The steps `received` and `reply`.

use std::time::Instant;

use serde_json::{Value, json};
use yardstick_golden::{Difference, DifferenceKind, Pattern};
use yardstick_probes::{Answer, Keys, MAX_MESSAGES, Message, Opened, Sink};
use yardstick_suite::{Channel, Received, SetReply, Step, Test, glob_matches};

use super::POLL;
use super::sinks::flag;
use crate::binding::Reply;
use crate::request::Builder;
use crate::{Failure, Runner, StepRun, is_secret_name};

/// One reply that is set.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    method: Option<String>,
    path: String,
    answer: Answer,
    /// The seed set it, so it holds for every test.
    is_lasting: bool,
}

fn address(step: &Step) -> usize {
    std::ptr::from_ref(step).addr()
}

fn counted(count: usize, channel: Channel) -> String {
    let noun = ["mail", "request"][channel as usize];
    match count {
        0 => format!("no {noun}"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

impl Runner<'_> {
    /// Takes from the suite what the `received` and `reply` steps of `test` will need.
    pub(super) fn ready_steps(&mut self, test: &Test, receives: bool) {
        self.post.replies.retain(|rule| rule.is_lasting);
        self.publish_replies();
        self.post.counts.clear();
        if !receives {
            return;
        }
        let golden = self.suite.golden(test).ok().filter(|_| !self.keeps_requests);
        for (step, frozen) in test.frozen_steps().zip(golden.iter().flat_map(|golden| &golden.steps)) {
            if let (Some(_), Some(Pattern::List(messages, _))) = (step.received(), frozen.pattern.get("body"))
            {
                self.post.counts.insert(address(step), messages.len());
            }
        }
        let sent = self.suite.seed.steps.iter().chain(&test.steps).flat_map(Step::named_values);
        let is_key = |name: &str| is_secret_name(name) && !name.to_lowercase().contains("passw");
        self.post.signing = sent.filter(|(name, _)| is_key(name)).map(|(_, text)| text).collect();
    }

    fn sink(&self, channel: Channel) -> Result<&Sink, Failure> {
        self.instance.sinks.known(channel).ok_or_else(|| {
            Failure::Unavailable(format!(
                "a running app cannot know where the sink for {} is; point it at a fixed port, and give that as `{}` or as `{}` under `[sinks]`",
                channel.name(),
                flag(channel),
                channel.port_key()
            ))
        })
    }

    /// The messages that the test has caused since its last such step, and whether they are as many as the
    /// step says. Where a golden has their number, judging tells what is missing.
    pub(crate) async fn receive(
        &mut self,
        step: &Step,
        received: &Received,
        session: usize,
        run: &mut StepRun,
    ) -> Result<(Reply, Result<(), Failure>), Failure> {
        (run.unordered, run.has_messages) = (true, true);
        let (settings, channel, began) = (&self.suite.config.sinks, received.channel, Instant::now());
        let frozen = self.post.counts.get(&address(step)).copied();
        let (wanted, limit) = (
            frozen.or(received.count).unwrap_or(1),
            run.orders.wait(step.timeout.unwrap_or(settings.timeout)),
        );
        while self.sink(channel)?.count() < wanted && began.elapsed() < limit {
            tokio::time::sleep(POLL).await;
        }
        if self.sink(channel)?.count() >= wanted {
            self.post.lag = self.post.lag.max(began.elapsed());
        }
        let quiet = received.quiet.unwrap_or(settings.quiet);
        let is_counted = wanted > 0 && frozen.or(received.count).is_some();
        self.settle(&[channel], Some(began), if is_counted { quiet } else { self.silence(quiet) }).await;

        let sink = self.sink(channel)?;
        let (messages, trouble) = (sink.take(), sink.trouble());
        let count = messages.len();
        if count >= MAX_MESSAGES {
            return Err(Failure::target(
                counted(wanted, channel),
                format!("more than the limit of {MAX_MESSAGES}"),
            ));
        }
        let is_wrong =
            frozen.is_none() && (count < wanted || received.count.is_some_and(|said| said != count));
        let (came, expected) = (counted(count, channel), counted(wanted, channel));
        let outcome = match trouble.filter(|_| count < wanted.max(1)) {
            Some(trouble) => Err(Failure::target(expected, format!("{came}: {trouble}"))),
            None if is_wrong && count == 0 => Err(Failure::target(
                format!("{expected} within {limit:?}"),
                format!(
                    "none; the app must send to {}. To freeze that nothing is sent, write `count: 0`",
                    ["the port $YARDSTICK_SMTP_PORT", "${sink:url} or $YARDSTICK_SINK_URL"][channel as usize]
                ),
            )),
            None if is_wrong => Err(Failure::target(format!("{expected}, as `count` says"), came)),
            None => Ok(()),
        };
        let (trees, texts): (Vec<_>, _) = self
            .open(messages, received, session)?
            .into_iter()
            .map(|opened| (opened.tree, opened.text))
            .unzip();
        Ok((Reply { observation: json!({"body": trees}), response: None, texts: Some(texts) }, outcome))
    }

    /// Sorted by their headings, so that an index in a bind does not depend on the order of arrival.
    fn open(
        &mut self,
        messages: Vec<Message>,
        received: &Received,
        session: usize,
    ) -> Result<Vec<Opened>, Failure> {
        let values = self.values(session);
        let mut signing: Vec<_> = match &received.secret {
            Some(secret) => vec![values.text(secret)?],
            None => self.post.signing.iter().filter_map(|text| values.text(text).ok()).collect(),
        };
        signing.sort();
        signing.dedup();
        let named = self.secrets().values();
        let keys = Keys { signing: &signing, named: &named, is_secret: is_secret_name };
        let mut all = Vec::new();
        for message in messages {
            let opened = match &message {
                Message::Mail(mail) => mail.open(),
                Message::Http(request) => request.open(keys),
            };
            let heading = self.heading(&message);
            self.post.ledger.note_taken(&heading);
            all.push((
                heading.general,
                opened.map_err(|error| Failure::target("a message that can be read", error))?,
            ));
        }
        all.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(all.into_iter().map(|(_, opened)| opened).collect())
    }

    pub(crate) fn set_reply(&mut self, reply: &SetReply, session: usize) -> Result<Reply, Failure> {
        self.sink(Channel::Http)?;
        let values = self.values(session);
        let builder = Builder { suite: self.suite, instance: &self.instance, values: &values, page: None };
        let (body, media_type) =
            reply.body.as_ref().map(|body| builder.content(body)).transpose()?.flatten().unzip();
        let mut headers = values.pairs(&reply.headers)?;
        if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
            headers.extend(media_type.map(|media_type| ("content-type".to_owned(), media_type)));
        }
        let answer = Answer { status: reply.status, headers, body: body.unwrap_or_default() };
        let (method, path) = (reply.method.clone(), values.path(&reply.path)?.0);
        self.post.replies.push(Rule { method, path, answer, is_lasting: self.post.in_seed });
        self.publish_replies();
        Ok(Reply::of(json!({})))
    }

    /// The latest reply that fits a request is the one that it gets.
    fn publish_replies(&self) {
        let rules = self.post.replies.clone();
        let answers = move |method: &str, path: &str| {
            let fits = |rule: &&Rule| {
                rule.method.as_ref().is_none_or(|own| own == method) && glob_matches(&rule.path, path)
            };
            rules.iter().rfind(fits).map(|rule| rule.answer.clone())
        };
        if let Some(sink) = self.instance.sinks.get(Channel::Http) {
            sink.answer_with(Box::new(answers));
        }
    }
}

/// Names a whole message that is missing or extra by its heading, in a difference of a `received` step.
pub(crate) fn reword(difference: &mut Difference) {
    let heading = |message: &Value| {
        let text = |key: &str| message[key].as_str().map(str::to_owned);
        let recipients = || {
            let list =
                message["to"].as_array().or_else(|| message["to"].as_object()?.values().next()?.as_array());
            Some(list?.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "))
        };
        let mail = || Some(format!("mail to {}: {}", recipients()?, text("subject")?));
        mail().or_else(|| Some(format!("request {} {}", text("method")?, text("path")?)))
    };
    let Some(sides) = difference.sides.as_deref().filter(|_| difference.path.0.len() == 2) else { return };
    match (sides.frozen.as_ref().and_then(heading), sides.seen.as_ref().and_then(heading)) {
        (Some(missing), None) => difference.expected = format!("a {missing}"),
        (None, Some(extra)) => {
            let article = if difference.kind == DifferenceKind::Twin { "a second" } else { "a" };
            // A second message is no sign of a used instance, as a second row is.
            difference.kind = DifferenceKind::Extra;
            (difference.expected, difference.actual) =
                ("no such message".to_owned(), format!("{article} {extra}"));
        }
        _ => {}
    }
}
