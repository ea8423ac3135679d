//! The steps `received` and `reply`.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use yardstick_golden::{Difference, DifferenceKind, Pattern};
use yardstick_probes::{Answer, Keys, MAX_MESSAGES, Opened, Sink};
use yardstick_suite::{Actor, Channel, QueueRead, Received, SetReply, Step, Test, Text, glob_matches};

use super::ledger::Heading;
use super::route::{Arrival, Route};
use super::servers::flag;
use super::{Mailbox, POLL, queues};
use crate::binding::Reply;
use crate::boundaries::http::Builder;
use crate::context::Context;
use crate::{Failure, StepRun, is_secret_name};

/// One reply that is set.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    method: Option<String>,
    path: String,
    answer: Answer,
    /// The seed set it, so it holds for every test.
    is_lasting: bool,
}

/// What a `received` step waits for.
pub(crate) struct Awaited<'s> {
    route: Route,
    count: Option<usize>,
    quiet: Option<Duration>,
    secret: Option<&'s Text>,
}

impl<'s> From<&'s Received> for Awaited<'s> {
    fn from(step: &'s Received) -> Self {
        Awaited {
            route: Route::Sink(step.channel),
            count: step.count,
            quiet: step.quiet,
            secret: step.secret.as_ref(),
        }
    }
}

impl From<&QueueRead> for Awaited<'_> {
    fn from(step: &QueueRead) -> Self {
        Awaited {
            route: Route::Queue(step.queue.clone()),
            count: step.count,
            quiet: step.quiet,
            secret: None,
        }
    }
}

fn address(step: &Step) -> usize {
    std::ptr::from_ref(step).addr()
}

fn counted(count: usize, route: &Route) -> String {
    let noun = route.noun();
    match count {
        0 => format!("no {noun}"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

/// Where the app must send for a message to come by `route`.
fn address_hint(route: &Route) -> String {
    match route {
        Route::Sink(Channel::Mail) => "the port $YARDSTICK_SMTP_PORT".to_owned(),
        Route::Sink(Channel::Http) => "${sink:url} or $YARDSTICK_SINK_URL".to_owned(),
        Route::Queue(name) => format!("what `[queues.{name}]` names"),
    }
}

/// The secrets that `test` sends, with which the app may sign its requests.
fn signing_keys(context: &Context, test: &Test) -> Vec<Text> {
    let vocabulary = context.instance.secrets.vocabulary();
    let is_key = |name: &str| vocabulary.is_secret(name) && !name.to_lowercase().contains("passw");
    test.steps
        .iter()
        .flat_map(Step::named_values)
        .filter(|(name, _)| is_key(name))
        .map(|(_, text)| text)
        .collect()
}

/// The sink of `channel`, if the app can know where it is.
fn sink<'c>(context: &'c Context, channel: Channel) -> Result<&'c Sink, Failure> {
    context.instance.sinks.known(channel).ok_or_else(|| {
            Failure::Unavailable(format!(
                "a running app cannot know where the sink for {} is; point it at a fixed port, and give that as `{}` or as `{}` under `[sinks]`",
                channel.name(),
                flag(channel),
                channel.port_key()
            ))
        })
}

impl Mailbox {
    /// Takes from the suite what the `received` and `reply` steps of `test` will need.
    pub(super) fn prepare_steps(&mut self, context: &Context<'_>, test: &Test, receives: bool) {
        self.replies.retain(|rule| rule.is_lasting);
        self.publish_replies(context);
        self.counts.clear();
        self.signing.clear();
        if !receives {
            return;
        }
        let golden = if context.is_recording { None } else { context.suite.golden(test).ok() };
        for (step, frozen) in test.frozen_steps().zip(golden.iter().flat_map(|golden| &golden.steps)) {
            if let (Some(_), Some(Pattern::List(messages, _))) = (Route::of(step), frozen.pattern.get("body"))
            {
                self.counts.insert(address(step), messages.len());
            }
        }
        self.add_signing_keys(context, test);
    }

    /// Notes the secrets that the steps of `test` send.
    pub fn add_signing_keys(&mut self, context: &Context, test: &Test) {
        self.signing.extend(signing_keys(context, test));
    }

    /// The messages that the test has caused since its last such step. It is a shortfall if they are
    /// not as many as the step says. Where a golden has their number, judging tells what is missing.
    pub async fn receive(
        &mut self,
        context: &Context<'_>,
        step: &Step,
        received: Awaited<'_>,
        actor: &Actor,
        run: &mut StepRun,
    ) -> Result<Reply, Failure> {
        (run.unordered, run.has_messages) = (true, true);
        let (settings, route, began) = (&context.suite.config.sinks, &received.route, Instant::now());
        let sinks = &context.instance.sinks;
        let own_sink = if let Route::Sink(channel) = route { Some(sink(context, *channel)?) } else { None };
        let frozen = self.counts.get(&address(step)).copied();
        let (wanted, limit) =
            (frozen.or(received.count).unwrap_or(1), run.hook.wait(step.timeout.unwrap_or(settings.timeout)));
        while sinks.count(route) < wanted && began.elapsed() < limit {
            sinks.queues.check_watches()?;
            tokio::time::sleep(POLL).await;
        }
        if sinks.count(route) >= wanted {
            self.lag = self.lag.max(began.elapsed());
        } else if let Route::Queue(name) = route {
            sinks.queues.check_broker(name).await?;
        }
        let quiet = received.quiet.unwrap_or(settings.quiet);
        let is_counted = wanted > 0 && frozen.or(received.count).is_some();
        self.settle(
            context,
            std::slice::from_ref(route),
            Some(began),
            if is_counted { quiet } else { self.silence(context, quiet) },
        )
        .await;

        let (messages, trouble) = (sinks.take(route), own_sink.and_then(Sink::trouble));
        let count = messages.len();
        if count >= MAX_MESSAGES {
            return Err(Failure::target(
                counted(wanted, route),
                format!("more than the limit of {MAX_MESSAGES}"),
            ));
        }
        let is_wrong =
            frozen.is_none() && (count < wanted || received.count.is_some_and(|said| said != count));
        let (came, expected) = (counted(count, route), counted(wanted, route));
        tracing::debug!("received {came}");
        let shortfall = match trouble {
            Some(trouble) if count < wanted.max(1) => {
                Some(Failure::target(expected, format!("{came}: {trouble}")))
            }
            _ if is_wrong && count == 0 => Some(Failure::target(
                format!("{expected} within {limit:?}"),
                format!(
                    "none; the app must send to {}. To freeze that nothing is sent, write `count: 0`",
                    address_hint(route)
                ),
            )),
            _ if is_wrong => Some(Failure::target(format!("{expected}, as `count` says"), came)),
            _ => None,
        };
        let (trees, texts): (Vec<_>, _) = self
            .open(context, messages, received.secret, actor)?
            .into_iter()
            .map(|opened| (opened.tree, opened.text))
            .unzip();
        Ok(Reply { texts: Some(texts), shortfall, ..Reply::of(json!({"body": trees})) })
    }

    /// Decodes messages, and sorts them by their headings so that an index in a bind does not depend on the order of arrival.
    fn open(
        &mut self,
        context: &Context<'_>,
        messages: Vec<Arrival>,
        secret: Option<&Text>,
        actor: &Actor,
    ) -> Result<Vec<Opened>, Failure> {
        let values = context.values(actor);
        let mut signing: Vec<_> = match secret {
            Some(secret) => vec![values.text(secret)?],
            None => {
                let seeded = signing_keys(context, &context.suite.seed);
                seeded.iter().chain(&self.signing).filter_map(|text| values.text(text).ok()).collect()
            }
        };
        signing.sort();
        signing.dedup();
        let named = context.instance.secrets.values();
        let keys = Keys { signing: &signing, named: &named, is_secret: is_secret_name };
        let mut all = Vec::new();
        for message in messages {
            let opened = match &message {
                Arrival::Sent(message) => context.reader.message(message, keys),
                Arrival::Published(_, message) => queues::read(context, message, keys),
            };
            let heading = Heading::of(&message, context);
            self.ledger.note_taken(&heading);
            all.push((
                heading.general,
                opened.map_err(|error| Failure::target("a message that can be read", error))?,
            ));
        }
        all.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(all.into_iter().map(|(_, opened)| opened).collect())
    }

    pub fn set_reply(
        &mut self,
        context: &Context<'_>,
        reply: &SetReply,
        actor: &Actor,
    ) -> Result<Reply, Failure> {
        sink(context, Channel::Http)?;
        let values = context.values(actor);
        let builder = Builder::without_page(context, &values);
        let (body, media_type) =
            reply.body.as_ref().map(|body| builder.content(body)).transpose()?.flatten().unzip();
        let mut headers = values.pairs(&reply.headers)?;
        if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
            headers.extend(media_type.map(|media_type| ("content-type".to_owned(), media_type)));
        }
        let answer = Answer { status: reply.status, headers, body: body.unwrap_or_default() };
        let (method, path) = (reply.method.clone(), values.path(&reply.path)?.0);
        self.replies.push(Rule { method, path, answer, is_lasting: self.in_seed });
        self.publish_replies(context);
        Ok(Reply::of(json!({})))
    }

    /// The latest reply that fits a request is the one that it gets.
    fn publish_replies(&self, context: &Context<'_>) {
        let rules = self.replies.clone();
        let answers = move |method: &str, path: &str| {
            let fits = |rule: &&Rule| {
                rule.method.as_ref().is_none_or(|own| own == method) && glob_matches(&rule.path, path)
            };
            rules.iter().rfind(fits).map(|rule| rule.answer.clone())
        };
        if let Some(sink) = context.instance.sinks.get(Channel::Http) {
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
        let published = || {
            message.get("properties")?;
            Some(format!("message {}", yardstick_golden::shortened(message["body"].to_string(), 100)))
        };
        mail().or_else(|| Some(format!("request {} {}", text("method")?, text("path")?))).or_else(published)
    };
    let is_whole_message = difference.path.0.len() == 2;
    let (true, Some(sides)) = (is_whole_message, difference.sides.as_deref()) else { return };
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
