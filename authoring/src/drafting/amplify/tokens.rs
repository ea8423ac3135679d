//! Finding the pages that give each identity a CSRF token, and putting them before the steps that need one.

use serde_json::Map;

use super::catalog::Catalog;
use super::draft::Draft;
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::token_pages::TokenPages;

/// How many pages are looked at for each identity.
const MAX_PAGES: usize = 8;

/// For each identity with a session and no token, the shortest of the pages that `steps` open which has one. A page
/// of the `snapshot` comes last, since it is there because tests change it.
pub(super) async fn find(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    steps: &[Call],
    snapshot: &[Call],
) -> TokenPages {
    let (cast, mut found, mut paths) = (&catalog.cast, TokenPages::default(), Vec::new());
    let is_plain = |call: &&Call| {
        let is_harmless = |name: String| catalog.risk(&name, true, true).is_none();
        call.method() == Some("get")
            && call.symbols().is_empty()
            && catalog.handles(call).is_empty()
            && call.operation(&catalog.names).is_some_and(is_harmless)
    };
    for page in steps.iter().filter(is_plain).map(|call| call.bare().lacking(&["as"])) {
        paths.extend((paths.len() < MAX_PAGES && !paths.contains(&page)).then_some(page));
    }
    for identity in cast.standing().into_iter().filter(|it| cast.has_login(it) && cast.token(it).is_none()) {
        let mut pages = Vec::new();
        for page in paths.iter().map(|page| page.having("as", identity.as_str())) {
            let is_changed = snapshot.iter().any(|it| it.bare().having("as", identity.as_str()) == page);
            let reply = bench.send(&page).await;
            bench.learn_csrf_fields(&page, &reply).await;
            let forms = reply.observation["body"]["forms"].as_array().into_iter().flatten();
            let mut fields = forms.filter_map(|form| form["fields"].as_object()).flat_map(Map::keys);
            let field = fields.find(|name| reply.status == 200 && bench.vocabulary.is_csrf_field(name));
            let Some(page) = field.map(|field| TokenPages::binding(&page, field)) else { continue };
            let reply = bench.send(&page).await;
            pages.extend(reply.is_accepted.then(|| ((is_changed, reply.text().len()), page)));
        }
        found.0.extend(pages.into_iter().min_by_key(|(rank, _)| *rank).map(|(_, page)| (identity, page)));
    }
    bench.close(&[]).await;
    found
}

/// Lets `draft` begin with the pages whose tokens it sends.
pub(super) fn spell_out(draft: &mut Draft, catalog: &Catalog) {
    let mut pages = Vec::new();
    for call in draft.parts_mut().flatten() {
        let Some((page, resolved)) = catalog.token_pages.resolve(call) else { continue };
        pages.extend((!pages.contains(&page)).then_some(page));
        *call = resolved;
    }
    draft.setup.splice(..0, pages.into_iter().map(|page| vec![page]));
}
