//! One run of `shadow`, from starting its source to the report.

use std::pin::pin;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::{mpsc, oneshot};
use yardstick_probes::own_url;
use yardstick_suite::{Suite, glob_matches};

use super::judging::Judging;
use super::mirror::Mirror;
use super::operations::{Operation, Operations};
use super::options::{Event, LeftOut, ShadowError, ShadowOptions, Shadowed, Source};
use super::request::{Queue, Request, is_safe};
use super::sessions::{cookies_sent, cookies_set, is_token};
use super::side::Side;
use super::{access_log, archive, proxy};

/// How long the requests that wait in the proxy's queue may take once it is stopped.
const DRAIN: Duration = Duration::from_secs(6);

/// What a request that is being compared can hold up, and be held up by.
#[derive(Clone, PartialEq)]
struct Claim {
    number: u64,
    is_write: bool,
    /// The values of the cookies that it sends, and of those that it was given.
    sends: Vec<String>,
    gives: Vec<String>,
}

impl Claim {
    /// Writes keep their place among all requests, and a session's requests wait for the one that opened it.
    fn must_follow(&self, earlier: &Claim) -> bool {
        self.is_write || earlier.is_write || self.sends.iter().any(|it| earlier.gives.contains(it))
    }
}

/// The operation that `request` is to be compared as, or why it is not.
fn choose(mirror: &Mirror, operations: &mut Operations, request: &Request) -> Result<Operation, LeftOut> {
    let (options, operation) = (mirror.options, operations.of(request, &mirror.judging.vocabulary));
    let is_in = |globs: &[String]| globs.iter().any(|glob| glob_matches(glob, &operation.name));
    let opens_a_session =
        !options.writes.is_empty() && request.answer.iter().any(|it| cookies_set(&it.headers).count() > 0);
    let is_sampled_already = options.writes.is_empty() && is_safe(&request.method);
    if is_in(&options.skip) {
        Err(LeftOut::Skipped)
    } else if operation.may_write && !is_in(&options.writes) {
        Err(LeftOut::Write)
    } else if request.body.is_none() {
        Err(LeftOut::NoBody)
    } else if operation.may_write || opens_a_session {
        Ok(operation)
    } else if !options.only.is_empty() && !is_in(&options.only) {
        Err(LeftOut::Skipped)
    } else if is_sampled_already || fastrand::f64() < options.sample {
        Ok(operation)
    } else {
        Err(LeftOut::Unsampled)
    }
}

/// Compares the requests of `queue` until its source has ended.
async fn work(mirror: &Mirror<'_>, queue: &mut mpsc::Receiver<Request>) {
    let (mut running, mut claims) = (FuturesUnordered::new(), Vec::<Claim>::new());
    let (options, mut operations) = (mirror.options, Operations::default());
    for number in 0.. {
        let mut request = loop {
            tokio::select! {
                Some(done) = running.next() => claims.retain(|it| it.number != done),
                request = queue.recv() => match request {
                    Some(request) => break request,
                    None => return running.for_each(async |_| ()).await,
                },
            }
        };
        let operation = match choose(mirror, &mut operations, &request) {
            Ok(operation) => operation,
            Err(reason) => {
                mirror.losses.count(reason);
                continue;
            }
        };
        request.headers.retain(|(name, _)| options.headers.iter().all(|(own, _)| own != name));
        request.headers.extend(options.headers.iter().cloned());
        let token = |(_, value): (&str, &str)| {
            (!options.writes.is_empty() && is_token(value)).then(|| value.to_owned())
        };
        let claim = Claim {
            number,
            is_write: operation.may_write,
            sends: cookies_sent(&request.headers).filter_map(token).collect(),
            gives: request.answer.iter().flat_map(|it| cookies_set(&it.headers)).filter_map(token).collect(),
        };
        while claims.len() >= options.jobs || claims.iter().any(|earlier| claim.must_follow(earlier)) {
            let Some(done) = running.next().await else { break };
            claims.retain(|it| it.number != done);
        }
        claims.push(claim);
        running.push(async move {
            mirror.compare(request, operation).await;
            number
        });
    }
}

/// Runs `read` on a thread of its own, since it may wait for a pipe.
fn read_aside(
    read: impl FnOnce(Queue) -> Result<(), ShadowError> + Send + 'static,
    queue: Queue,
) -> oneshot::Receiver<Result<(), ShadowError>> {
    let (sender, receiver) = oneshot::channel();
    // The result is there before the queue ends.
    std::thread::spawn(move || drop((sender.send(read(queue.clone())), queue)));
    receiver
}

fn result_of(mirror: Mirror, began: Instant) -> Result<Shadowed, ShadowError> {
    let mut all = Shadowed {
        unconfirmed: mirror.unconfirmed.get(),
        left_out: mirror.losses.all(),
        ..Shadowed::default()
    };
    for tally in mirror.tallies.borrow().values() {
        let tally = tally.borrow();
        (all.compared, all.differing) = (all.compared + tally.requests, all.differing + tally.differing);
        all.report.tests.extend((tally.requests > 0 || !tally.left_out.is_empty()).then(|| tally.result()));
        tally.noisy_places.iter().for_each(|place| *all.noise.entry(place.clone()).or_default() += 1);
    }
    if !mirror.options.writes.is_empty()
        && [LeftOut::Dropped, LeftOut::Unbounded].iter().any(|it| all.left_out.contains_key(it))
    {
        all.report.warnings.push(
            "some requests were left out; if writes were among them, the apps no longer hold the same data"
                .into(),
        );
    }
    all.report.duration = began.elapsed();
    match mirror.failures.take() {
        [Some(reason), _] if all.compared == 0 => {
            Err(ShadowError::NoVerdict(format!("the legacy app gave no answer: {reason}")))
        }
        [_, Some(reason)] if !mirror.has_rewrite_answered.get() => {
            Err(ShadowError::NoVerdict(format!("the rewrite answered no request: {reason}")))
        }
        _ => Ok(all),
    }
}

/// Compares the two apps on the requests of a source, until that ends or `stop` does. `suite` gives the rules, the
/// aspects and the allowed differences.
pub async fn shadow(
    suite: &Suite,
    options: &ShadowOptions,
    stop: impl Future<Output = ()>,
    tell: &dyn Fn(Event),
) -> Result<Shadowed, ShadowError> {
    let is_named = |url: &url::Url| url.port().is_some() && options.legacy.port().is_some();
    let is_alias = is_named(&options.rewrite) && own_url(&options.legacy, &options.rewrite).is_some();
    if is_alias || options.legacy == options.rewrite {
        return Err(ShadowError::Usage("the legacy app and the rewrite are one instance".to_owned()));
    }
    let (began, (queue, mut requests)) = (Instant::now(), Queue::new(options));
    let (tallies, unconfirmed, has_rewrite_answered, failures) = Default::default();
    let mirror = Mirror {
        judging: Judging::new(suite, &options.legacy)
            .map_err(|error| ShadowError::Usage(error.to_string()))?,
        legacy: Side::new(suite, &options.legacy, &options.legacy)?,
        rewrite: Side::new(suite, &options.rewrite, &options.legacy)?,
        losses: queue.losses.clone(),
        options,
        tell,
        tallies,
        unconfirmed,
        has_rewrite_answered,
        failures,
    };
    let (mut proxy, mut reader) = (None, None);
    match &options.source {
        Source::Log(path) => reader = Some(read_aside(access_log::open(path)?, queue)),
        Source::Har(path) => reader = Some(read_aside(archive::open(path)?, queue)),
        Source::Proxy(address) => proxy = Some(proxy::start(*address, &options.legacy, queue)?),
    }
    {
        let (mut work, mut stop) = (pin!(work(&mirror, &mut requests)), pin!(stop));
        // Signals must be listened for before anybody is told to connect.
        let is_stopped = futures_util::FutureExt::now_or_never(&mut stop).is_some();
        proxy.iter().for_each(|(address, _)| tell(Event::Listening(*address)));
        let has_ended = !is_stopped
            && tokio::select! {
                () = &mut work => true,
                () = stop => false,
            };
        if !has_ended && proxy.take().is_some() {
            let _ = tokio::time::timeout(DRAIN, work).await;
        }
    }
    if let Some(mut reader) = reader {
        reader.try_recv().unwrap_or(Ok(()))?;
    } else {
        (0..requests.len()).for_each(|_| mirror.losses.count(LeftOut::Dropped));
    }
    result_of(mirror, began)
}
