//! The policy file.

use std::path::Path;

use serde::Deserialize;

use super::plan::{Actions, Override};
use super::proxy::Proxy;
use super::rules::Rule;
use super::signatures::Trust;
use crate::base::diag::{Error, Limit, Limits, Result};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    pub(super) signatures: Trust,
    pub(super) proxy: Option<Proxy>,
    pub(super) actions: Actions,
    #[serde(rename = "override")]
    pub(super) overrides: Vec<Override>,
    pub(super) limits: LimitOverrides,
    pub(super) rule: Vec<Rule>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct LimitOverrides {
    nesting: Option<usize>,
    parts: Option<usize>,
    header_field: Option<usize>,
    content_field: Option<usize>,
    element_depth: Option<usize>,
    output: Option<usize>,
    work: Option<usize>,
    time: Option<usize>,
}

impl LimitOverrides {
    pub(super) fn over(&self, mut limits: Limits) -> Limits {
        for (limit, value) in [
            (Limit::Nesting, self.nesting),
            (Limit::Parts, self.parts),
            (Limit::HeaderField, self.header_field),
            (Limit::ContentField, self.content_field),
            (Limit::ElementDepth, self.element_depth),
            (Limit::Output, self.output),
            (Limit::Work, self.work),
            (Limit::Time, self.time),
        ] {
            if let Some(value) = value {
                limits = limits.with(limit, value);
            }
        }
        limits
    }
}

/// The files that the policy names are looked for in `folder`.
pub(super) fn parse(text: &str, folder: &Path) -> Result<Config> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut config: Config = toml::from_str(text).map_err(|error| {
        // For a bad value in a list the span is the whole list, which may have several lines.
        let span = error.span().unwrap_or(0..0);
        let name = error.message().split('`').nth(1).unwrap_or_default();
        let offset = span.start + text.get(span).and_then(|faulty| faulty.find(name)).unwrap_or(0);
        let before = &text.as_bytes()[..offset.min(text.len())];
        let line = 1 + memchr::memchr_iter(b'\n', before).count();
        Error::invalid("policy", format!("line {line}: {}", with_nearest_name(error.message())))
    })?;
    config.check().map_err(|reason| Error::invalid("policy", reason))?;
    for actions in config.overrides.iter_mut().map(|one| &mut one.actions).chain([&mut config.actions]) {
        actions.banner.iter_mut().try_for_each(|banners| banners.load(folder))?;
    }
    Ok(config)
}

impl Config {
    /// What no single key shows.
    fn check(&self) -> Result<(), String> {
        let mut all_actions = self.overrides.iter().map(|one| &one.actions).chain([&self.actions]);
        if self.proxy.is_none() && all_actions.any(|actions| actions.proxy_remote == Some(true)) {
            return Err("proxy-remote needs a [proxy] with a url and a key".into());
        }
        let faults =
            (1..).zip(&self.rule).filter_map(|(number, rule)| Some(format!("rule {number} {}", rule.fault()?)));
        faults.take(1).try_for_each(Err)
    }
}

/// Turns "unknown field `a`, expected one of `b`, `c`" into a question about the nearest name, if any is near.
fn with_nearest_name(message: &str) -> String {
    const NEAR: f64 = 0.8;
    let mut names = message.split('`').skip(1).step_by(2);
    let (Some(unknown), Some((fault, _))) =
        (names.next().filter(|_| message.starts_with("unknown ")), message.split_once(", expected"))
    else {
        return message
            .replace("usize", "a whole number")
            .replace(
                "map, expected a sequence",
                "one table, expected a list of them; write its name in [[double brackets]]",
            )
            .replace("a sequence", "a list, as in [\"…\"]");
    };
    let is_action = || {
        let known = toml::from_str::<Actions>(&format!("{unknown:?} = false"));
        message.starts_with("unknown field") && !known.is_err_and(|error| error.message().starts_with("unknown field"))
    };
    let likeness = |name: &str| strsim::jaro_winkler(unknown.to_lowercase().trim_start_matches("max-"), name);
    let fault = fault.replacen("field", "key", 1);
    match names.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|name| likeness(name) > NEAR) {
        _ if is_action() => format!("{fault}; it belongs in `actions`"),
        Some(nearest) => format!("{fault}; did you mean `{nearest}`?"),
        None => message.replacen("field", "key", 1),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_fault_is_reported_with_its_line_and_the_nearest_name() {
        for (text, reason) in [
            ("actions.break-signatures = ['dkmi']", "line 1: unknown value `dkmi`; did you mean `dkim`?"),
            ("actions.block-remote = 'pixels'", "line 1: block-remote must be true, false or \"trackers\""),
            (
                "actions.allow-remote = ['http://a']",
                "line 1: `http://a` is no host name in ASCII, such as *.example.org",
            ),
            ("rule = [{action = 'mark'}]", "rule 1 needs `on`, `attachment-types` or `attachment-extensions`"),
            ("rule = [{action = 'REJECT'}]", "line 1: unknown value `REJECT`; did you mean `reject`?"),
            (
                "rule = [{action = 'hold'}]",
                "line 1: unknown value `hold`, expected one of `pass`, `mark`, `quarantine`, `tempfail`, `reject`, `remove`",
            ),
            ("sanitize = true", "line 1: unknown key `sanitize`; it belongs in `actions`"),
            (
                "[rule]\naction = 'mark'",
                "line 1: invalid type: one table, expected a list of them; write its name in [[double brackets]]",
            ),
            ("actions.proxy-remote = true", "proxy-remote needs a [proxy] with a url and a key"),
            ("proxy = {url = 'camo', key = 'k'}", "line 1: the proxy's url must be like https://camo.example.org/"),
            ("\n[actions]\nsanitise = true", "line 3: unknown key `sanitise`; did you mean `sanitize`?"),
            ("[actions]\nrepair = [\n'lables']", "line 3: unknown value `lables`; did you mean `labels`?"),
            (
                "[[rule]]\non = ['missing']\naction = 'mark'",
                "line 2: unknown value `missing`; did you mean `missing-part`?",
            ),
            (
                "[[rule]]\non = []\naction = 'reject'\ntext = \"a\\nb\"",
                "line 4: text must be 1 to 200 printable ASCII characters",
            ),
        ] {
            assert_eq!(
                super::parse(text, std::path::Path::new("")).unwrap_err().to_string(),
                format!("invalid policy: {reason}")
            );
        }
    }
}
