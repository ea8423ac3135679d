//! The environment variables with which identities sign in.

use yardstick_golden::Symbol;
use yardstick_suite::{Identity, Suite};

/// Each `${env:…}` in an identity of `suite`, with that identity's name.
pub(crate) fn variables_of_identities(suite: &Suite) -> Vec<(&Symbol, &str)> {
    fn of(identity: &Identity) -> Vec<(&Symbol, &str)> {
        let pairs = identity.basic.iter().chain(&identity.headers).flat_map(|(a, b)| [a, b]);
        let steps = identity.login.iter().chain(&identity.browser_login).flat_map(|step| step.texts());
        let symbols = pairs.chain(&identity.bearer).chain(steps).flat_map(|text| text.symbols());
        symbols.filter(|it| it.variable().is_some()).map(|it| (it, identity.name.as_str())).collect()
    }
    suite.config.identities.values().flat_map(|identity| of(identity)).collect()
}
