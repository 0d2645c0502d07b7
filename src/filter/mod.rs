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

mod actions;
mod block_remote;
mod charsets;
mod config;
mod content;
mod memory;
pub(crate) mod report;
mod sanitize;
mod signatures;
pub(crate) mod stamp;
pub(crate) mod supervisor;
mod values;

use std::collections::BTreeSet;
use std::io::{self, Write};

use config::{Config, Trigger};
pub use report::{Action, Counts, Report, SignatureKind, Verdict};
use supervisor::{NoRoom, Supervisor};

use crate::diag::{Error, FindingCode, Limit, Limits, Result, contain_panic};
use crate::mime::{Budget, Message};
use crate::resolve::MatchLevel;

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
    config: Config,
    limits: Limits,
}

impl Default for Policy {
    fn default() -> Self {
        Self::with_config(Config::default())
    }
}

impl Policy {
    fn with_config(config: Config) -> Self {
        Self { limits: config.limits.over(Limits::default().with(Limit::Parts, 10_000).with(Limit::Time, 10)), config }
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
        if report.verdict < Verdict::TempFail {
            let message = changed.as_deref().unwrap_or(message);
            stamp::splices(message, &report).write(message, &mut out)?;
            out.flush()?;
        }
        Ok(report)
    }

    fn decide_for_stamp(&self, message: &[u8]) -> (Report, Option<Vec<u8>>) {
        let (mut report, changed) = self.decide(message, None);
        stamp::SignedFields::of(message).amend(&mut report);
        (report, changed)
    }

    /// The report, and the message if the policy changed it.
    pub(crate) fn decide(&self, message: &[u8], supervisor: Option<&dyn Supervisor>) -> (Report, Option<Vec<u8>>) {
        contain_panic(|| self.try_decide(message, supervisor)).unwrap_or_else(|error| {
            // The cause of a panic may quote the message, which no report or log does.
            let cause =
                if matches!(error, Error::Internal { .. }) { "internal error".into() } else { error.to_string() };
            (self.judge(&triggers_of(&error), Some(cause)), None)
        })
    }

    /// The report on a message that is not examined, since it is past a limit.
    pub(crate) fn judge_past_limit(&self, cause: String) -> Report {
        self.judge(&[Trigger::Error, Trigger::Limit], Some(cause))
    }

    /// The load is no fault of this message, so it must not be refused for good.
    pub(crate) fn judge_without_room(&self, NoRoom(cause): NoRoom) -> Report {
        let report = self.judge_past_limit(cause);
        Report { verdict: report.verdict.min(Verdict::TempFail), ..report }
    }

    fn make_room(&self, message: &Message<'_>, supervisor: &dyn Supervisor) -> Result<(), NoRoom> {
        supervisor.make_room(memory::for_opening(message))?;
        supervisor.make_room(memory::for_examining(message, self.config.actions.in_order().next().is_some()))
    }

    fn try_decide(&self, input: &[u8], supervisor: Option<&dyn Supervisor>) -> Result<(Report, Option<Vec<u8>>)> {
        let message = Message::parse_with(input, Limits { opens_outlook_formats: false, ..self.limits })?;
        let budget = Budget::new(&message).until(supervisor.map(Supervisor::is_abandoned));
        if let Some(Err(no_room)) = supervisor.map(|supervisor| self.make_room(&message, supervisor)) {
            return Ok((self.judge_without_room(no_room), None));
        }
        let page = message.resolve_within(MatchLevel::default(), &budget)?;
        let mut triggers = Vec::new();
        // A sender must not escape a rule or an action by making another step fail, so each goes on after an error.
        let mut error = page.wrapping_past_limit();
        if self.config.rule.iter().flat_map(|rule| &rule.on).any(|trigger| matches!(trigger, Trigger::Finding(_))) {
            match page.check_within(&budget) {
                Ok(findings) => {
                    let codes: BTreeSet<FindingCode> = findings.into_iter().map(|finding| finding.code).collect();
                    triggers.extend(codes.into_iter().map(Trigger::Finding));
                }
                Err(failure) => error = error.or(Some(failure)),
            }
        }
        let counts = Some(Counts::of(&page));
        drop(page);
        let judge = |error: Option<&Error>| {
            let triggers = [triggers.clone(), error.map(triggers_of).unwrap_or_default()].concat();
            Report { counts, ..self.judge(&triggers, error.map(Error::to_string)) }
        };
        let report = judge(error.as_ref());
        if report.verdict >= Verdict::TempFail {
            return Ok((report, None));
        }
        let spared = self.config.signatures.counted(&message).without(self.config.actions.break_signatures.0);
        let work = actions::run(&self.config.actions, spared, &message, &budget);
        let report = judge(error.or(work.error).as_ref());
        let broken = signatures::kinds(work.broken);
        Ok((Report { done: work.done, is_withheld: work.is_withheld, broken, ..report }, work.changed))
    }

    /// The strictest verdict of the rules that apply, with the first such rule's text.
    fn judge(&self, triggers: &[Trigger], error: Option<String>) -> Report {
        let fired = self
            .config
            .rule
            .iter()
            .filter_map(|rule| Some((rule, rule.on.iter().find(|trigger| triggers.contains(trigger))?)));
        let (verdict, reason) = match fired
            .rev()
            .max_by_key(|(rule, _)| rule.action.0)
            .filter(|(rule, _)| rule.action.0 != Verdict::Pass)
        {
            Some((rule, trigger)) => (rule.action.0, rule.text.as_ref().map_or(trigger.name(), |text| &text.0)),
            None => (Verdict::Pass, ""),
        };
        Report {
            verdict,
            reason: reason.into(),
            counts: None,
            done: Vec::new(),
            is_withheld: false,
            broken: Vec::new(),
            error,
        }
    }
}

fn triggers_of(error: &Error) -> Vec<Trigger> {
    match error {
        Error::Limit { .. } => vec![Trigger::Error, Trigger::Limit],
        Error::NoParts { .. } => vec![Trigger::Error, Trigger::Finding(FindingCode::NoParts)],
        _ => vec![Trigger::Error],
    }
}
