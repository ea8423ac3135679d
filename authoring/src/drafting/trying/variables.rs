//! The environment variables with which identities sign in.

use yardstick_golden::{Symbol, Symbols};
use yardstick_runtime::{Runner, TargetError};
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

/// `environment` with the variables of all identities of `suite`, for a run that acts as each of them.
pub(crate) fn with_identities(suite: &Suite, mut environment: Symbols) -> Result<Symbols, TargetError> {
    let whole = Runner::whole_environment();
    for (symbol, identity) in variables_of_identities(suite) {
        let value = whole.get(symbol).ok_or_else(|| {
            let name = symbol.variable().unwrap_or_default();
            TargetError::Usage(format!(
                "the environment variable {name} is not set, and the identity `{identity}` needs it"
            ))
        })?;
        environment.insert(symbol.clone(), value.clone());
    }
    Ok(environment)
}
