//! A policy from message to verdict, for a mail server's pipe or milter.
//!
//! ```
//! use mhtml::filter::{Action, Policy, Verdict};
//!
//! let policy = Policy::from_toml("[actions]\nblock-remote = true")?;
//! let outcome = policy.apply(&std::fs::read("samples/newsletter.eml")?);
//! assert_eq!((outcome.report.verdict, outcome.report.done), (Verdict::Pass, vec![Action::BlockRemote]));
//! assert!(outcome.bytes.starts_with(b"X-MHTML-Report:"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// It uses every folder up to `edit`, and not `archive`.

mod actions;
mod banner;
mod config;
mod envelope;
mod memory;
#[cfg(feature = "milter")]
pub(crate) mod milter;
mod pattern;
mod plan;
mod proxy;
pub(crate) mod report;
mod rules;
mod signatures;
pub(crate) mod stamp;
#[cfg(feature = "milter")]
pub(crate) mod tally;
mod treatment;
mod values;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use actions::Orders;
pub use actions::blocked_url;
use config::Config;
pub use envelope::{Direction, Envelope};
use plan::Plan;
pub use report::{Action, AppliedRule, Counts, Culprit, Report, SignatureKind, Verdict};
use rules::{Evidence, Rules, Trigger};

use crate::base::diag::{Error, Limit, Limits, Result, contain_panic};
use crate::message::mime::{Budget, Message, Supervisor, front_within_limits};
use crate::page::resolve::{MatchLevel, Page};

/// What a [`Policy`] made of a message.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The verdict, and what was found and done.
    pub report: Report,
    /// The message with our `X-MHTML-*` headers in place of any that it came with.
    pub bytes: Vec<u8>,
}

/// What to do with mail. The default only reports.
#[derive(Clone, Debug)]
#[must_use]
pub struct Policy {
    config: Arc<Config>,
    limits: Limits,
    envelope: Envelope,
    always_writes: bool,
}

/// What a milter knows of a message besides its bytes.
#[derive(Clone, Default)]
pub(crate) struct Circumstances {
    pub(crate) supervisor: Option<Arc<dyn Supervisor>>,
    /// Why the bytes are only the front of the message.
    pub(crate) cut_short: Option<String>,
    /// The mail server takes no changes to the body.
    pub(crate) is_read_only: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self::with_config(Config::default())
    }
}

impl Policy {
    fn with_config(config: Config) -> Self {
        let limits = config.limits.over(Limits::default().with(Limit::Parts, 10_000).with(Limit::Time, 10));
        Self { config: config.into(), limits, envelope: Envelope::new(), always_writes: false }
    }

    /// Reads a policy. This one has every key:
    ///
    /// ```toml
    #[doc = include_str!("../../samples/policy.toml")]
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`], with the line of the fault and the nearest valid name.
    pub fn from_toml(text: &str) -> Result<Self> {
        config::parse(text, Path::new("")).map(Self::with_config)
    }

    /// Like [`from_toml`](Self::from_toml), but the files of its banners are looked for beside the policy, and not in the
    /// working directory.
    ///
    /// # Errors
    /// Also [`Error::File`].
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let text = std::fs::read_to_string(path).map_err(Error::file(path))?;
        config::parse(&text, path.parent().unwrap_or(Path::new(""))).map(Self::with_config)
    }

    /// The limits in force. They allow 10,000 parts and 10 seconds unless the configuration says otherwise.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Changes one limit.
    pub fn with_limit(self, limit: Limit, value: usize) -> Self {
        Self { limits: self.limits.with(limit, value), ..self }
    }

    /// Carries out the actions on a message that is to be refused too, and writes it, for where refusing is no longer
    /// possible. The verdict is in its `X-MHTML-Flag`.
    pub fn always_write(self, always_writes: bool) -> Self {
        Self { always_writes, ..self }
    }

    /// This policy as it is for one message, with the rules and overrides that fit `envelope`. It is cheap to make.
    pub fn for_envelope(&self, envelope: Envelope) -> Self {
        Self { envelope, ..self.clone() }
    }

    /// Judges a message. This never fails: what cannot be handled stays unchanged, with the cause in the report,
    /// and is quarantined if the policy has a protection.
    pub fn apply(&self, message: &[u8]) -> Outcome {
        let (report, changed) = self.decide_for_stamp(message);
        let message = changed.as_deref().unwrap_or(message);
        Outcome { bytes: stamp::splices(message, &report).apply(message), report }
    }

    /// Like [`apply`](Self::apply), but writes the message to `out` without making a copy of it, and writes nothing if
    /// the verdict is to refuse it.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn apply_and_write(&self, message: &[u8], mut out: impl Write) -> io::Result<Report> {
        let (report, changed) = self.decide_for_stamp(message);
        if self.passes_on(&report) {
            let message = changed.as_deref().unwrap_or(message);
            stamp::splices(message, &report).write(message, &mut out)?;
            out.flush()?;
        }
        Ok(report)
    }

    fn passes_on(&self, report: &Report) -> bool {
        self.always_writes || report.verdict < Verdict::TempFail
    }

    fn decide_for_stamp(&self, message: &[u8]) -> (Report, Option<Vec<u8>>) {
        let (mut report, changed) = self.decide(message, Circumstances::default());
        stamp::SignedFields::of(message).amend(&mut report);
        (report, changed)
    }

    /// Whether the policy has neither a rule nor an action, and so lets everything pass.
    pub(crate) fn only_reports(&self) -> bool {
        self.rules().is_empty() && self.plan().in_order().next().is_none()
    }

    fn protects(&self) -> bool {
        let plan = self.plan();
        !self.rules().is_empty() || plan.in_order().any(|action| plan.is_protection(action))
    }

    /// The report, and the message if the policy changed it.
    pub(crate) fn decide(&self, message: &[u8], circumstances: Circumstances) -> (Report, Option<Vec<u8>>) {
        let mut evidence = Evidence::default();
        circumstances.cut_short.iter().for_each(|cause| evidence.add_limit(cause));
        contain_panic(|| self.try_decide(message, circumstances, &mut evidence)).unwrap_or_else(|error| {
            evidence.add_failure(&error);
            (self.judge(&evidence), None)
        })
    }

    /// The report, if it can be had for so little that handing the message to another thread would cost more.
    #[cfg(feature = "milter")]
    pub(crate) fn decide_at_once(&self, message: &[u8], take_room: impl FnOnce(usize) -> bool) -> Option<Report> {
        const LONGEST: usize = 128 << 10;
        const MOST_WORK: u64 = 2 << 20;
        if message.len() > LONGEST
            || !self.only_reports()
            || !take_room(memory::at_the_very_most(message.len()) + MOST_WORK as usize)
        {
            return None;
        }
        let frugal = self.clone().with_limit(Limit::Work, self.limits.work_for(message.len()).min(MOST_WORK) as usize);
        Some(frugal.decide(message, Circumstances::default()).0).filter(|report| report.error.is_none())
    }

    /// The report on a message for which the milter is too busy now. That is no fault of the message, so no rule has a say.
    pub(crate) fn defer(&self, cause: String) -> Report {
        let report = Report::passing(Some(cause));
        if self.only_reports() {
            report
        } else {
            Report { verdict: Verdict::TempFail, reason: "Too busy, try again later".into(), ..report }
        }
    }

    fn judge(&self, evidence: &Evidence) -> Report {
        self.rules().judge(evidence, self.protects())
    }

    fn rules(&self) -> Rules<'_> {
        Rules::new(&self.config.rule, &self.envelope)
    }

    fn plan(&self) -> Plan<'_> {
        let Config { actions, overrides, proxy, .. } = &*self.config;
        Plan::new(actions, overrides, proxy.as_ref(), &self.envelope)
    }

    fn try_decide(
        &self,
        input: &[u8],
        circumstances: Circumstances,
        evidence: &mut Evidence,
    ) -> Result<(Report, Option<Vec<u8>>)> {
        let (rules, plan, protects) = (self.rules(), self.plan(), self.protects());
        let mut is_whole = circumstances.cut_short.is_none();
        let message = match Message::parse_with(input, self.limits) {
            // What stands before the limit still counts.
            Err(error @ Error::Limit { .. }) if !rules.is_empty() => {
                evidence.add_failure(&error);
                is_whole = false;
                Message::parse_with(front_within_limits(input, &self.limits), self.limits)?
            }
            parsed => parsed?,
        };
        let message = message.opening_outlook_formats(protects || plan.unwraps_tnef);
        let budget = Budget::for_filter(&message, circumstances.supervisor);
        let counts = self.examine(&message, &budget, evidence).filter(|_| is_whole);
        let report = Report { counts, ..self.judge(evidence) };
        let removing = Some(&rules).filter(|rules| rules.want_files_removed(evidence));
        if counts.is_none() || !self.passes_on(&report) {
            return Ok((report, None));
        }
        let spared = self.config.signatures.counted(&message).without(plan.breakable);
        let mut work = actions::run(Orders { plan: &plan, removing, budget: &budget }, spared, &message);
        // The milter's reply has a copy.
        let refusal = match &work.changed {
            Some(_) if circumstances.is_read_only => {
                Some(Error::invalid("milter", "the mail server allows no changes"))
            }
            changed => budget.take_memory(2 * changed.as_ref().map_or(0, Vec::len)).err(),
        };
        if let Some(error) = refusal {
            let is_protected = work.done.iter().any(|action| plan.is_protection(*action));
            let (failure, error) = if is_protected { (Some(error), None) } else { (work.failure, Some(error)) };
            work = actions::Work { failure, error, ..Default::default() };
        }
        evidence.has_removed_files = work.done.contains(&Action::Remove) && work.failure.is_none();
        work.failure.iter().for_each(|error| evidence.add_failure(error));
        work.error.iter().for_each(|error| evidence.add_error(error));
        if work.is_withheld {
            evidence.add(Trigger::Withheld, || None);
        }
        let actions::Work { changed, done, is_withheld, broken, has_original_attached, .. } = work;
        let (broken, overrides) = (signatures::kinds(broken), plan.overrides);
        Ok((
            Report { counts, done, is_withheld, broken, has_original_attached, overrides, ..self.judge(evidence) },
            changed,
        ))
    }

    /// Gathers the evidence. There are counts if the links could be matched.
    fn examine(&self, message: &Message<'_>, budget: &Budget, evidence: &mut Evidence) -> Option<Counts> {
        memory::open_all(message, budget).inspect_err(|error| evidence.add_failure(error)).ok()?;
        let _scope = budget.memory_scope();
        let page =
            message.resolve_within(MatchLevel::default(), budget).inspect_err(|error| evidence.add_failure(error)).ok();
        if self.protects() {
            self.rules().examine(message, page.as_ref(), budget, evidence);
        } else {
            page.iter().filter_map(Page::wrapping_past_limit).for_each(|error| evidence.add_failure(&error));
        }
        page.as_ref().map(Counts::of)
    }
}
