//! Requests from an HTTP archive.

use std::collections::BTreeMap;
use std::path::Path;

use url::{Position, form_urlencoded};
use yardstick_probes::write_multipart;
use yardstick_suite::Location;

use super::options::{LeftOut, ShadowError};
use super::request::{Answer, Queue, Request};
use crate::drafting::exchanges::{Exchange, Payload};
use crate::drafting::import::read_har;

fn request_of(at: Location, exchange: Exchange) -> Request {
    let target = &exchange.url[Position::BeforePath..Position::AfterQuery];
    let (request, mut headers) = (Request::new(at, &exchange.method, target), exchange.headers);
    // Each app is asked under its own name.
    headers.retain(|(name, _)| name != "host");
    let body = match exchange.payload {
        Payload::None => Vec::new(),
        Payload::Json(value) => value.to_string().into(),
        Payload::Text(text) => text.into(),
        Payload::Bytes(bytes) => bytes,
        Payload::Form(fields) => {
            let pairs = fields.iter().map(|it| (&it.name, String::from_utf8_lossy(&it.value)));
            form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().into()
        }
        Payload::Multipart(fields) => {
            let (body, media_type) = write_multipart(&fields);
            headers.retain(|(name, _)| name != "content-type");
            headers.push(("content-type".to_owned(), media_type));
            body
        }
    };
    let answer = exchange.response.map(|it| Answer { status: it.status, headers: it.headers, body: it.body });
    Request { headers, body: (!exchange.lacks_body).then_some(body), answer, ..request }
}

/// Reads the archive at `path`, and gives what queues its requests to the origin that it asked most.
pub(super) fn open(
    path: &Path,
) -> Result<impl FnOnce(Queue) -> Result<(), ShadowError> + use<>, ShadowError> {
    let traffic = read_har(path, "").map_err(|error| ShadowError::Usage(error.to_string()))?;
    let exchanges: Vec<_> = traffic.journeys.into_iter().flat_map(|journey| journey.exchanges).collect();
    let origin_of = |exchange: &Exchange| exchange.url.origin().ascii_serialization();
    let mut counts = BTreeMap::<_, usize>::new();
    exchanges.iter().for_each(|exchange| *counts.entry(origin_of(exchange)).or_default() += 1);
    let origin = counts.into_iter().max_by_key(|(_, count)| *count).map(|(origin, _)| origin);
    let place = Location::file(&path.display().to_string());
    Ok(move |queue: Queue| {
        for (exchange, line) in exchanges.into_iter().zip(1..) {
            if Some(origin_of(&exchange)) != origin {
                queue.losses.count(LeftOut::Foreign);
            } else if queue.wants(&exchange.method)
                && !queue.push(request_of(Location { line, ..place.clone() }, exchange))
            {
                break;
            }
        }
        Ok(())
    })
}
