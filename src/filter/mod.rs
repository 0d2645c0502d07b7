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
pub(crate) mod supervisor;
#[cfg(feature = "milter")]
pub(crate) mod tally;
mod treatment;
mod values;

use std::io::{self, Write};
use std::sync::Arc;

use actions::Work;
pub use actions::blocked_url;
use config::Config;
pub use envelope::{Direction, Envelope};
use plan::Plan;
pub use report::{Action, Counts, Report, SignatureKind, Verdict};
use rules::{Evidence, Rules, Trigger};
use supervisor::{NoRoom, Supervisor};

use crate::base::diag::{Limit, Limits, Result, contain_panic};
use crate::message::mime::{Budget, Message};
use crate::page::resolve::MatchLevel;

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
    /// [`Error::Invalid`](crate::Error::Invalid), with the line of the fault and the nearest valid name.
    pub fn from_toml(text: &str) -> Result<Self> {
        config::parse(text).map(Self::with_config)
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

    /// Judges a message. This never fails: what cannot be handled stays unchanged, with the cause in the report.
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
        let (mut report, changed) = self.decide(message, None);
        stamp::SignedFields::of(message).amend(&mut report);
        (report, changed)
    }

    /// The report, and the message if the policy changed it.
    pub(crate) fn decide(&self, message: &[u8], supervisor: Option<&dyn Supervisor>) -> (Report, Option<Vec<u8>>) {
        contain_panic(|| self.try_decide(message, supervisor)).unwrap_or_else(|error| {
            let mut evidence = Evidence::default();
            evidence.add_error(&error);
            (self.rules().judge(&evidence), None)
        })
    }

    /// The report, if it can be had for so little that handing the message to another thread would cost more.
    #[cfg(feature = "milter")]
    pub(crate) fn decide_at_once(&self, message: &[u8], take_room: impl FnOnce(usize) -> bool) -> Option<Report> {
        const LONGEST: usize = 128 << 10;
        const MOST_WORK: u64 = 2 << 20;
        if message.len() > LONGEST || self.plan().in_order().next().is_some() || self.rules().ask_for_content() {
            return None;
        }
        if !take_room(memory::at_the_very_most(message.len()) + MOST_WORK as usize) {
            return None;
        }
        let frugal = self.clone().with_limit(Limit::Work, self.limits.work_for(message.len()).min(MOST_WORK) as usize);
        Some(frugal.decide(message, None).0).filter(|report| report.error.is_none())
    }

    /// The report on a message that is not examined, since it is past a limit.
    pub(crate) fn judge_past_limit(&self, cause: String) -> Report {
        self.rules().judge(&Evidence::past_limit(cause))
    }

    /// The load is no fault of this message, so it must not be refused for good.
    pub(crate) fn judge_without_room(&self, NoRoom(cause): NoRoom) -> Report {
        let report = self.judge_past_limit(cause);
        Report { verdict: report.verdict.min(Verdict::TempFail), ..report }
    }

    fn rules(&self) -> Rules<'_> {
        Rules::new(&self.config.rule, &self.envelope)
    }

    fn plan(&self) -> Plan<'_> {
        let Config { actions, overrides, proxy, .. } = &*self.config;
        Plan::new(actions, overrides, proxy.as_ref(), &self.envelope)
    }

    fn try_decide(&self, input: &[u8], supervisor: Option<&dyn Supervisor>) -> Result<(Report, Option<Vec<u8>>)> {
        let (rules, plan) = (self.rules(), self.plan());
        let opens_outlook_formats = plan.unwraps_tnef || rules.ask_for_content();
        let message = Message::parse_with(input, self.limits)?.opening_outlook_formats(opens_outlook_formats);
        let budget = Budget::new(&message).until(supervisor.map(Supervisor::is_abandoned));
        if let Some(supervisor) = supervisor
            && let Err(no_room) =
                memory::make_room(&message, plan.in_order().next().is_some() || rules.ask_for_files(), supervisor)
        {
            return Ok((self.judge_without_room(no_room), None));
        }
        let page = message.resolve_within(MatchLevel::default(), &budget)?;
        let (mut evidence, counts) = (rules.gather_evidence(&page, &budget), Some(Counts::of(&page)));
        drop(page);
        let report = rules.judge(&evidence);
        if !self.passes_on(&report) {
            return Ok((Report { counts, ..report }, None));
        }
        let spared = self.config.signatures.counted(&message).without(plan.breakable);
        let Work { changed, done, is_withheld, broken, error } = actions::run(&plan, spared, &message, &budget);
        if let Some(error) = error {
            evidence.add_error(&error);
        }
        if is_withheld {
            evidence.add(Trigger::Withheld);
        }
        let (broken, overrides) = (signatures::kinds(broken), plan.overrides);
        Ok((Report { counts, done, is_withheld, broken, overrides, ..rules.judge(&evidence) }, changed))
    }
}
