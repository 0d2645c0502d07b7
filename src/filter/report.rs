//! What the filter found and did, as it goes into `X-MHTML-Report`.

use std::fmt;

use crate::base::diag::names::named_enum;
use crate::base::diag::{PartId, Severity};
use crate::page::resolve::{LinkStatus, Page};

named_enum! {
    /// What becomes of a message. Of several that apply, the last in this list wins.
    #[derive(PartialOrd, Ord)]
    pub enum Verdict as "verdict" {
        /// Deliver it.
        Pass = "pass",
        /// Deliver it with an `X-MHTML-Flag` header.
        Mark = "mark",
        /// Hold it for the postmaster. It has that header too.
        Quarantine = "quarantine",
        /// Tell the sender to try again later.
        TempFail = "tempfail",
        /// Refuse it.
        Reject = "reject",
    }
}

named_enum! {
    /// A change that a policy can make to a message.
    pub enum Action as "action" {
        /// Mending labels, links and structure.
        Repair = "repair",
        /// Replacing the URLs of remote resources.
        BlockRemote = "block-remote",
        /// Replacing HTML parts by their safe view.
        Sanitize = "sanitize",
        /// Sending remote pictures through a proxy.
        ProxyRemote = "proxy-remote",
        /// Turning `winmail.dat` into ordinary parts.
        UnwrapTnef = "unwrap-tnef",
        /// Putting a notice in the place of an attachment that a rule names.
        Remove = "remove",
        /// Adding text above or below the body.
        Banner = "banner",
    }
}

named_enum! {
    /// A kind of signature.
    #[derive(PartialOrd, Ord)]
    pub enum SignatureKind as "signature" {
        /// DKIM, and with it ARC and DomainKeys.
        Dkim = "dkim",
        /// S/MIME.
        Smime = "smime",
        /// OpenPGP, as MIME or in the text.
        Pgp = "pgp",
    }
}

/// What a [`Policy`](super::Policy) found and did. It displays as the value of `X-MHTML-Report`, in ASCII on one line.
/// With `{:#}` it also names the rules and the overrides, for a log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// What to do with the message.
    pub verdict: Verdict,
    /// Why, in printable ASCII for an SMTP reply or a log. Empty if the verdict is [`Verdict::Pass`].
    pub reason: String,
    /// Of the message as it arrived, unless it could not be examined.
    pub counts: Option<Counts>,
    /// The actions that changed something.
    pub done: Vec<Action>,
    /// A courtesy, such as a repair or a banner, was left undone because it would break a signature.
    pub is_withheld: bool,
    /// A protection had to change signed content, and the message as it came is attached.
    pub has_original_attached: bool,
    /// The signatures that no longer hold, because of an action or since they cover `X-MHTML-*` fields.
    pub broken: Vec<SignatureKind>,
    /// Why the message could not be examined, or the actions not be carried out.
    pub error: Option<String>,
    /// The rule that gave the verdict: its `name`, or else its number from 1.
    pub rule: Option<String>,
    /// What set that rule off, such as `missing-part`.
    pub trigger: Option<&'static str>,
    /// Every rule that applies, in the order of the policy.
    pub applied: Vec<AppliedRule>,
    /// The numbers of the overrides that applied, from 1.
    pub overrides: Vec<usize>,
}

/// A rule that a message has set off.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AppliedRule {
    /// The rule's `name`, or else its number from 1.
    pub name: String,
    /// The rule's `action`.
    pub action: &'static str,
    /// What set it off, such as `script` or `attachment-extension`.
    pub trigger: &'static str,
    /// Where that was first found.
    pub culprit: Option<Culprit>,
}

/// What in a message set a rule off. The texts are the sender's, and not escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Culprit {
    /// A file, after those that it is packed in, as in `a.zip/setup.exe`.
    File(String),
    /// A link, as it is written.
    Link(String),
    /// A part that has no name.
    Part(PartId),
}

impl fmt::Display for AppliedRule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "rule=\"{}\"; on={}", printable(&self.name), self.trigger)?;
        match &self.culprit {
            // The end of a name is what counts.
            Some(Culprit::File(path)) => write!(
                formatter,
                "; file=\"{}\"",
                printable(&path[path.ceil_char_boundary(path.len().saturating_sub(160))..])
            ),
            Some(Culprit::Link(url)) => write!(formatter, "; link=\"{}\"", printable(url)),
            Some(Culprit::Part(id)) => write!(formatter, "; part={id}"),
            None => Ok(()),
        }
    }
}

impl Report {
    pub(super) fn passing(error: Option<String>) -> Self {
        Self {
            verdict: Verdict::Pass,
            reason: String::new(),
            counts: None,
            done: Vec::new(),
            is_withheld: false,
            has_original_attached: false,
            applied: Vec::new(),
            broken: Vec::new(),
            error,
            rule: None,
            trigger: None,
            overrides: Vec::new(),
        }
    }
}

/// The links of a message by [`LinkStatus`], and its defects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// All links, hyperlinks included.
    pub links: usize,
    /// Those that reach a part.
    pub matched: usize,
    /// Those whose target is nowhere to be had.
    pub missing: usize,
    /// Those that load from the network.
    pub remote: usize,
    /// The defects that are warnings.
    pub defects: usize,
}

impl Counts {
    pub(super) fn of(page: &Page<'_>) -> Self {
        let (mut links, mut matched, mut missing, mut remote) = (0, 0, 0, 0);
        for status in page.links().map(|link| link.status()) {
            links += 1;
            matched += usize::from(status == LinkStatus::Matched);
            missing += usize::from(status == LinkStatus::Missing);
            remote += usize::from(status == LinkStatus::Remote);
        }
        // A pipe delivers LF line ends, which are no fault of the sender.
        let defects = page.message().defects().iter().filter(|defect| defect.code.severity() > Severity::Note).count();
        Self { links, matched, missing, remote, defects }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Counts { links, matched, missing, remote, defects }) = self.counts {
            write!(
                formatter,
                "links={links}; matched={matched}; missing={missing}; remote={remote}; defects={defects}; "
            )?;
        }
        let done = listed(&self.done);
        write!(formatter, "verdict={}; done={}", self.verdict, if done.is_empty() { "none" } else { &done })?;
        formatter.write_str(if self.is_withheld { "; withheld=signed" } else { "" })?;
        if !self.broken.is_empty() {
            write!(formatter, "; broken={}", listed(&self.broken))?;
        }
        formatter.write_str(if self.has_original_attached { "; original=attached" } else { "" })?;
        if formatter.alternate() {
            self.applied.iter().try_for_each(|rule| write!(formatter, "; {rule}"))?;
            if !self.overrides.is_empty() {
                write!(formatter, "; override={}", listed(&self.overrides))?;
            }
        }
        self.error.iter().try_for_each(|error| write!(formatter, "; error=\"{}\"", printable(error)))
    }
}

fn listed(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

/// Short ASCII that can stand between quotes in a header or a log line.
pub(crate) fn printable(text: &str) -> String {
    text.chars()
        .take(160)
        .map(|character| if matches!(character, ' '..='~') && !"\"\\".contains(character) { character } else { '?' })
        .collect()
}
