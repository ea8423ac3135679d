//! A certificate authority for one run, and the certificate that it gives the sinks. Its key is never written down.

use std::io;
use std::sync::Arc;

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use tokio_rustls::TlsAcceptor;

/// An authority that has signed one certificate.
#[derive(Clone, Debug)]
pub struct Authority {
    pem: String,
    server: Arc<ServerConfig>,
}

impl Authority {
    /// A new one, whose certificate is for `host` and for loopback. It holds at any date, since an app's clock may be moved.
    pub fn new(host: &str) -> io::Result<Authority> {
        Authority::make(host)
            .map_err(|error| io::Error::other(format!("cannot make a certificate for {host}: {error}")))
    }

    fn make(host: &str) -> Result<Authority, Box<dyn std::error::Error>> {
        let mut own = CertificateParams::default();
        own.distinguished_name.push(DnType::CommonName, "yardstick's authority for one run");
        own.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        own.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let issuer = CertifiedIssuer::self_signed(own, KeyPair::generate()?)?;

        let names = [host.trim_matches(['[', ']']), "localhost", "127.0.0.1", "::1"];
        let mut sink = CertificateParams::new(names.map(str::to_owned))?;
        sink.distinguished_name.push(DnType::CommonName, names[0]);
        sink.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        sink.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        sink.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let certificate = sink.signed_by(&key, &issuer)?;
        #[expect(
            deprecated,
            reason = "the other provider needs CMake, and triples the time of a first build"
        )]
        let server = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(
                vec![certificate.der().clone()],
                PrivateKeyDer::Pkcs8(key.serialize_der().into()),
            )?;
        Ok(Authority { pem: issuer.pem(), server: server.into() })
    }

    /// Its own certificate, which the app must trust.
    pub fn pem(&self) -> &str {
        &self.pem
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        self.server.clone().into()
    }
}
