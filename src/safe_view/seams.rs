//! Sanitizes a page piece by piece, and joins the results as if it had been sanitized whole.
//!
//! A mark at the end of a piece shows which elements the parser had open there: their end tags follow it. The next piece
//! is parsed inside the same elements, and the tags that both results have for them are left out. Only whole tags of
//! ammonia's own writing are dropped, an end tag for each start tag, so what is left is as safe and as balanced.

use super::bounded::BoundedMarkup;
use super::confinement::Confinement;
use crate::diag::Result;
use crate::mime::Budget;

pub(super) fn sanitize(markup: &BoundedMarkup<'_>, confinement: &Confinement, budget: &Budget) -> Result<String> {
    let (start_mark, end_mark) = (confinement.secret.mark("start"), confinement.secret.mark("end"));
    let mut joined = String::new();
    // Innermost first, as their end tags would stand.
    let mut open: Vec<String> = Vec::new();
    let mut pieces = markup.pieces().peekable();
    while let Some(piece) = pieces.next() {
        budget.check_time()?;
        let clean = |html: &str| confinement.markup(html).ok_or_else(|| budget.too_much_work());
        let is_last = pieces.peek().is_none();
        if is_last && joined.is_empty() {
            return clean(piece);
        }
        let start_tags: String = open.iter().rev().map(|name| format!("<{name}>")).collect();
        let clean = clean(&[&*start_tags, &start_mark, piece, if is_last { "" } else { &end_mark }].concat())?;

        let (before, mut rest) = clean.split_once(&start_mark).unwrap_or(("", &clean));
        let is_continued = tag_names(before, "<").is_some_and(|names| names.iter().eq(open.iter().rev()));
        if !is_continued {
            joined.extend(open.iter().map(|name| format!("</{name}>")));
            joined.push_str(before);
        }
        open.clear();
        if let Some((content, after)) = rest.split_once(&end_mark) {
            joined.push_str(content);
            (open, rest) = tag_names(after, "</").map_or((Vec::new(), after), |names| (names, ""));
        }
        joined.push_str(rest);
    }
    Ok(joined)
}

/// The names in `html`, if it is nothing but tags that begin with `opening`.
fn tag_names(html: &str, opening: &str) -> Option<Vec<String>> {
    let name_of = |tag: &str| {
        let tag = tag.strip_prefix(opening)?.strip_suffix('>')?;
        // Ammonia gives every hyperlink this attribute.
        let name = tag.strip_suffix(r#" rel="noopener noreferrer""#).unwrap_or(tag);
        name.bytes().all(|byte| byte.is_ascii_alphanumeric()).then(|| name.to_owned())
    };
    html.split_inclusive('>').map(name_of).collect()
}

#[cfg(test)]
mod tests {
    use super::super::secret::Secret;
    use super::*;

    #[test]
    fn the_pieces_join_into_what_the_whole_gives() {
        let message = crate::Message::parse(b"To: a\n\n").unwrap();
        let (budget, confinement) = (Budget::new(&message), Confinement::new(Secret::new(), None));
        for (around, repeated) in
            [("div table", "tr td td"), ("ul", "li span /span"), ("a svg g", "text /text"), ("", "p")]
        {
            let mut markup = BoundedMarkup::new(512, &budget);
            for tag in around.split_whitespace().chain(repeated.split(' ').cycle().take(3000)) {
                if let Some(name) = tag.strip_prefix('/') {
                    markup.end_tag(name).unwrap();
                    continue;
                }
                let start = markup.begin_tag(tag, false).unwrap();
                markup.html.push_str(" title=x");
                markup.finish_tag(tag, false, start);
                if !matches!(tag, "table" | "tr") {
                    markup.html.push_str(&"word ".repeat(100));
                }
            }
            assert!(markup.pieces().count() > 2);
            assert!(
                sanitize(&markup, &confinement, &budget).unwrap() == confinement.markup(&markup.html).unwrap(),
                "{repeated}"
            );
        }
    }
}
