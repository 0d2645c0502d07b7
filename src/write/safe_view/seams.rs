//! Sanitizes a page piece by piece, so that the results join as if it had been sanitized whole.
//!
//! A mark at the end of a piece shows which elements the parser had open there: their end tags follow it. The next piece
//! is parsed inside the same elements, and the tags that both results have for them are left out. Only whole tags of
//! ammonia's own writing are dropped, an end tag for each start tag, so what is left is as safe and as balanced.

use super::confinement::Confinement;
use crate::base::diag::Result;
use crate::message::mime::Budget;

/// Each piece gives way to its result, so that the page is held only once.
pub(super) fn sanitize(mut pieces: Vec<String>, confinement: &Confinement, budget: &Budget) -> Result<Vec<String>> {
    let clean = |html: &str| {
        budget.check_time()?;
        confinement.markup(html).ok_or_else(|| budget.too_much_work())
    };
    if let [whole] = &pieces[..] {
        return Ok(vec![clean(whole)?]);
    }
    let (start_mark, end_mark) = (confinement.secret.mark("start"), confinement.secret.mark("end"));
    // Innermost first, as their end tags would stand.
    let mut open: Vec<String> = Vec::new();
    let count = pieces.len();
    for (piece, number) in pieces.iter_mut().zip(1..) {
        let start_tags: String = open.iter().rev().map(|name| format!("<{name}>")).collect();
        let marked = clean(&[&*start_tags, &start_mark, piece, if number < count { &end_mark } else { "" }].concat())?;

        let (before, rest) = marked.split_once(&start_mark).unwrap_or(("", &marked));
        let is_continued = tag_names(before, "<").is_some_and(|names| names.iter().eq(open.iter().rev()));
        let opening = match is_continued {
            true => String::new(),
            false => open.iter().map(|name| format!("</{name}>")).collect::<String>() + before,
        };
        let (content, after) = rest.split_once(&end_mark).unwrap_or((rest, ""));
        let closing;
        (open, closing) = tag_names(after, "</").map_or((Vec::new(), after), |names| (names, ""));
        *piece = [&opening, content, closing].concat();
    }
    Ok(pieces)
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
    use super::super::bounded::BoundedMarkup;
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
            let pieces = markup.into_pieces();
            assert!(pieces.len() > 2);
            let whole = confinement.markup(&pieces.concat()).unwrap();
            assert!(sanitize(pieces, &confinement, &budget).unwrap().concat() == whole, "{repeated}");
        }
    }
}
