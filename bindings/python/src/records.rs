//! Frozen copies of the library's results.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;

macro_rules! records {
    ($($(#[$meta:meta])* $name:ident { $($field:ident: $kind:ty),+ })+) => {$(
        $(#[$meta])*
        #[pyclass(frozen, get_all, eq, module = "mhtml")]
        #[derive(Clone, PartialEq)]
        pub struct $name {
            $($field: $kind),+
        }

        #[pymethods]
        impl $name {
            fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
                let fields = [$(format!("{}={}", stringify!($field), this.getattr(stringify!($field))?.repr()?)),+];
                Ok(format!("{}({})", stringify!($name), fields.join(", ")))
            }
        }
    )+};
}

records! {
    /// The fields that a reader is shown, decoded. The date is in RFC 3339.
    Headers { from_: Vec<String>, to: Vec<String>, cc: Vec<String>, subject: Option<String>, date: Option<String>, message_id: Option<String>,
        bcc: Vec<String>, reply_to: Vec<String>, sender: Option<String>, in_reply_to: Vec<String>, references: Vec<String>,
        mailing_list: Option<MailingList>
    }
    /// The List-* fields. All but `id` and `name` are URLs.
    MailingList {
        id: Option<String>, name: Option<String>, post: Vec<String>, unsubscribe: Vec<String>,
        has_one_click_unsubscribe: bool, subscribe: Vec<String>, help: Vec<String>, owner: Vec<String>, archive: Vec<String>
    }

    /// One header field, decoded and as it is written.
    Field { name: String, value: String, raw: Vec<u8> }

    /// One of a list of addresses.
    Address { name: Option<String>, address: Option<String>, group: Option<String> }

    /// A link that leads out of a message. It is deceptive if its text shows another host.
    Hyperlink { url: String, text: String, is_deceptive: bool }

    /// A reply, and the recipients who are left out for lack of a usable address.
    Reply { data: Vec<u8>, left_out: Vec<Address> }

    /// A link in `file` whose target was not packed.
    Omission { file: PathBuf, link: String, reason: &'static str }

    /// A new message.
    Packed { data: Vec<u8>, omissions: Vec<Omission> }

    /// One message of a file or folder, as MIME, with what its mailbox knows of it.
    Item {
        name: String, data: Vec<u8>, folder: Vec<String>, labels: Vec<String>, flags: Vec<&'static str>,
        arrival_date: Option<String>
    }

    /// What a policy made of a message. `report` is the value of X-MHTML-Report.
    Outcome {
        data: Vec<u8>, verdict: &'static str, reason: String, rule: Option<String>, done: Vec<&'static str>,
        broken: Vec<&'static str>, is_withheld: bool, error: Option<String>, report: String
    }

    /// How many bytes of the inputs have been taken in hand, and why a message has just failed, if one has.
    Progress { done: u64, total: u64, failure: Option<String> }

    /// What became of the messages in one run. Those that are incomplete have links that find no part.
    Summary {
        converted: usize, unchanged: usize, failed: usize, incomplete: usize, skipped: Vec<PathBuf>,
        left_out: BTreeMap<&'static str, usize>, not_found: Vec<String>
    }

    /// One part of a message. A container has no size.
    Part { id: String, media_type: String, size: Option<usize>, location: Option<String>, content_id: Option<String>, file_name: Option<String> }
    /// A URL in the part `source`, and the part `target` that it reaches.
    Link { source: String, text: String, url: String, target: Option<String>, rule: Option<&'static str>, kind: &'static str, status: &'static str }
    /// Damage that was read past.
    Defect { code: &'static str, part: String, offset: usize }
    /// Something that is wrong. The offset is in the message or, if there is a line, in the part's body.
    Finding {
        code: &'static str, severity: &'static str, part: String, offset: usize, line: Option<usize>,
        column: Option<usize>, problem: String, suggestion: Option<String>, advice: &'static str
    }
    /// A file that the body does not show. Its name is untrusted text.
    Attachment { part: String, name: String, media_type: String, size: usize }
    /// A message made safe to show. Only `html` is escaped.
    View { html: String, text: String, preview: String, headers: Headers, attachments: Vec<Attachment>, blocked: Vec<String>,
        new_text: String, deceptive_links: Vec<Hyperlink>
    }
    /// One thing that a repair did.
    Change { kind: &'static str, part: String, description: String }
    /// A repaired message. If a signature kept it from being changed, `is_withheld` is true.
    Repaired { data: Vec<u8>, changes: Vec<Change>, is_withheld: bool, tolerant_link_count: usize }
}

impl From<mhtml::Headers> for Headers {
    fn from(headers: mhtml::Headers) -> Self {
        let [from_, to, cc, bcc, reply_to] = [headers.from, headers.to, headers.cc, headers.bcc, headers.reply_to]
            .map(|list| list.iter().map(ToString::to_string).collect());
        Self {
            from_,
            to,
            cc,
            subject: headers.subject,
            date: headers.date.map(|date| date.to_string()),
            message_id: headers.message_id,
            bcc,
            reply_to,
            sender: headers.sender.map(|sender| sender.to_string()),
            in_reply_to: headers.in_reply_to,
            references: headers.references,
            mailing_list: headers.list.map(Into::into),
        }
    }
}

impl From<mhtml::Part<'_>> for Part {
    fn from(part: mhtml::Part<'_>) -> Self {
        Self {
            id: part.id().to_string(),
            media_type: part.media_type().into_owned(),
            size: (!part.is_container()).then(|| part.size()),
            location: part.content_location(),
            content_id: part.content_id(),
            file_name: part.file_name(),
        }
    }
}

impl From<mhtml::Link<'_>> for Link {
    fn from(link: mhtml::Link<'_>) -> Self {
        Self {
            source: link.source().id().to_string(),
            text: link.text().into(),
            url: link.url().into_owned(),
            target: link.target().map(|part| part.id().to_string()),
            rule: link.rule().map(mhtml::MatchRule::name),
            kind: link.kind().name(),
            status: link.status().name(),
        }
    }
}

impl From<mhtml::Defect> for Defect {
    fn from(defect: mhtml::Defect) -> Self {
        Self { code: defect.code.name(), part: defect.part.to_string(), offset: defect.offset }
    }
}

impl From<mhtml::Finding> for Finding {
    fn from(finding: mhtml::Finding) -> Self {
        Self {
            code: finding.code.name(),
            severity: finding.severity.name(),
            part: finding.part.to_string(),
            offset: finding.position.offset,
            line: finding.position.line_and_column.map(|place| place.0),
            column: finding.position.line_and_column.map(|place| place.1),
            problem: finding.problem,
            suggestion: finding.suggestion.map(|part| part.to_string()),
            advice: finding.code.advice(),
        }
    }
}

impl From<mhtml::Attachment> for Attachment {
    fn from(mhtml::Attachment { part, name, media_type, size, .. }: mhtml::Attachment) -> Self {
        Self { part: part.to_string(), name, media_type, size }
    }
}

impl From<mhtml::View> for View {
    fn from(view: mhtml::View) -> Self {
        let mhtml::View { html, text, new_text, preview, headers, attachments, blocked, deceptive_links, .. } = view;
        let (attachments, deceptive_links) = (each(attachments), each(deceptive_links));
        Self { html, text, new_text, preview, headers: headers.into(), attachments, blocked, deceptive_links }
    }
}

impl From<mhtml::Repaired> for Repaired {
    fn from(mhtml::Repaired { bytes, changes, is_withheld, tolerant_link_count, .. }: mhtml::Repaired) -> Self {
        let change = |mhtml::Change { kind, part, description, .. }| Change {
            kind: kind.name(),
            part: part.to_string(),
            description,
        };
        Self { data: bytes, changes: changes.into_iter().map(change).collect(), is_withheld, tolerant_link_count }
    }
}

fn each<T, R: From<T>>(items: Vec<T>) -> Vec<R> {
    items.into_iter().map(R::from).collect()
}

impl From<mhtml::MailingList> for MailingList {
    fn from(list: mhtml::MailingList) -> Self {
        let mhtml::MailingList {
            id,
            name,
            post,
            unsubscribe,
            has_one_click_unsubscribe,
            subscribe,
            help,
            owner,
            archive,
            ..
        } = list;
        Self { id, name, post, unsubscribe, has_one_click_unsubscribe, subscribe, help, owner, archive }
    }
}

impl From<mhtml::HeaderField<'_>> for Field {
    fn from(field: mhtml::HeaderField<'_>) -> Self {
        Self { name: field.name().into(), value: field.text(), raw: field.raw().into() }
    }
}

impl From<mhtml::Address> for Address {
    fn from(mhtml::Address { name, address, group, .. }: mhtml::Address) -> Self {
        Self { name, address, group }
    }
}

impl From<mhtml::Hyperlink> for Hyperlink {
    fn from(mhtml::Hyperlink { url, text, is_deceptive, .. }: mhtml::Hyperlink) -> Self {
        Self { url, text, is_deceptive }
    }
}

impl Reply {
    pub fn new(data: Vec<u8>, left_out: Vec<mhtml::Address>) -> Self {
        Self { data, left_out: each(left_out) }
    }
}

impl From<mhtml::Omission> for Omission {
    fn from(mhtml::Omission { file, link, reason, .. }: mhtml::Omission) -> Self {
        Self { file, link, reason: reason.name() }
    }
}

impl Packed {
    pub fn new(data: Vec<u8>, omissions: Vec<mhtml::Omission>) -> Self {
        Self { data, omissions: each(omissions) }
    }
}

impl From<mhtml::source::Item> for Item {
    fn from(mhtml::source::Item { name, bytes, state, .. }: mhtml::source::Item) -> Self {
        let (flags, arrival_date) =
            (state.flags.iter().map(|flag| flag.name()).collect(), state.arrival_date.map(|date| date.to_string()));
        Self { name, data: bytes.to_vec(), folder: state.folder, labels: state.labels, flags, arrival_date }
    }
}

impl From<mhtml::filter::Outcome> for Outcome {
    fn from(mhtml::filter::Outcome { report, bytes, .. }: mhtml::filter::Outcome) -> Self {
        Self {
            report: report.to_string(),
            data: bytes,
            verdict: report.verdict.name(),
            reason: report.reason,
            rule: report.rule,
            done: report.done.iter().map(|action| action.name()).collect(),
            broken: report.broken.iter().map(|kind| kind.name()).collect(),
            is_withheld: report.is_withheld,
            error: report.error,
        }
    }
}

impl Progress {
    pub fn new(done: u64, total: u64, failure: Option<String>) -> Self {
        Self { done, total, failure }
    }
}

impl From<mhtml::batch::Summary> for Summary {
    fn from(summary: mhtml::batch::Summary) -> Self {
        let mhtml::batch::Summary { converted, unchanged, failed, incomplete, skipped, left_out, not_found, .. } =
            summary;
        let left_out = left_out.into_iter().map(|(reason, count)| (reason.name(), count)).collect();
        Self { converted, unchanged, failed, incomplete, skipped, left_out, not_found }
    }
}
