//! Findings about labels, and about parts that no link reaches.

use foldhash::{HashMap, HashSet};

use super::finding::{Finding, describe};
use crate::base::diag::{FindingCode, Result, Severity};
use crate::base::uri::label;
use crate::message::mime::{Budget, ContentField, Part, PartKind};
use crate::page::resolve::{Page, Scope, label_url};

pub(super) fn check(page: &Page<'_>, budget: &Budget, findings: &mut Vec<Finding>) -> Result<()> {
    let (message, is_mail) = (page.message(), page.message().is_mail());
    let targets: HashSet<usize> =
        page.own_links().filter_map(|link| link.other_part()).map(|part| part.index()).collect();
    let mut first_with: HashMap<(Scope, bool, String), Part<'_>> = HashMap::default();
    for part in message.parts() {
        if part.field(ContentField::Location).is_some_and(|field| !label::is_legal_field(field)) {
            let problem = format!("the label {} has a space, an 8-bit octet or too long a line", describe(part));
            // Chromium never folds a label, however long.
            let is_only_long = part.location_octets().is_some_and(|label| label::is_legal(&label) && label.len() > 900);
            let severity = if is_only_long && !is_mail { Severity::Note } else { Severity::Warning };
            findings.push(Finding::in_header(FindingCode::IllegalLabel, severity, part, problem));
        }
        if part.kind() == PartKind::Related
            && (part.parameter("type").is_none() || part.start() != part.children().next())
        {
            let code = FindingCode::RelatedStructure;
            findings.push(Finding::in_header(code, code.severity(), part, code.summary().into()));
        }
        let url = label_url(part, &part.label_base()).map(|url| (false, url.into_owned()));
        for (is_id, label) in url.into_iter().chain(part.content_id().map(|id| (true, id))) {
            let first = *first_with.entry((Scope::of(part), is_id, label)).or_insert(part);
            if first != part && !(is_id && part.versions().any(|version| version == first)) {
                budget.spend_work(first.label_len())?;
                // Harmless if the part is a copy, or can be reached all the same, as Chromium's frames can by their ids.
                let has_own_id = !is_id && part.content_id().is_some_and(|id| Some(id) != first.content_id());
                let is_harmless = has_own_id || targets.contains(&part.index()) || first.raw_body() == part.raw_body();
                let severity = if is_harmless && !is_mail { Severity::Note } else { Severity::Warning };
                let problem =
                    format!("the label of {} is also that of part {}, which wins", describe(part), first.id());
                findings.push(Finding::in_header(FindingCode::DuplicateLabel, severity, part, problem));
            }
        }
    }
    let is_from_saver = !is_mail && is_from_known_saver(message.top());
    // Chromium needs a copy of a part for each fragment that a link gives it.
    let with_fragments: HashSet<_> =
        page.own_links().filter(|link| !link.fragment().is_empty()).map(|link| link.full_url()).collect();
    let is_such_a_copy =
        |part: &Part<'_>| label_url(*part, &part.label_base()).is_some_and(|url| with_fragments.contains(&url));
    for part in page.unused_parts().into_iter().filter(|part| !is_such_a_copy(part)) {
        let severity = if is_from_saver { Severity::Note } else { Severity::Warning };
        findings.push(Finding::in_header(
            FindingCode::UnusedPart,
            severity,
            part,
            format!("nothing links to {}", describe(part)),
        ));
    }
    Ok(())
}

/// Browsers save what scripts loaded, and Office what it needs for editing, so their files always have spare parts.
fn is_from_known_saver(top: Part<'_>) -> bool {
    let is_browser = top.raw_field("From").is_some_and(|from| !from.contains(&b'@'));
    let is_office =
        top.children().last().and_then(|last| last.content_location()).is_some_and(|url| url.ends_with("filelist.xml"));
    is_browser || is_office
}
