//! To whom a reply goes, and how it names what it answers ([RFC 5322, 3.6](https://www.rfc-editor.org/rfc/rfc5322#section-3.6.3)).

use foldhash::HashSet;

use super::options::Composer;
use crate::base::diag::{Error, Result};
use crate::message::conversation::{FORWARD_MARKS, REPLY_MARKS, after_mark};
use crate::message::mime::write::given::{is_usable, mailboxes, one_line, some_mailboxes};
use crate::message::mime::write::{Entity, Mailbox};
use crate::message::mime::{Address, Date, Headers, Message};

/// The first id and the latest ones stay, as [RFC 5537, 3.4.4](https://www.rfc-editor.org/rfc/rfc5537#section-3.4.4) has it.
const MOST_REFERENCES: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Reply,
    ReplyToAll,
    Forward,
}

/// The fields of the new mail, and those whom it should go to but cannot. `unique` is for its Message-ID.
pub(super) fn write(
    composer: &Composer,
    kind: Kind,
    original: &Message<'_>,
    date: Date,
    unique: &str,
) -> Result<(Entity, Vec<Address>)> {
    let (headers, from) = (original.headers(), some_mailboxes("From", std::slice::from_ref(&composer.from))?);
    let (to, cc) = recipients(kind, original, &headers, &from[0].address);
    let mut list = Recipients::default();
    let mut to = list.add(to, mailboxes("To", &composer.to)?);
    let mut cc = list.add(cc, mailboxes("Cc", &composer.cc)?);
    if to.is_empty() {
        to = std::mem::take(&mut cc);
    }
    let bcc = list.add(Vec::new(), mailboxes("Bcc", &composer.bcc)?);
    if to.is_empty() && bcc.is_empty() {
        let reason = if kind == Kind::Forward {
            "a forward needs a recipient"
        } else {
            "the message has no address to reply to; give one"
        };
        return Err(Error::invalid("To", reason));
    }
    let domain = from[0].address.rsplit('@').next().unwrap_or_default();
    let mut top = Entity::default().mailboxes("From", &from).mailboxes("To", &to).mailboxes("Cc", &cc);
    top = with_blind_copies(top, &bcc);
    let usual = subject(kind, &headers);
    top = top.text_field("Subject", composer.subject.as_deref().map_or(Ok(&*usual), |own| one_line("Subject", own))?);
    top = top.field("Date", &date.to_rfc5322());
    let answered = headers.message_id.as_deref().and_then(bracketed).filter(|_| kind != Kind::Forward);
    let ids = [
        ("Message-ID", format!("<{unique}@{domain}>")),
        ("In-Reply-To", answered.unwrap_or_default()),
        ("References", references(&headers).join(" ")),
    ];
    for (name, value) in ids.iter().filter(|(name, value)| !value.is_empty() && !composer.fields.has(name)) {
        top = top.field(name, value);
    }
    Ok((composer.fields.add_to(top)?.field("MIME-Version", "1.0"), list.unreachable))
}

/// Bare addresses stay bare, since it is a script or a sendmail that reads this field.
fn with_blind_copies(top: Entity, list: &[Mailbox]) -> Entity {
    let is_bare = |one: &Mailbox| one.name.is_none() && !one.address.contains(['(', ')', ':', '"', '\\', '[']);
    match list {
        [_, ..] if list.iter().all(is_bare) => {
            top.field("Bcc", &Vec::from_iter(list.iter().map(|one| &*one.address)).join(", "))
        }
        _ => top.mailboxes("Bcc", list),
    }
}

/// For To and for Cc. A blind copy stays blind.
fn recipients(kind: Kind, original: &Message<'_>, headers: &Headers, own: &str) -> (Vec<Address>, Vec<Address>) {
    let is_own = |one: &Address| {
        one.address.as_deref().is_some_and(|address| Mailbox::new(None, address).address.eq_ignore_ascii_case(own))
    };
    let others = |lists: &[&[Address]]| lists.concat().into_iter().filter(|one| !is_own(one)).collect::<Vec<_>>();
    let followers = original.fields().filter(|field| field.name().eq_ignore_ascii_case("Mail-Followup-To"));
    let followers: Vec<Address> = others(&[&followers.flat_map(|field| field.addresses()).collect::<Vec<_>>()]);
    let has_reply_to = headers.reply_to.iter().any(|one| one.address.as_deref().is_some_and(is_usable));
    let author = if has_reply_to { &headers.reply_to } else { &headers.from };
    // A reply to one's own mail goes where that went.
    let is_own_mail = headers.from.iter().any(is_own) && !others(&[&headers.to]).is_empty();
    let to = if is_own_mail { others(&[&headers.to]) } else { author.clone() };
    match kind {
        Kind::Forward => Default::default(),
        Kind::Reply => (to, Vec::new()),
        Kind::ReplyToAll if !followers.is_empty() => (followers, Vec::new()),
        Kind::ReplyToAll => (to, others(&[&headers.to, &headers.cc])),
    }
}

/// Each address is taken once.
#[derive(Default)]
struct Recipients {
    seen: HashSet<String>,
    unreachable: Vec<Address>,
}

impl Recipients {
    fn add(&mut self, found: Vec<Address>, given: Vec<Mailbox>) -> Vec<Mailbox> {
        let mut list = Vec::new();
        for one in found {
            match one.address.as_deref() {
                Some(address) if is_usable(address) => list.push(Mailbox::new(one.name.as_deref(), address)),
                // Such as `undisclosed-recipients:;`.
                None if one.name.is_none() => {}
                _ => self.unreachable.push(one),
            }
        }
        list.into_iter().chain(given).filter(|one| self.seen.insert(one.address.to_lowercase())).collect()
    }
}

/// One mark of its kind, whatever the language and the number of those that it had.
fn subject(kind: Kind, headers: &Headers) -> String {
    let mut original = headers.subject.as_deref().unwrap_or_default();
    // These marks are also words and names, which they are taken for in a mail that refers to no other.
    let is_first_mail = headers.in_reply_to.is_empty() && headers.references.is_empty();
    let is_word = |subject: &str| is_first_mail && after_mark(subject.trim_start(), "r vs i").is_some();
    let (mark, marks) = if kind == Kind::Forward { ("Fwd:", FORWARD_MARKS) } else { ("Re:", REPLY_MARKS) };
    while let Some(rest) = after_mark(original.trim_start(), marks).filter(|_| !is_word(original)) {
        original = rest;
    }
    format!("{mark} {}", original.trim()).trim_end().into()
}

fn bracketed(id: &str) -> Option<String> {
    let is_legal =
        (1..250).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(&byte));
    is_legal.then(|| format!("<{id}>"))
}

fn references(headers: &Headers) -> Vec<String> {
    let earlier = if headers.references.is_empty() && headers.in_reply_to.len() == 1 {
        &headers.in_reply_to
    } else {
        &headers.references
    };
    let mut ids: Vec<String> = earlier.iter().chain(&headers.message_id).filter_map(|id| bracketed(id)).collect();
    ids.dedup();
    if ids.len() > MOST_REFERENCES {
        ids.drain(1..=ids.len() - MOST_REFERENCES);
    }
    ids
}
