//! The SMTP server. It takes any sender, recipient and login.

use std::borrow::Cow;
use std::io;
use std::time::{Duration, Instant};

use smtp_proto::{AUTH_LOGIN, AUTH_PLAIN, Error, MailFrom, RcptTo, Request};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::{Delivery, Mail, Message, SharedInbox};

/// The most bytes of a line that are read at once.
const MAX_LINE: u64 = 16 << 10;
const EXTENSIONS: &str = "250-localhost\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n250 AUTH PLAIN LOGIN";
const EXTENSIONS_WITH_TLS: &str =
    "250-localhost\r\n250-8BITMIME\r\n250-SMTPUTF8\r\n250-STARTTLS\r\n250 AUTH PLAIN LOGIN";
const WANTS_STARTTLS: &str = "the app asked for TLS, which the sink does not offer; set it to plain SMTP, or set `tls = true` under `[sinks]`";
const STARTS_WITH_TLS: &str = "the app asked for TLS from the first byte, which the sink does not offer; set it to plain SMTP, or to STARTTLS with `tls = true` under `[sinks]`";
/// The first byte of a TLS handshake.
const HANDSHAKE: u8 = 0x16;

pub(super) async fn serve(listener: TcpListener, shared: SharedInbox) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(converse(stream, shared.clone()))),
            Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

async fn converse(stream: TcpStream, shared: SharedInbox) -> io::Result<()> {
    shared.inbox().stirred = Some(Instant::now());
    let mut plain = Session {
        stream: BufReader::new(stream),
        shared: shared.clone(),
        open: None,
        is_secure: false,
        has_logged_in_plainly: false,
    };
    plain.say("220 localhost ESMTP").await?;
    if plain.stream.fill_buf().await?.first() == Some(&HANDSHAKE) {
        shared.complain(STARTS_WITH_TLS);
    } else if plain.run().await? == Ending::StartTls {
        let has_logged_in_plainly = plain.has_logged_in_plainly;
        let stream = BufReader::new(shared.secure(plain.stream.into_inner()).await?);
        Session { stream, shared, open: None, is_secure: true, has_logged_in_plainly }.run().await?;
    }
    Ok(())
}

/// Reads a `MAIL` or `RCPT` line that is not by the book, and that mail servers take all the same: its address has no
/// domain, a literal one, or no brackets.
fn loose_envelope(line: &[u8]) -> Option<Request<Cow<'_, str>>> {
    let (verb, rest) = str::from_utf8(line).ok()?.split_once(':')?;
    let address = match rest.split_once('<') {
        Some((_, inside)) => inside.split_once('>')?.0.trim_start_matches('<').trim(),
        None => rest.split_whitespace().next()?,
    };
    match verb.trim().to_ascii_uppercase().as_str() {
        "MAIL FROM" => {
            Some(Request::Mail { from: MailFrom { address: address.into(), ..Default::default() } })
        }
        "RCPT TO" if !address.is_empty() => {
            Some(Request::Rcpt { to: RcptTo { address: address.into(), ..Default::default() } })
        }
        _ => None,
    }
}

/// How a session ends.
#[derive(PartialEq)]
enum Ending {
    Quit,
    StartTls,
}

struct Session<S> {
    stream: BufReader<S>,
    is_secure: bool,
    /// The app sent its password before STARTTLS.
    has_logged_in_plainly: bool,
    shared: SharedInbox,
    /// The mail that has been announced, and its recipients so far.
    open: Option<(Delivery, Vec<String>)>,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Session<S> {
    async fn say(&mut self, reply: &str) -> io::Result<()> {
        self.stream.write_all(format!("{reply}\r\n").as_bytes()).await?;
        self.stream.flush().await
    }

    /// The next line with its ending, or the next piece of a very long one.
    async fn line(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        match (&mut self.stream).take(MAX_LINE).read_until(b'\n', &mut line).await? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(line),
        }
    }

    async fn run(&mut self) -> io::Result<Ending> {
        let offers_tls = self.shared.tls.is_some() && !self.is_secure;
        loop {
            let line = self.line().await?;
            let reply = match Request::parse(&mut line.iter())
                .or_else(|error| loose_envelope(&line).ok_or(error))
            {
                Ok(Request::Quit) => return self.say("221 Bye").await.map(|()| Ending::Quit),
                Ok(Request::Ehlo { .. }) => {
                    self.reset(if offers_tls { EXTENSIONS_WITH_TLS } else { EXTENSIONS })
                }
                Ok(Request::Helo { .. } | Request::Rset) => self.reset("250 OK"),
                Ok(Request::Noop { .. }) => "250 OK",
                Ok(Request::Auth { mechanism, initial_response }) => {
                    self.log_in(mechanism, !initial_response.is_empty()).await?
                }
                Ok(Request::Mail { .. }) => {
                    self.open = Some((self.shared.begin(), Vec::new()));
                    "250 OK"
                }
                Ok(Request::Rcpt { to }) => match &mut self.open {
                    Some((_, recipients)) => {
                        recipients.push(to.address.into_owned());
                        "250 OK"
                    }
                    None => "503 MAIL comes first",
                },
                Ok(Request::Data) => self.data().await?,
                Ok(Request::StartTls) if offers_tls => {
                    return self.say("220 Go ahead").await.map(|()| Ending::StartTls);
                }
                Ok(Request::StartTls) if self.is_secure => "503 TLS is on already",
                Ok(Request::StartTls) => {
                    self.shared.complain(WANTS_STARTTLS);
                    "454 TLS is not available"
                }
                Ok(_) | Err(Error::UnknownCommand) => "502 Not implemented",
                Err(_) => {
                    // Any other line may hold a password.
                    let text = String::from_utf8_lossy(&line);
                    if ["MAIL", "RCPT"].iter().any(|verb| text.to_ascii_uppercase().starts_with(verb)) {
                        self.shared.complain(format!("the app said `{}`, which is not SMTP", text.trim()));
                    }
                    "501 Syntax error"
                }
            };
            self.say(reply).await?;
        }
    }

    fn reset(&mut self, reply: &'static str) -> &'static str {
        self.open = None;
        reply
    }

    /// Asks for the credentials, and keeps none of them.
    async fn log_in(&mut self, mechanism: u64, has_first: bool) -> io::Result<&'static str> {
        self.has_logged_in_plainly |= !self.is_secure;
        let prompts: &[&str] = match mechanism {
            AUTH_PLAIN => &["334 "],
            AUTH_LOGIN => &["334 VXNlcm5hbWU6", "334 UGFzc3dvcmQ6"],
            _ => {
                self.shared.complain("the app asked for a login other than PLAIN or LOGIN");
                return Ok("504 Use PLAIN or LOGIN");
            }
        };
        for prompt in &prompts[usize::from(has_first)..] {
            self.say(prompt).await?;
            self.line().await?;
        }
        Ok("235 Accepted")
    }

    async fn data(&mut self) -> io::Result<&'static str> {
        let Some((delivery, recipients)) = self.open.take_if(|(_, recipients)| !recipients.is_empty()) else {
            return Ok("503 RCPT comes first");
        };
        self.say("354 Go ahead").await?;
        let (mut content, mut at_start) = (Vec::new(), true);
        loop {
            let line = self.line().await?;
            let piece = match line.strip_prefix(b".") {
                _ if !at_start => &line,
                Some(b"\r\n" | b"\n") => break,
                Some(unstuffed) => unstuffed,
                None => &line,
            };
            if content.len() <= self.shared.max_size {
                content.extend(piece);
            }
            at_start = line.ends_with(b"\n");
        }
        if content.len() > self.shared.max_size {
            self.shared
                .complain(format!("the app sent {}", crate::ProbeError::TooLarge(self.shared.max_size)));
            return Ok("552 Too large");
        }
        delivery.finish(Message::Mail(Mail {
            recipients,
            content,
            is_secure: self.is_secure && !self.has_logged_in_plainly,
        }));
        Ok("250 OK")
    }
}
