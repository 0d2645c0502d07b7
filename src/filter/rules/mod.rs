//! From what is in a message to its verdict.

mod disputes;
mod evidence;
mod files;
mod markup;
mod opening;
mod rule;
mod search;

pub(super) use evidence::Evidence;
use files::FileKinds;
use markup::Feature;
use rule::Consequence;
pub(super) use rule::{Rule, Trigger};
use search::Search;

use super::envelope::Envelope;
use super::report::{AppliedRule, Culprit, Report, Verdict};
use crate::base::diag::{Error, Result};
use crate::message::mime::{Budget, Message, Part};
use crate::page::check::Finding;
use crate::page::resolve::{Link, Page};

/// A finding with its text.
const MEMORY_FOR_A_FINDING: usize = 512;

/// The rules that fit any of the recipients of one envelope, each with its number in the file.
pub(super) struct Rules<'r> {
    numbered: Vec<(usize, &'r Rule)>,
    envelope: &'r Envelope,
}

/// Why a rule takes an attachment out.
pub(super) struct Removal<'r> {
    /// The file that set the rule off, which may be packed in the attachment.
    pub(super) file: String,
    pub(super) text: Option<&'r str>,
}

impl<'r> Rules<'r> {
    pub(super) fn new(all: &'r [Rule], envelope: &'r Envelope) -> Self {
        let fits = |rule: &Rule| envelope.each_recipient().any(|recipient| rule.fits(envelope, recipient));
        Self { numbered: (1..).zip(all).filter(|(_, rule)| fits(rule)).collect(), envelope }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.numbered.is_empty()
    }

    fn ask_for(&self, is_it: impl Fn(&Trigger) -> bool) -> bool {
        self.numbered.iter().flat_map(|(_, rule)| rule.on.iter().flatten()).any(is_it)
    }

    /// Notes all in `message` that a rule asks for, and all that cannot be looked into. `page` is the message with its
    /// links matched, if they could be. A sender must not escape a rule by making another step fail, so each goes on.
    pub(super) fn examine(
        &self,
        message: &Message<'_>,
        page: Option<&Page<'_>>,
        budget: &Budget,
        evidence: &mut Evidence,
    ) {
        let mut files = std::mem::take(&mut evidence.files);
        let mut on_file = |path: &str, kinds: &FileKinds| {
            let mut is_named = false;
            for (number, cause) in
                self.numbered.iter().filter_map(|(number, rule)| Some((*number, rule.cause_in(kinds)?)))
            {
                files.entry(number).or_insert_with(|| (cause, path.into()));
                is_named = true;
            }
            is_named
        };
        let mut on_page = |page: &Page<'_>, path: &str| {
            let culprit = |part: Part<'_>, link: Option<&str>| match (link, part.file_name()) {
                (Some(link), _) => Culprit::Link(link.into()),
                _ if !path.is_empty() => Culprit::File(path.into()),
                (None, name) => name.map_or_else(|| Culprit::Part(part.id()), Culprit::File),
            };
            markup::search(page, budget, &mut |feature: Feature, part: Part<'_>, link: Option<&str>| {
                evidence.add(Trigger::Markup(feature), || Some(culprit(part, link)));
            })
        };
        let asks_for_markup = self.ask_for(|trigger| matches!(trigger, Trigger::Markup(_)));
        let in_own_pages = page.filter(|_| asks_for_markup).map_or(Ok(()), |page| on_page(page, ""));
        let mut search =
            Search { budget, on_file: None, on_page: None, takes_every_page: page.is_none(), errors: Vec::new() };
        if self.numbered.iter().any(|(_, rule)| rule.asks_for_files()) {
            search.on_file = Some(&mut on_file);
        }
        if asks_for_markup {
            search.on_page = Some(&mut on_page);
        }
        search.message(message);
        let mut errors = search.errors;
        evidence.files = files;
        errors.extend(in_own_pages.err());
        if let Some(page) = page.filter(|_| self.ask_for(|trigger| matches!(trigger, Trigger::Finding(_)))) {
            errors.extend(add_findings(page, budget, evidence).err());
        }
        errors.iter().for_each(|error| evidence.add_failure(error));
    }

    fn removing(&self) -> impl Iterator<Item = &(usize, &'r Rule)> {
        self.numbered.iter().filter(|(_, rule)| rule.action == Consequence::Remove)
    }

    pub(super) fn want_files_removed(&self, evidence: &Evidence) -> bool {
        self.removing().any(|(number, _)| evidence.files.contains_key(number))
    }

    /// Why `part` must go, if it must.
    pub(super) fn removal_of(&self, part: Part<'_>, budget: &Budget) -> Result<Option<Removal<'r>>> {
        let mut removal = None;
        let mut on_file = |path: &str, kinds: &FileKinds| {
            if let Some((_, rule)) =
                self.removing().find(|(_, rule)| removal.is_none() && rule.cause_in(kinds).is_some())
            {
                removal = Some(Removal { file: path.into(), text: rule.text.as_ref().map(|text| &*text.0) });
            }
            removal.is_some()
        };
        let mut search =
            Search { budget, on_file: Some(&mut on_file), on_page: None, takes_every_page: false, errors: Vec::new() };
        search.attachment(part);
        // Damage is in the evidence already. But a limit may have been met only now, and hide what was seen before.
        let past_limit = search.errors.into_iter().find(|error| matches!(error, Error::Limit { .. } | Error::Io(_)));
        past_limit.filter(|_| removal.is_none()).map_or(Ok(removal), Err)
    }

    /// The strictest verdict, as the first rule that gives it words it. `protects` says that the policy has a protection.
    pub(super) fn judge(&self, evidence: &Evidence, protects: bool) -> Report {
        let mut report = Report::passing(evidence.error.clone());
        for &(number, rule) in &self.numbered {
            let Some(applied) = applied(number, rule, evidence) else { continue };
            let verdict = match rule.action {
                Consequence::Verdict(verdict) => verdict,
                Consequence::Remove if evidence.has_removed_files => Verdict::Pass,
                Consequence::Remove => Verdict::Quarantine,
            };
            if verdict > report.verdict {
                report.verdict = verdict;
                report.reason = rule.text.as_ref().map_or(applied.trigger, |text| &text.0).into();
                (report.rule, report.trigger) = (Some(applied.name.clone()), Some(applied.trigger));
            }
            report.applied.push(applied);
        }
        if protects
            && evidence.is_unchecked
            && report.verdict < Verdict::Quarantine
            && !self.decide_on_the_unchecked(evidence)
        {
            let reason = "The message could not be checked".into();
            return Report { verdict: Verdict::Quarantine, reason, rule: None, trigger: None, ..report };
        }
        report
    }

    /// Whether each recipient has a rule for what went wrong. Naming one more recipient must not waive the quarantine.
    fn decide_on_the_unchecked(&self, evidence: &Evidence) -> bool {
        let is_for_it = |rule: &Rule| {
            [Trigger::Limit, Trigger::Error]
                .iter()
                .any(|own| evidence.find(*own).is_some() && rule.on.iter().flatten().any(|on| on == own))
        };
        let has_rule = |recipient: Option<&str>| {
            self.numbered.iter().any(|(_, rule)| is_for_it(rule) && rule.fits(self.envelope, recipient))
        };
        self.envelope.each_recipient().all(has_rule)
    }
}

fn applied(number: usize, rule: &Rule, evidence: &Evidence) -> Option<AppliedRule> {
    let by_trigger = rule.on.iter().flatten().find_map(|trigger| evidence.find(*trigger));
    let by_file = || evidence.files.get(&number).map(|(cause, file)| (*cause, Some(Culprit::File(file.clone()))));
    let (trigger, culprit) = by_trigger.map(|(trigger, culprit)| (trigger.name(), culprit.clone())).or_else(by_file)?;
    let name = rule.name.as_ref().map_or_else(|| number.to_string(), |name| name.0.clone());
    Some(AppliedRule { name, action: rule.action.name(), trigger, culprit })
}

fn add_findings(page: &Page<'_>, budget: &Budget, evidence: &mut Evidence) -> Result<()> {
    let _scope = budget.memory_scope();
    budget.take_memory(page.links().count().saturating_mul(MEMORY_FOR_A_FINDING))?;
    for Finding { code, part, position, .. } in page.check_within(budget)? {
        evidence.add(Trigger::Finding(code), || {
            let is_it = |link: &Link<'_>| link.span().start == position.offset && link.source().id() == part;
            let link = position.line_and_column.and_then(|_| page.links().find(is_it));
            Some(link.map_or(Culprit::Part(part.clone()), |link| Culprit::Link(link.text().into())))
        });
    }
    Ok(())
}
