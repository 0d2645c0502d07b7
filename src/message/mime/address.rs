//! The mailboxes in an address field ([RFC 5322, 3.4](https://www.rfc-editor.org/rfc/rfc5322#section-3.4)).
//!
//! The field is cut up before its words are decoded, since a decoded name may hold commas and brackets.

use std::fmt;

use super::parameters::Comments;
use crate::base::codec::{charset, words};

/// A mailbox. It displays as `Name <address>`, with the name in quotes where a header needs them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Address {
    /// The display name.
    pub name: Option<String>,
    /// The address itself.
    pub address: Option<String>,
    /// The group that it is listed in. A group with no members, such as `undisclosed-recipients:;`, is one `Address` that
    /// has nothing but this, and displays as it.
    pub group: Option<String>,
}

/// What has been read of one mailbox.
#[derive(Default)]
struct Pieces {
    /// What stands outside brackets and comments, as it is written.
    written: String,
    /// The same without its quotes.
    phrase: String,
    comment: String,
    in_brackets: Option<String>,
}

impl Address {
    /// The mailboxes in an address field's value. `label` names the likely charset of raw 8-bit octets.
    pub(crate) fn parse_list(value: &[u8], label: Option<&[u8]>) -> Vec<Self> {
        // The second octet of a character may look like any mark.
        let octets = words::escape_raw_octets(&words::unfold(value));
        let text = charset::decode_short(&octets, label);
        let mut list = List::default();
        let (mut rest, mut pieces, mut comments) = (&*text, Pieces::default(), Comments::default());
        while !rest.is_empty() {
            let (token, after) = rest.split_at(token_len(rest, &mut comments));
            match token {
                "," => list.add(std::mem::take(&mut pieces)),
                ";" => list.end_group(std::mem::take(&mut pieces)),
                ":" if list.group.is_none() && pieces.may_name_group(after) => {
                    list.group = as_text(&std::mem::take(&mut pieces).phrase);
                    list.group_start = list.addresses.len();
                }
                // The comma between two mailboxes may be missing.
                _ if token.starts_with('<') && token.contains('@') && pieces.has_bracketed_address() => {
                    list.add(std::mem::take(&mut pieces));
                    pieces.add(token);
                }
                _ => pieces.add(token),
            }
            rest = after;
        }
        list.end_group(pieces);
        list.addresses
    }

    /// A list as a header would have it, groups included.
    pub(crate) fn join(addresses: &[Self]) -> String {
        let describe = |same_group: &[Self]| {
            let members = same_group.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
            match &same_group[0] {
                Self { name: None, address: None, .. } | Self { group: None, .. } => members,
                Self { group: Some(group), .. } => format!("{group}: {members};"),
            }
        };
        addresses.chunk_by(|a, b| a.group == b.group).map(describe).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Default)]
struct List {
    addresses: Vec<Address>,
    group: Option<String>,
    group_start: usize,
    /// The last entry is only words, with no quotes, and a comma has ended it.
    ends_in_words: bool,
}

impl List {
    fn add(&mut self, pieces: Pieces) {
        let is_words = pieces.in_brackets.is_none() && !pieces.written.contains(['"', '@']);
        let (mut name, address) = pieces.into_name_and_address();
        let follows_words = std::mem::replace(&mut self.ends_in_words, is_words && name.is_some());
        if let (true, Some(rest), Some(address)) = (follows_words, &mut name, &address) {
            let is_front =
                |last: &mut Address| last.name.as_ref().is_some_and(|front| is_one_name(front, rest, address));
            if let Some(front) = self.addresses.pop_if(is_front).and_then(|last| last.name) {
                *rest = format!("{front}, {rest}");
            }
        }
        if name.is_some() || address.is_some() {
            self.addresses.push(Address { name, address, group: self.group.clone() });
        }
    }

    fn end_group(&mut self, last: Pieces) {
        self.add(last);
        self.ends_in_words = false;
        if let Some(group) = self.group.take().filter(|_| self.addresses.len() == self.group_start) {
            self.addresses.push(Address { name: None, address: None, group: Some(group) });
        }
    }
}

impl Pieces {
    fn add(&mut self, token: &str) {
        let inside = |closing: char| token[1..].strip_suffix(closing).unwrap_or(&token[1..]);
        match token.as_bytes()[0] {
            b'<' if token.len() > 1 => {
                // Of `<a> <b@c>` the first belongs to the name.
                let earlier = self.in_brackets.replace(inside('>').trim().into());
                self.phrase.extend(earlier.map(|text| format!("<{text}>")));
            }
            b'(' if token.len() > 1 => self.comment.extend([" ", &unescaped(inside(')'))]),
            b'"' if token.len() > 1 => {
                self.written.push_str(token);
                self.phrase.push_str(&unescaped(inside('"')));
            }
            _ => {
                self.written.push_str(token);
                self.phrase.push_str(token);
            }
        }
    }

    fn has_bracketed_address(&self) -> bool {
        self.in_brackets.as_ref().is_some_and(|address| address.contains('@'))
    }

    /// Each member holds a copy of the name, so it must be short.
    fn may_name_group(&self, after: &str) -> bool {
        self.in_brackets.is_none()
            && self.written.len() < 256
            && !self.written.contains('@')
            && !after.starts_with("//")
    }

    fn into_name_and_address(self) -> (Option<String>, Option<String>) {
        let written = self.written.trim();
        let (phrase, address) = match self.in_brackets {
            // A route, as in `<@relay:user@host>`, is obsolete.
            Some(address) => match address.strip_prefix('@').and_then(|route| route.split_once(':')) {
                Some((_, address)) => (&*self.phrase, as_text(address)),
                None => (&*self.phrase, as_text(&address)),
            },
            None if is_bare_address(written) => ("", as_text(&written.replace(" @", "@").replace("@ ", "@"))),
            None => (&*self.phrase, None),
        };
        let name = match (as_text(phrase), as_text(&self.comment)) {
            (Some(name), Some(comment)) => Some(format!("{name} ({comment})")),
            (name, comment) => name.or(comment),
        };
        (name, address)
    }
}

/// Whether `front, rest <address>` is one person whose name lacks its quotes, and not a local user or someone with no
/// address before another person.
fn is_one_name(front: &str, rest: &str, address: &str) -> bool {
    let is_in_address =
        front.split(' ').any(|word| word.len() > 2 && address.to_lowercase().contains(&word.to_lowercase()));
    let is_local_user =
        !front.contains([' ']) && front.starts_with(char::is_lowercase) && !rest.starts_with(char::is_lowercase);
    is_in_address || !(is_local_user || (front.contains(' ') && rest.contains(' ')))
}

fn is_bare_address(written: &str) -> bool {
    let is_one_word = written.starts_with("=?") && written.ends_with("?=");
    written.rsplit_once('@').is_some_and(|(_, domain)| !domain.contains('"')) && !is_one_word
}

/// The length of a quoted string, comment, bracketed address or encoded word, or else of one character.
fn token_len(text: &str, comments: &mut Comments) -> usize {
    let octets = text.as_bytes();
    // The window keeps a field full of unclosed marks from costing quadratic time.
    let near = &octets[..octets.len().min(1000)];
    let whole = match octets[0] {
        b'"' => closing_quote(near).map(|at| at + 1),
        // A quote after a backslash begins nothing.
        b'\\' if octets.get(1) == Some(&b'"') => Some(2),
        b'(' => comments.len_at(octets),
        b'<' => {
            near[1..].iter().position(|byte| b"<>".contains(byte)).map(|at| at + 1 + usize::from(near[at + 1] == b'>'))
        }
        b'=' => words::word_len(octets),
        _ => None,
    };
    let unclosed_address = || (octets[0] == b'<').then(|| text.find([',', ';']).unwrap_or(text.len()));
    whole.or_else(unclosed_address).unwrap_or_else(|| text.ceil_char_boundary(1))
}

fn closing_quote(quoted: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *quoted.get(at)? != b'"' {
        at += if quoted[at] == b'\\' { 2 } else { 1 };
    }
    Some(at)
}

fn unescaped(text: &str) -> String {
    let mut characters = text.chars();
    std::iter::from_fn(|| characters.next().and_then(|next| if next == '\\' { characters.next() } else { Some(next) }))
        .collect()
}

fn as_text(written: &str) -> Option<String> {
    let decoded = words::to_text(written.as_bytes(), None);
    Some(decoded.split([' ', '\t']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
        .filter(|text| !text.is_empty())
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, &self.address) {
            (Some(name), Some(address)) if name.contains([',', ';', ':', '<', '>', '@', '"', '\\', '(', ')']) => {
                write!(formatter, "\"{}\" <{address}>", name.replace('\\', "\\\\").replace('"', "\\\""))
            }
            (Some(name), Some(address)) => write!(formatter, "{name} <{address}>"),
            (Some(text), None) | (None, Some(text)) => formatter.write_str(text),
            (None, None) => formatter.write_str(self.group.as_deref().unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(value: impl AsRef<[u8]>) -> String {
        Address::join(&Address::parse_list(value.as_ref(), Some(b"shift_jis")))
    }

    #[test]
    fn what_is_written_well_comes_back() {
        for value in [
            r#""john doe"@example.org, Ada <"a,b"@example.org>"#,
            r#""Müller, \"P\"" <p@example.org>, b@example.org"#,
            "Team: Ada <a@example.org>, b@example.org;, c@example.org",
            "Saved by Blink",
        ] {
            assert_eq!(read(value), value);
        }
    }

    #[test]
    fn names_are_decoded_after_the_list_is_cut() {
        assert_eq!(read("=?utf-8?Q?caf=C3?=\r\n =?utf-8?Q?=A9?= <a@b>"), "café <a@b>");
        assert_eq!(read("=?utf-8?Q?M=C3=BCller,_P?= <a@b>, c@d"), r#""Müller, P" <a@b>, c@d"#);
        assert_eq!(read("\"=?cp932?B?k/qWew==?=\" <a@b>"), "日本 <a@b>");
        assert_eq!(read(b"\"\x95\x5c\" <a@b>, c@d"), "表 <a@b>, c@d");
        assert_eq!(read("=?utf-8?Q?x@evil=2C?= <a@b>"), r#""x@evil," <a@b>"#);
    }

    #[test]
    fn old_and_damaged_forms_lose_nothing() {
        assert_eq!(read("a@b (Ada Lovelace)"), "Ada Lovelace <a@b>");
        assert_eq!(read("Ada (Sales) <@relay:a@b>; <c@d> <e@f"), r#""Ada (Sales)" <a@b>, c@d, e@f"#);
        assert_eq!(read("\"Ada <a@b>"), r#""\"Ada" <a@b>"#);
        assert_eq!(read("<>, , undisclosed-recipients:;"), "undisclosed-recipients");
    }

    #[test]
    fn any_field_is_read() {
        let marks = ["\"", "<", ">", "(", ")", "\\", ",", ";", ":", "@", "é", " ", "=?a?q?", "?="];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let value: String = (0..random.usize(..12)).map(|_| marks[random.usize(..marks.len())]).collect();
            assert!(
                Address::parse_list(value.as_bytes(), None).iter().all(|one| !one.to_string().is_empty()),
                "{value}"
            );
        }
    }
}
