//! The header fields that people read.

use super::from_outlook::LOSS_FIELD;
use super::message_ids::message_ids;
use super::{Address, Date, HeaderField, MailingList, Message, Part, header};
use crate::base::codec::words;
use crate::base::uri::{self, label};

/// The fields of a message that a mail program works with, decoded. The text is not escaped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Headers {
    /// The authors.
    pub from: Vec<Address>,
    /// The recipients.
    pub to: Vec<Address>,
    /// Those who get a copy.
    pub cc: Vec<Address>,
    /// Those who get a blind copy, which only the sender's own copy names.
    pub bcc: Vec<Address>,
    /// The subject, which in a saved page is its title.
    pub subject: Option<String>,
    /// The date, if there is one that can be read.
    pub date: Option<Date>,
    /// The Message-ID without its angle brackets.
    pub message_id: Option<String>,
    /// The ids of the messages that this one answers, without their angle brackets.
    pub in_reply_to: Vec<String>,
    /// The ids of the conversation so far, oldest first.
    pub references: Vec<String>,
    /// Where the author wants replies to go.
    pub reply_to: Vec<Address>,
    /// Who sent it for the author.
    pub sender: Option<Address>,
    /// The mailing list that it came through.
    pub list: Option<MailingList>,
}

impl Headers {
    fn of<'m>(fields: impl Iterator<Item = HeaderField<'m>>) -> Self {
        let (mut headers, mut subject, mut date) = (Self::default(), None, None);
        for field in fields {
            match &*field.name().to_ascii_lowercase() {
                // Some writers give each recipient a field. Of the other fields the first counts.
                "from" => headers.from.extend(field.addresses()),
                "to" => headers.to.extend(field.addresses()),
                "cc" => headers.cc.extend(field.addresses()),
                "bcc" => headers.bcc.extend(field.addresses()),
                "reply-to" => headers.reply_to.extend(field.addresses()),
                "sender" if headers.sender.is_none() => headers.sender = field.addresses().into_iter().next(),
                "subject" if subject.is_none() => subject = Some(field.text()),
                "date" if date.is_none() => date = Some(field.text()),
                "message-id" if headers.message_id.is_none() => {
                    headers.message_id = Some(uri::from_octets(&label::bare_id(field.raw())).into_owned());
                }
                "in-reply-to" if headers.in_reply_to.is_empty() => headers.in_reply_to = message_ids(field.raw()),
                "references" if headers.references.is_empty() => headers.references = message_ids(field.raw()),
                name if let Some(kind) = name.strip_prefix("list-") => {
                    headers.list.get_or_insert_default().note(kind, field)
                }
                _ => {}
            }
        }
        Self {
            subject: subject.filter(|subject| !subject.is_empty()),
            date: date.and_then(|date| date.parse().ok()),
            ..headers
        }
    }
}

impl Message<'_> {
    /// The fields that a reader is shown, decoded.
    pub fn headers(&self) -> Headers {
        self.top().headers()
    }

    /// When the message arrived, for one whose Date is missing or unreadable: by its latest Received field, or else by a
    /// `From ` line above its header.
    pub fn arrival_date(&self) -> Option<Date> {
        let top = self.top();
        let mut received = header::fields(top.raw_header()).filter(|field| field.is("Received"));
        let in_field = received.find_map(|field| String::from_utf8_lossy(field.value).rsplit_once(';')?.1.parse().ok());
        in_field.or_else(|| {
            let above = &self.input()[..top.header_span().start];
            Date::in_from_line(&above[memchr::memmem::find(above, b"From ")?..])
        })
    }

    /// Whether this is mail rather than a saved page, to judge by its header.
    pub fn is_mail(&self) -> bool {
        self.top().heads_mail()
    }
}

impl Part<'_> {
    /// The fields of the message that this part heads.
    pub(crate) fn headers(&self) -> Headers {
        Headers::of(self.fields())
    }

    /// The fields that are shown above a message, as far as it has them.
    pub(crate) fn shown_fields(&self) -> Vec<(&'static str, String)> {
        let is_shown =
            |name: &str| ["From", "To", "Cc", "Bcc", "Subject"].iter().any(|own| name.eq_ignore_ascii_case(own));
        let headers = Headers::of(self.fields().filter(|field| is_shown(field.name())));
        let rows = [
            ("From", Address::join(&headers.from)),
            ("To", Address::join(&headers.to)),
            ("Cc", Address::join(&headers.cc)),
            ("Bcc", Address::join(&headers.bcc)),
            ("Date", self.header("Date").unwrap_or_default()),
            ("Subject", headers.subject.unwrap_or_default()),
        ];
        rows.into_iter().filter(|(_, value)| !value.is_empty()).collect()
    }

    /// What the message that this part heads says it has lost when it was converted.
    pub(crate) fn losses(&self) -> Vec<String> {
        let block = if self.is_message_top() { self.raw_header() } else { &[] };
        header::values_of(block, LOSS_FIELD).map(|value| words::to_text(value, None)).collect()
    }

    /// Browsers write From, Subject and Date too, but no recipient; and they give the page its location.
    pub(crate) fn heads_mail(&self) -> bool {
        let has = |name: &str| self.raw_field(name).is_some_and(|value| !value.trim_ascii().is_empty());
        if ["Received", "To", "Cc", "Bcc", "Newsgroups"].into_iter().any(has) {
            return true;
        }
        let has_author = self.raw_field("From").is_some_and(|from| from.contains(&b'@'));
        let root = self.root();
        let is_located = root.is_some_and(|root| root.location_octets().is_some());
        let is_html = root.is_some_and(|root| super::media::is_html(&root.media_type()));
        // A page that `pack` has labelled with ids has a subject and no location either.
        let is_packed = || root.and_then(|root| root.content_id()).is_some_and(|id| id.ends_with("@mhtml.invalid"));
        let is_saved = self.raw_field("From").is_some_and(|from| from.contains(&b'<'));
        let is_draft =
            || ["Subject", "Message-ID", "X-Unsent", "X-Mailer"].into_iter().any(has) && !is_saved && !is_packed();
        (has_author && has("Message-ID")) || (!is_located && (has_author || !is_html || is_draft()))
    }
}

#[cfg(test)]
mod tests {
    use crate::Message;

    #[test]
    fn fields_are_decoded() {
        let input = b"From: =?iso-8859-1?q?J=F6rg?= <j@example.org>\nTo: a@example.org, Ren\xe9e <r@example.org>\n\
            Cc: =?iso-8859-1?Q?M\xfcller?= <m@example.org>\nDate: Sat, 3 Jan 2026 10:00:00 +0100\n\nx";
        let headers = Message::parse(input).unwrap().headers();
        assert_eq!(headers.from[0].to_string(), "Jörg <j@example.org>");
        assert_eq!(headers.to[1].to_string(), "Renée <r@example.org>");
        assert_eq!(headers.cc[0].to_string(), "Müller <m@example.org>");
        assert_eq!(headers.date.unwrap().to_string(), "2026-01-03T10:00:00+01:00");
    }
}
