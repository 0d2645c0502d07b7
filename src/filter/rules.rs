//! From what was found in a message to its verdict.

use serde::{Deserialize, Deserializer};

use super::envelope::{Direction, Envelope};
use super::pattern::{Condition, Pattern};
use super::report::{Report, Verdict};
use super::values::{List, Named, ShortText, one_of};
use crate::diag::{Error, FindingCode};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Rule {
    name: Option<ShortText>,
    from: Option<List<Pattern>>,
    to: Option<List<Pattern>>,
    direction: Option<Named<Direction>>,
    on: Vec<Trigger>,
    action: Named<Verdict>,
    text: Option<ShortText>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trigger {
    Finding(FindingCode),
    Limit,
    /// The message could not be examined or changed, for any reason.
    Error,
}

impl Trigger {
    fn name(self) -> &'static str {
        match self {
            Self::Finding(code) => code.name(),
            Self::Limit => "limit",
            Self::Error => "error",
        }
    }
}

impl<'de> Deserialize<'de> for Trigger {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let findings = FindingCode::ALL.iter().copied().map(Self::Finding);
        one_of(deserializer, &findings.chain([Self::Limit, Self::Error]).collect::<Vec<_>>(), Self::name)
    }
}

/// What the rules are held against.
#[derive(Default)]
pub(super) struct Evidence {
    triggers: Vec<Trigger>,
    /// The first that was met.
    error: Option<String>,
}

impl Evidence {
    pub(super) fn past_limit(cause: String) -> Self {
        Self { triggers: vec![Trigger::Error, Trigger::Limit], error: Some(cause) }
    }

    pub(super) fn add(&mut self, trigger: Trigger) {
        if !self.triggers.contains(&trigger) {
            self.triggers.push(trigger);
        }
    }

    pub(super) fn add_error(&mut self, error: &Error) {
        self.add(Trigger::Error);
        match error {
            Error::Limit { .. } => self.add(Trigger::Limit),
            Error::NoParts { .. } => self.add(Trigger::Finding(FindingCode::NoParts)),
            _ => {}
        }
        // The cause of a panic may quote the message, which no report or log does.
        let is_panic = matches!(error, Error::Internal { .. });
        self.error.get_or_insert_with(|| if is_panic { "internal error".into() } else { error.to_string() });
    }
}

impl Rule {
    fn condition(&self) -> Condition<'_> {
        Condition { from: self.from.as_ref(), to: self.to.as_ref(), direction: self.direction }
    }

    /// The name of what sets it off.
    fn cause(&self, evidence: &Evidence) -> Option<&'static str> {
        self.on.iter().find(|trigger| evidence.triggers.contains(trigger)).map(|trigger| trigger.name())
    }
}

/// The rules for one envelope, each with its number in the file.
pub(super) struct Rules<'r>(Vec<(usize, &'r Rule)>);

impl<'r> Rules<'r> {
    /// Those that fit any of the recipients.
    pub(super) fn new(all: &'r [Rule], envelope: &Envelope) -> Self {
        let fits = |rule: &Rule| envelope.each_recipient().any(|recipient| rule.condition().fits(envelope, recipient));
        Self((1..).zip(all).filter(|(_, rule)| fits(rule)).collect())
    }

    pub(super) fn ask_for_findings(&self) -> bool {
        self.0.iter().flat_map(|(_, rule)| &rule.on).any(|trigger| matches!(trigger, Trigger::Finding(_)))
    }

    /// The strictest verdict, as the first rule that gives it words it.
    pub(super) fn judge(&self, evidence: &Evidence) -> Report {
        let mut report = Report::passing(evidence.error.clone());
        for (number, rule) in &self.0 {
            if rule.action.0 > report.verdict
                && let Some(cause) = rule.cause(evidence)
            {
                report.verdict = rule.action.0;
                report.reason = rule.text.as_ref().map_or(cause, |text| &text.0).into();
                report.rule = Some(rule.name.as_ref().map_or_else(|| number.to_string(), |name| name.0.clone()));
                report.trigger = Some(cause);
            }
        }
        report
    }
}
