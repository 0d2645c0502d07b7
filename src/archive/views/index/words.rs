//! The terms under which a message is found. web/words.js cuts a query by the same rules.

use std::borrow::Cow;

use foldhash::HashSet;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

use super::row::name_of_file;
use crate::archive::entry::{Entry, Person};
use crate::archive::fingerprint::Fingerprint;
use crate::reading::folding::fold;

/// In characters. The rest of a word is cut off.
const LONGEST_WORD: usize = 32;
/// Where no spaces part the words, a term of this many characters starts at each.
const UNSPACED_TERM: usize = 4;

/// Thai, Lao, Burmese, Khmer, Japanese, Chinese, and Korean with its joined particles.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

fn is_in_word(letter: char) -> bool {
    let is_mark = || GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(letter));
    letter.is_alphanumeric() || (!letter.is_ascii() && is_mark())
}

fn first_letters(text: &str, count: usize) -> &str {
    if text.len() <= count { text } else { text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end]) }
}

fn words(mut folded: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        folded = folded.trim_start_matches(|letter| !is_in_word(letter));
        let first = folded.chars().next()?;
        let is_run_over = |letter: char| !is_in_word(letter) || is_unspaced(letter) != is_unspaced(first);
        let front = if is_unspaced(first) { first_letters(folded, UNSPACED_TERM) } else { folded };
        let word = front.split(is_run_over).next()?;
        folded = &folded[if is_unspaced(first) { first.len_utf8() } else { word.len() }..];
        Some(first_letters(word, LONGEST_WORD))
    })
}

/// A text with the same terms. Beyond ASCII, folding a word costs far more than finding that it has been seen.
fn without_repeats(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut seen = HashSet::default();
    text.split_ascii_whitespace().filter(|word| seen.insert(*word)).flat_map(|word| [word, " "]).collect()
}

/// The terms of a message with the text `body`, each once and on a line of its own.
///
/// A word of a field is also there as `:field:word`, and a whole address as `=field=address`.
pub(super) fn terms(entry: &Entry, fingerprint: Fingerprint, body: &str) -> String {
    let recipients = || entry.message.recipients.iter().chain(&entry.message.cc).chain(&entry.message.bcc);
    let title = entry.message.subject.as_deref().map_or_else(|| name_of_file(entry).into(), Cow::Borrowed);
    let fields = [("subject", fold(&title))]
        .into_iter()
        .chain(entry.message.from.iter().map(|from| ("from", fold(from))))
        .chain(recipients().map(|to| ("to", fold(to))));
    let fields: Vec<(&str, String)> = fields.collect();
    let names =
        entry.message.attachments.iter().map(|attachment| &*attachment.name).chain(entry.message.source_url.as_deref());
    let others: Vec<String> = names.chain([&*without_repeats(body)]).map(fold).collect();

    let mut lines = format!("=id={}\n", fingerprint.short());
    for (field, text) in &fields {
        words(text).for_each(|word| lines.extend([":", field, ":", word, "\n"]));
        if *field != "subject" {
            lines.extend(["=", field, "=", &Person::new(text).address.replace('\n', " "), "\n"]);
        }
    }
    let mut seen = HashSet::with_capacity_and_hasher(256, Default::default());
    let texts = fields.iter().map(|(_, text)| text).chain(&others);
    texts.flat_map(|text| words(text)).filter(|word| seen.insert(*word)).for_each(|word| lines.extend([word, "\n"]));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> String {
        words(&fold(text)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn case_accents_and_width_do_not_count() {
        assert_eq!(
            cut("Crème-BRÛLÉE, Straße; ŁÓDŹ İstanbul ΟΔΌΣ Ｗ２ Sil\u{ad}be"),
            "creme brulee strasse lodz istanbul οδοσ w2 silbe"
        );
    }

    #[test]
    fn a_repeated_word_is_folded_once() {
        assert_eq!(cut(&without_repeats("Größe 東京\nGröße\t東京 e\u{301}t \u{301}e 東京")), "grosse 東京 京 et e");
    }

    #[test]
    fn a_term_starts_at_each_chinese_or_japanese_character() {
        assert_eq!(cut("PDF东京大学生。ｶﾞｽa"), "pdf 东京大学 京大学生 大学生 学生 生 ガス ス a");
    }
}
