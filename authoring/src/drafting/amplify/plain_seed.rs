//! Learning a seed that submits forms as the plain requests that it sends, which can be repeated for copies.

use super::catalog::Catalog;
use super::options::AmplifyError;
use super::renaming::Renaming;
use super::survey::{Script, Surveyor, has_a_bound_token, needs_transcribing};
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::Call;

/// The seed of `catalog` as plain requests. `None` if it is that already, or if those do not make the same things.
pub(super) async fn learn(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
) -> Result<Option<Vec<Call>>, AmplifyError> {
    let needs_a_page = |call: &Call| needs_transcribing(call) || has_a_bound_token(call, bench);
    if !bench.target.renews() || !catalog.seed.iter().any(needs_a_page) {
        return Ok(None);
    }
    let surveyor = Surveyor { cast: &catalog.cast, names: &catalog.names };
    let cues = catalog.seed.iter().cloned().map(Into::into).collect();
    let mut script = Script { test: "seed".into(), cues, ..Script::default() };
    bench.begin_unseeded().await?;
    script.cues = surveyor.transcribe(bench, &script).await;
    bench.begin_unseeded().await?;
    let moves = surveyor.walk(bench, &script).await.moves;
    bench.is_dirty = true;

    let steps =
        || moves.iter().filter(|it| it.is_write || it.call.binds().next().is_some()).map(|it| &it.call);
    let bound: Vec<_> = steps().flat_map(Call::binds).collect();
    // A test has symbols of its own for what it takes from pages, and they are numbered alike.
    let from_pages = bound.iter().filter(|symbol| !catalog.is_seeded(symbol));
    let symbols = from_pages.map(|symbol| ((*symbol).clone(), format!("{symbol} for the seed"))).collect();
    let is_whole = catalog.seed.iter().flat_map(Call::binds).all(|symbol| bound.contains(&symbol));
    Ok(is_whole.then(|| Renaming { symbols, ..Renaming::default() }.apply_all(steps())))
}
