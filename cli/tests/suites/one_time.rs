//! One-time passwords.

use ring::hmac;

use crate::support::*;

/// The secret in base32, and its bytes.
const SECRET: (&str, &[u8]) = ("GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ", b"12345678901234567890");

fn code(period: i64) -> String {
    let tag =
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, SECRET.1), &period.to_be_bytes());
    let start = usize::from(tag.as_ref()[19] & 15);
    let number = u32::from_be_bytes(tag.as_ref()[start..start + 4].try_into().unwrap()) & 0x7fff_ffff;
    format!("{:06}", number % 1_000_000)
}

#[test]
fn a_code_is_made_from_a_bound_secret_by_the_targets_clock() {
    let app = |hours, secret: &'static str| {
        App::new(move |request| {
            let now = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(hours);
            let is = |name, ahead| request.param(name) == Some(code(now.as_second() / 30 + ahead));
            let body = match request.path.as_str() {
                "/enrol" => json!({"key": secret}),
                _ => json!({"now": is("now", 0), "next": is("next", 1)}),
            };
            Reply::json(body).header("Date", now.strftime("%a, %d %b %Y %T GMT"))
        })
    };
    let probes = r#"
fragments:
  - name: sign in
    steps:
      - { post: /enrol, bind: { "otp:own": $.key } }
      - { post: /check, query: { now: "${totp of otp:own}", next: "${totp+30s of otp:own}" } }
probes: [{ name: one, steps: [{ use: sign in }] }]"#;
    let suite = Suite::new(&[("probes/a.yaml", probes)]);
    suite.record(&app(0, SECRET.0)).exits(0);
    let goldens = suite.goldens();
    assert!(goldens.matches(": true").count() == 2 && !goldens.contains(SECRET.0), "{goldens}");
    suite.replay(&app(5, SECRET.0)).exits(0);
    suite.replay(&app(0, "not-base32-0189")).exits(1).says("a base32 secret").never_says("not-base32");
}
