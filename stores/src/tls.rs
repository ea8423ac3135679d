//! What a URL asks of TLS, and the rustls settings that give it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{
    CryptoProvider, WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use crate::StoreError;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    Off,
    #[default]
    Prefer,
    Require,
    Verify,
}

#[derive(Debug, Default)]
pub(crate) struct Tls {
    mode: Mode,
    /// A PEM file of authorities to trust instead of the usual ones.
    pub authority: Option<PathBuf>,
}

impl Tls {
    /// Takes an option if it is about TLS, in the spelling of either engine's own client.
    pub fn accept(&mut self, key: &str, value: &str) -> Result<bool, StoreError> {
        match key {
            "sslmode" | "ssl-mode" => {
                self.mode = match value.to_ascii_lowercase().replace('_', "-").as_str() {
                    "disable" | "disabled" => Mode::Off,
                    "allow" | "prefer" | "preferred" => Mode::Prefer,
                    "require" | "required" => Mode::Require,
                    "verify-ca" | "verify-full" | "verify-identity" => Mode::Verify,
                    _ => {
                        let reason = format!("`{key}` must be disable, prefer, require or verify-full");
                        return Err(StoreError::bad_url(reason));
                    }
                }
            }
            "sslrootcert" | "ssl-ca" => self.authority = Some(value.into()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Whoever names an authority expects it to be checked.
    pub fn mode(&self) -> Mode {
        if self.authority.is_some() && self.mode != Mode::Off { Mode::Verify } else { self.mode }
    }

    pub fn client_config(&self) -> Result<ClientConfig, String> {
        let provider = Arc::new(provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|error| error.to_string())?;
        let builder = if self.mode() == Mode::Verify {
            builder.with_root_certificates(roots(self.authority.as_deref())?)
        } else {
            builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyCertificate(algorithms)))
        };
        Ok(builder.with_no_client_auth())
    }
}

#[allow(deprecated, reason = "ring lacks post-quantum algorithms, but is what the drivers are built with")]
pub(crate) fn provider() -> CryptoProvider {
    ring::default_provider()
}

fn roots(authority: Option<&Path>) -> Result<RootCertStore, String> {
    let certificates = match authority {
        Some(path) => CertificateDer::pem_file_iter(path)
            .and_then(Iterator::collect)
            .map_err(|error| format!("cannot read certificates from {}: {error}", path.display()))?,
        None => rustls_native_certs::load_native_certs().certs,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    Ok(roots)
}

/// Encryption without identity, which is what `prefer` and `require` mean to libpq. Most test
/// databases have a self-signed certificate.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
