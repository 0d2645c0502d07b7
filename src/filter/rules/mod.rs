//! From what was found in a message to its verdict.

mod disguised;
mod files;
mod markup;

use serde::{Deserialize, Deserializer};

use super::envelope::{Direction, Envelope};
use super::pattern::{Condition, Pattern};
use super::report::{Report, Verdict};
use super::values::{List, Named, ShortText, one_of};
use crate::base::diag::{Error, FindingCode};
use crate::message::mime::Budget;
use crate::page::resolve::Page;
use files::FileKinds;
use markup::Feature;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Rule {
    name: Option<ShortText>,
    from: Option<List<Pattern>>,
    to: Option<List<Pattern>>,
    direction: Option<Named<Direction>>,
    on: Option<Vec<Trigger>>,
    #[serde(default)]
    attachment_types: List<Pattern>,
    #[serde(default)]
    attachment_extensions: List<Pattern>,
    action: Named<Verdict>,
    text: Option<ShortText>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trigger {
    Finding(FindingCode),
    Markup(Feature),
    /// An action was left undone for the sake of a signature.
    Withheld,
    Limit,
    /// The message could not be examined or changed, for any reason.
    Error,
}

impl Trigger {
    fn name(self) -> &'static str {
        match self {
            Self::Finding(code) => code.name(),
            Self::Markup(feature) => feature.name(),
            Self::Withheld => "withheld",
            Self::Limit => "limit",
            Self::Error => "error",
        }
    }
}

impl<'de> Deserialize<'de> for Trigger {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let findings = FindingCode::ALL.iter().copied().map(Self::Finding);
        let all = findings.chain(Feature::ALL.map(Self::Markup)).chain([Self::Withheld, Self::Limit, Self::Error]);
        one_of(deserializer, &all.collect::<Vec<_>>(), Self::name)
    }
}

/// What the rules are held against.
#[derive(Default)]
pub(super) struct Evidence {
    triggers: Vec<Trigger>,
    files: FileKinds,
    /// The first that was met.
    error: Option<String>,
}

impl Evidence {
    pub(super) fn past_limit(cause: String) -> Self {
        Self { triggers: vec![Trigger::Error, Trigger::Limit], error: Some(cause), ..Self::default() }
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

    fn asks_for_files(&self) -> bool {
        !self.attachment_types.0.is_empty() || !self.attachment_extensions.0.is_empty()
    }

    pub(super) fn says_when(&self) -> bool {
        self.on.is_some() || self.asks_for_files()
    }

    /// The name of what sets it off.
    fn cause(&self, evidence: &Evidence) -> Option<&'static str> {
        if let Some(trigger) = self.on.iter().flatten().find(|trigger| evidence.triggers.contains(trigger)) {
            return Some(trigger.name());
        }
        let FileKinds { types, extensions } = &evidence.files;
        if types.iter().any(|found| self.attachment_types.matches(found)) {
            return Some("attachment-type");
        }
        // People write an extension as exe, .exe and *.exe.
        let is_listed = |found: &String| {
            self.attachment_extensions.matches(found) || self.attachment_extensions.matches(&format!(".{found}"))
        };
        extensions.iter().any(is_listed).then_some("attachment-extension")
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

    fn triggers(&self) -> impl Iterator<Item = &Trigger> {
        self.0.iter().flat_map(|(_, rule)| rule.on.iter().flatten())
    }

    fn ask_for_markup(&self) -> bool {
        self.triggers().any(|trigger| matches!(trigger, Trigger::Markup(_)))
    }

    pub(super) fn ask_for_files(&self) -> bool {
        self.0.iter().any(|(_, rule)| rule.asks_for_files())
    }

    pub(super) fn ask_for_content(&self) -> bool {
        self.ask_for_markup() || self.ask_for_files()
    }

    /// A sender must not escape a rule or an action by making another step fail, so each goes on after an error.
    pub(super) fn gather_evidence(&self, page: &Page<'_>, budget: &Budget) -> Evidence {
        let mut evidence = Evidence::default();
        let mut errors = vec![page.wrapping_past_limit()];
        if self.ask_for_files() {
            errors.push(disguised::visit_all(page, budget, &mut |page| evidence.files.add_all(page, budget)).err());
        }
        if self.ask_for_markup() {
            let mut found = |feature: Feature| evidence.add(Trigger::Markup(feature));
            errors.push(disguised::visit_all(page, budget, &mut |page| markup::search(page, budget, &mut found)).err());
        }
        if self.triggers().any(|trigger| matches!(trigger, Trigger::Finding(_))) {
            match page.check_within(budget) {
                Ok(findings) => findings.into_iter().for_each(|finding| evidence.add(Trigger::Finding(finding.code))),
                Err(error) => errors.push(Some(error)),
            }
        }
        errors.iter().flatten().for_each(|error| evidence.add_error(error));
        evidence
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
