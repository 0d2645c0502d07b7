//! Which signatures the actions must spare.

use serde::{Deserialize, Deserializer};

use super::report::SignatureKind;
use super::values::{List, Named, ShortText, read_as};
use crate::message::mime::Message;
use crate::message::mime::write::Signatures;

fn of_kind(kind: SignatureKind) -> Signatures {
    match kind {
        SignatureKind::Dkim => Signatures::DKIM | Signatures::ATTACHED_DKIM,
        SignatureKind::Smime => Signatures::SMIME,
        SignatureKind::Pgp => Signatures::PGP,
    }
}

pub(super) fn kinds(signatures: Signatures) -> Vec<SignatureKind> {
    SignatureKind::ALL.iter().copied().filter(|&kind| signatures.has_any_of(of_kind(kind))).collect()
}

/// The key `break-signatures`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Breakable(pub(super) Signatures);

impl<'de> Deserialize<'de> for Breakable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(match toml::Value::deserialize(deserializer)? {
            toml::Value::Boolean(true) => Signatures::ALL,
            toml::Value::Boolean(false) => Signatures::NONE,
            list => {
                let List::<Named<SignatureKind>>(kinds) = read_as::<D, _>(list)?;
                kinds.into_iter().fold(Signatures::NONE, |all, kind| all | of_kind(kind.0))
            }
        }))
    }
}

/// The table `signatures`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Trust {
    trust: List<ShortText>,
}

impl Trust {
    /// The signatures that count in `message`.
    pub(super) fn counted(&self, message: &Message<'_>) -> Signatures {
        let personal = Signatures::SMIME | Signatures::PGP;
        if self.trust.0.is_empty() {
            Signatures::ALL
        } else if self.has_passed_dkim(message) {
            personal | Signatures::DKIM
        } else {
            personal
        }
    }

    /// A verifier puts its field on top, so any below it that claims its name came with the message.
    fn has_passed_dkim(&self, message: &Message<'_>) -> bool {
        let fields = message.fields().filter(|field| field.name().eq_ignore_ascii_case("Authentication-Results"));
        let mut trusted = fields
            .filter_map(|field| DkimResult::parse(field.raw()))
            .filter(|result| self.trust.0.iter().any(|verifier| verifier.0.eq_ignore_ascii_case(&result.verifier)));
        trusted.next().is_some_and(|result| result.has_passed)
    }
}

/// What an Authentication-Results field says of DKIM ([RFC 8601, 2.2](https://www.rfc-editor.org/rfc/rfc8601#section-2.2)).
#[derive(Debug, PartialEq)]
struct DkimResult {
    verifier: String,
    has_passed: bool,
}

impl DkimResult {
    fn parse(value: &[u8]) -> Option<Self> {
        let statements = statements(&String::from_utf8_lossy(value));
        let (first, results) = statements.split_first()?;
        let mut outcomes = results.iter().filter_map(|result| dkim_outcome(result)).peekable();
        outcomes.peek()?;
        let has_passed = outcomes.any(|outcome| outcome.eq_ignore_ascii_case("pass"));
        Some(Self { verifier: first.split_whitespace().next()?.into(), has_passed })
    }
}

fn dkim_outcome(result: &str) -> Option<&str> {
    let (method, rest) = result.split_once('=')?;
    let is_dkim = method.split('/').next()?.trim().eq_ignore_ascii_case("dkim");
    rest.split_whitespace().next().filter(|_| is_dkim)
}

/// What stands between semicolons, without comments and quotation marks. A sender's words can stand in either.
fn statements(value: &str) -> Vec<String> {
    let (mut statements, mut current) = (Vec::new(), String::new());
    let (mut characters, mut comment_depth, mut is_quoted) = (value.chars(), 0_usize, false);
    while let Some(character) = characters.next() {
        match character {
            '\\' if is_quoted || comment_depth > 0 => _ = characters.next(),
            '(' if !is_quoted => comment_depth += 1,
            ')' if comment_depth > 0 => {
                comment_depth -= 1;
                current.push(' ');
            }
            _ if comment_depth > 0 => {}
            '"' => is_quoted = !is_quoted,
            ';' if !is_quoted => statements.push(std::mem::take(&mut current)),
            _ => current.push(character),
        }
    }
    statements.push(current);
    statements
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_result_of_the_verifiers_own_is_a_pass() {
        for (value, expected) in [
            (" mx.example 1;\r\n spf=fail; DKIM/1 = (good) Pass header.d=a", Some(true)),
            ("(x) \"mx.example\"; dkim=fail; dkim=pass", Some(true)),
            ("mx.example; dkim=fail (a \\) (b); dkim=pass ) header.i=\"\\\"; dkim=pass \"", Some(false)),
            ("mx.example; dkim=passed; dkim-adsp=pass", Some(false)),
            ("mx.example; spf=pass smtp.mailfrom=dkim=pass", None),
        ] {
            let expected = expected.map(|has_passed| DkimResult { verifier: "mx.example".into(), has_passed });
            assert_eq!(DkimResult::parse(value.as_bytes()), expected, "{value}");
        }
    }
}
