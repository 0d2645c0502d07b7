//! One `[[rule]]` of a policy.

use serde::{Deserialize, Deserializer};

use super::files::FileKinds;
use super::markup::Feature;
use crate::base::diag::FindingCode;
use crate::filter::envelope::{Direction, Envelope};
use crate::filter::pattern::{Addresses, Condition, Kinds};
use crate::filter::report::Verdict;
use crate::filter::values::{Named, ShortText, one_of};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(in crate::filter) struct Rule {
    pub(super) name: Option<ShortText>,
    from: Option<Addresses>,
    to: Option<Addresses>,
    direction: Option<Named<Direction>>,
    #[serde(default)]
    except: Exception,
    pub(super) on: Option<Vec<Trigger>>,
    #[serde(default)]
    attachment_types: Kinds,
    #[serde(default)]
    attachment_extensions: Kinds,
    pub(super) action: Consequence,
    pub(super) text: Option<ShortText>,
}

/// The senders and the recipients whom a rule spares.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Exception {
    from: Addresses,
    to: Addresses,
}

/// A rule's `action`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Consequence {
    Verdict(Verdict),
    /// The message is delivered without the files that the rule names.
    Remove,
}

impl Consequence {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Verdict(verdict) => verdict.name(),
            Self::Remove => "remove",
        }
    }
}

impl<'de> Deserialize<'de> for Consequence {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let all = Verdict::ALL.iter().copied().map(Self::Verdict).chain([Self::Remove]);
        one_of(deserializer, &Vec::from_iter(all), Self::name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::filter) enum Trigger {
    Finding(FindingCode),
    Markup(Feature),
    /// An action was left undone for the sake of a signature.
    Withheld,
    Limit,
    /// The message could not be examined or changed, for any reason.
    Error,
}

impl Trigger {
    pub(super) fn name(self) -> &'static str {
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
        let findings = FindingCode::ALL.iter().copied().filter(|code| !code.is_for_senders()).map(Self::Finding);
        let all = findings.chain(Feature::ALL.map(Self::Markup)).chain([Self::Withheld, Self::Limit, Self::Error]);
        one_of(deserializer, &all.collect::<Vec<_>>(), Self::name)
    }
}

impl Rule {
    /// What is wrong with the rule that no single key shows.
    pub(in crate::filter) fn fault(&self) -> Option<&'static str> {
        match self.action {
            _ if self.on.is_none() && !self.asks_for_files() => {
                Some("needs `on`, `attachment-types` or `attachment-extensions`")
            }
            Consequence::Remove if self.on.is_some() => {
                Some("removes files, so it takes `attachment-types` and `attachment-extensions` but no `on`")
            }
            _ => None,
        }
    }

    pub(super) fn fits(&self, envelope: &Envelope, recipient: Option<&str>) -> bool {
        let is_spared = envelope.sender.as_deref().is_some_and(|sender| self.except.from.0.matches(sender))
            || recipient.is_some_and(|recipient| self.except.to.0.matches(recipient));
        let condition = Condition { from: self.from.as_ref(), to: self.to.as_ref(), direction: self.direction };
        condition.fits(envelope, recipient) && !is_spared
    }

    pub(super) fn asks_for_files(&self) -> bool {
        [&self.attachment_types, &self.attachment_extensions].iter().any(|Kinds(listed)| !listed.0.is_empty())
    }

    /// The name of the key by which a file sets the rule off.
    pub(super) fn cause_in(&self, FileKinds { types, extensions, .. }: &FileKinds) -> Option<&'static str> {
        let (Kinds(listed_types), Kinds(listed_extensions)) = (&self.attachment_types, &self.attachment_extensions);
        let has_type = |found: &String| {
            listed_types.matches(found) || found.split_once('/').is_some_and(|(main, _)| listed_types.matches(main))
        };
        // People write an extension as exe, .exe and *.exe, and take it for a type.
        let has_extension = |found: &String| {
            let spellings = [found.clone(), format!(".{found}")];
            let is_among_types =
                |one: &String| listed_types.0.iter().any(|listed| listed.0.trim_start_matches('*') == one);
            spellings.iter().any(|one| listed_extensions.matches(one) || is_among_types(one))
        };
        if types.iter().any(has_type) {
            Some("attachment-type")
        } else {
            extensions.iter().any(has_extension).then_some("attachment-extension")
        }
    }
}
