//! A policy from message to verdict, for a mail server's pipe or milter.
//!
//! ```
//! use mhtml::filter::{Policy, Verdict};
//!
//! let policy = Policy::from_toml("[actions]\nblock-remote = true")?;
//! let outcome = policy.apply(&std::fs::read("samples/newsletter.eml")?);
//! assert_eq!(outcome.verdict, Verdict::Pass);
//! assert!(outcome.report.contains("done=block-remote"));
//! assert!(outcome.message.starts_with(b"X-MHTML-Report:"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod actions;
mod config;
pub(crate) mod stamp;

use std::panic::{AssertUnwindSafe, catch_unwind};

use config::{Config, Trigger};

use crate::diag::names::named_enum;
use crate::diag::{Code, Error, Limits, Result, Severity};
use crate::mime::Message;
use crate::resolve::{LinkStatus, Page};

named_enum! {
    /// What becomes of a message. Of several that apply, the last in this list wins.
    #[derive(PartialOrd, Ord)]
    pub enum Verdict as "action" {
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

/// What a [`Policy`] made of a message.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What to do with the message.
    pub verdict: Verdict,
    /// Why, in printable ASCII for an SMTP reply or a log. Empty if the verdict is [`Verdict::Pass`].
    pub reason: String,
    /// The value of `X-MHTML-Report`, on one line.
    pub report: String,
    /// The message with our `X-MHTML-*` headers in place of any that it came with.
    pub message: Vec<u8>,
}

/// What to do with mail. The default only reports.
#[derive(Clone, Debug)]
#[must_use]
pub struct Policy {
    config: Config,
    limits: Limits,
}

/// An [`Outcome`] before it is written into the message.
pub(crate) struct Decision {
    pub(crate) verdict: Verdict,
    pub(crate) reason: String,
    /// The items of the report, such as `links=3`.
    pub(crate) report: Vec<String>,
    /// The message, if the policy changed it.
    pub(crate) changed: Option<Vec<u8>>,
}

impl Default for Policy {
    fn default() -> Self {
        Self::with_config(Config::default())
    }
}

impl Policy {
    fn with_config(config: Config) -> Self {
        Self { limits: config.limits.over(Limits { parts: 10_000, ..Limits::default() }), config }
    }

    /// Reads a policy in the format of docs/filter.md.
    ///
    /// # Errors
    /// [`Error::Invalid`], with the line of the fault and the nearest valid name.
    pub fn from_toml(text: &str) -> Result<Self> {
        config::parse(text).map(Self::with_config)
    }

    /// The limits in force. They allow 10,000 parts unless the configuration says otherwise.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Replaces the limits.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Judges a message. This never fails: what cannot be handled passes unchanged, with the cause in the report.
    pub fn apply(&self, message: &[u8]) -> Outcome {
        let decision = self.decide(message);
        let message = stamp::stamped(decision.changed.as_deref().unwrap_or(message), &decision);
        Outcome { verdict: decision.verdict, report: decision.report.join("; "), reason: decision.reason, message }
    }

    pub(crate) fn decide(&self, message: &[u8]) -> Decision {
        // Should the library ever panic, the mail still gets through.
        match catch_unwind(AssertUnwindSafe(|| self.try_decide(message))) {
            Ok(Ok(decision)) => decision,
            Ok(Err(error)) => self.give_up(&error.to_string(), matches!(error, Error::Limit { .. })),
            Err(_) => self.give_up("internal error", false),
        }
    }

    /// The decision on a message that could not be examined.
    pub(crate) fn give_up(&self, cause: &str, is_limit: bool) -> Decision {
        let (verdict, reason) = self.judge(|trigger| is_limit && trigger == Trigger::Limit);
        let report =
            vec![format!("verdict={verdict}"), "done=none".into(), format!("error=\"{}\"", stamp::printable(cause))];
        Decision { verdict, reason, report, changed: None }
    }

    fn try_decide(&self, input: &[u8]) -> Result<Decision> {
        let message = Message::parse_with(input, self.limits)?;
        let page = message.resolve()?;
        let has_finding_rule =
            self.config.rule.iter().flat_map(|rule| &rule.on).any(|trigger| *trigger != Trigger::Limit);
        let codes: foldhash::HashSet<Code> = match has_finding_rule {
            true => page.check()?.into_iter().map(|finding| finding.code).collect(),
            false => Default::default(),
        };
        let (verdict, reason) =
            self.judge(|trigger| matches!(trigger, Trigger::Finding(code) if codes.contains(&code)));
        let mut work = actions::Work::default();
        if verdict < Verdict::TempFail {
            work = match actions::run(&self.config.actions, &message) {
                Ok(work) => work,
                // A sender must not escape a rule by also making an action fail.
                Err(error) => {
                    let failed = self.give_up(&error.to_string(), matches!(error, Error::Limit { .. }));
                    if failed.verdict >= verdict {
                        return Ok(failed);
                    }
                    actions::Work { error: failed.report.last().cloned(), ..work }
                }
            };
        }
        let mut report = counts(&page);
        report.push(format!("verdict={verdict}"));
        report.push(format!("done={}", if work.done.is_empty() { "none".into() } else { work.done.join(",") }));
        report.extend(work.is_withheld.then(|| "withheld=signed".into()).into_iter().chain(work.error));
        Ok(Decision { verdict, reason, report, changed: work.changed })
    }

    /// The strictest verdict of the rules that apply, and the first such rule's text.
    fn judge(&self, applies: impl Fn(Trigger) -> bool) -> (Verdict, String) {
        let fired = self
            .config
            .rule
            .iter()
            .filter_map(|rule| Some((rule, rule.on.iter().copied().find(|&trigger| applies(trigger))?)));
        match fired.rev().max_by_key(|(rule, _)| rule.action.0).filter(|(rule, _)| rule.action.0 != Verdict::Pass) {
            Some((rule, trigger)) => {
                (rule.action.0, rule.text.as_ref().map_or(trigger.name(), |text| &text.0).to_owned())
            }
            None => (Verdict::Pass, String::new()),
        }
    }
}

fn counts(page: &Page<'_>) -> Vec<String> {
    let statuses: Vec<LinkStatus> = page.links().map(|link| link.status()).collect();
    let of = |wanted: LinkStatus| format!("{wanted}={}", statuses.iter().filter(|&&status| status == wanted).count());
    // A pipe delivers LF line ends, which are no fault of the sender.
    let defects = page.message().defects().iter().filter(|defect| defect.code.severity() > Severity::Note).count();
    let links = format!("links={}", statuses.len());
    vec![links, of(LinkStatus::Matched), of(LinkStatus::Missing), of(LinkStatus::Remote), format!("defects={defects}")]
}
