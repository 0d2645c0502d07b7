//! Whether a PDF has the words of its page.

use foldhash::{HashMap, HashSet};
use lopdf::content::Content;
use lopdf::{Dictionary, Document, Encoding, Object, decode_text_string};

use crate::reading::folding::fold;

/// In bytes. A longer word may be broken, with a page's number in between.
const LONGEST_WHOLE_WORD: usize = 20;
const MOST_COUNTED: usize = 1000;
const DEEPEST_FORM: usize = 16;

/// About how many words of `shown` the PDF lacks.
pub(super) fn lacking(shown: &str, document: &Document) -> usize {
    let mut reader = Reader { document, encodings: HashMap::default(), text: String::new() };
    for page in document.page_iter() {
        let resources = document.get_dictionary(page).and_then(|page| page.get_deref(b"Resources", document));
        reader.read(&document.get_page_content(page), resources.and_then(Object::as_dict).ok(), 0);
    }
    compare(shown, &reader.text)
}

/// A PDF has the letters of some scripts in another order, so those are only counted. That also finds a repeated word.
fn compare(shown: &str, printed: &str) -> usize {
    let (shown, printed) = (fold(shown), fold(printed).replace(|sign: char| !sign.is_alphanumeric(), ""));
    let mut counts = HashMap::<char, isize>::default();
    shown.chars().filter(|sign| sign.is_alphanumeric()).for_each(|letter| *counts.entry(letter).or_default() += 1);
    printed.chars().for_each(|letter| *counts.entry(letter).or_default() -= 1);
    let letters: usize = counts.into_values().filter_map(|count| usize::try_from(count).ok()).sum();
    let words = shown.split(|sign: char| !sign.is_alphanumeric());
    let (mut seen, mut from) = (HashSet::default(), 0);
    let mut is_absent = |word: &&str| {
        // It is most likely just after the word before.
        let find =
            |start: usize| memchr::memmem::find(&printed.as_bytes()[start..], word.as_bytes()).map(|at| start + at);
        find(from).or_else(|| find(0)).map(|at| from = at).is_none()
    };
    let whole = words.filter(|word| word.is_ascii() && word.len() <= LONGEST_WHOLE_WORD && seen.insert(*word));
    whole.filter(|word| is_absent(word)).take(MOST_COUNTED).count().max(letters.div_ceil(5))
}

/// Reads the text of what a browser has printed. Other PDFs have more ways to hold it.
struct Reader<'d> {
    document: &'d Document,
    /// By the address of their font.
    encodings: HashMap<*const Dictionary, Option<Encoding<'d>>>,
    text: String,
}

impl<'d> Reader<'d> {
    fn resource(&self, resources: Option<&'d Dictionary>, kind: &[u8], name: &[u8]) -> Option<&'d Object> {
        resources?.get_deref(kind, self.document).ok()?.as_dict().ok()?.get_deref(name, self.document).ok()
    }

    fn read(&mut self, content: &[u8], resources: Option<&'d Dictionary>, depth: usize) {
        // For each open span, whether it has given the text that its glyphs stand for.
        let (mut font, mut spans) = (None, Vec::new());
        for operation in Content::decode(content).map(|content| content.operations).unwrap_or_default() {
            match (&*operation.operator, &operation.operands[..]) {
                ("Tf", [Object::Name(name), ..]) => {
                    font = self.resource(resources, b"Font", name).and_then(|font| font.as_dict().ok());
                }
                ("BDC" | "BMC", operands) => {
                    let actual = operands.get(1).and_then(|about| about.as_dict().ok()?.get(b"ActualText").ok());
                    self.text.extend(actual.and_then(|text| decode_text_string(text).ok()));
                    spans.push(actual.is_some());
                }
                ("EMC", _) => _ = spans.pop(),
                ("Tj" | "TJ", _) if spans.contains(&true) => {}
                ("Tj", strings) => self.show(font, strings),
                ("TJ", [Object::Array(strings)]) => self.show(font, strings),
                ("Do", [Object::Name(name)]) if depth < DEEPEST_FORM => {
                    let stream = self.resource(resources, b"XObject", name).and_then(|found| found.as_stream().ok());
                    if let Some(form) = stream.filter(|stream| stream.dict.has(b"BBox")) {
                        let own = form.dict.get_deref(b"Resources", self.document).and_then(Object::as_dict).ok();
                        self.read(&form.get_plain_content().unwrap_or_default(), own, depth + 1);
                    }
                }
                _ => {}
            }
        }
    }

    fn show(&mut self, font: Option<&'d Dictionary>, strings: &[Object]) {
        let Some(font) = font else { return };
        let encoding = self.encodings.entry(font).or_insert_with(|| font.get_font_encoding(self.document).ok());
        let decode = |string: &Object| Document::decode_text(encoding.as_ref()?, string.as_str().ok()?).ok();
        self.text.extend(strings.iter().filter_map(decode));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_counts_if_it_is_printed_in_any_case_and_with_any_spaces() {
        assert_eq!(compare("The office, שלום", "THE o\u{fb03} ce 1/1 םולש"), 0);
        assert_eq!(compare("one two", "one tow"), 1);
        assert_eq!(compare("again again", "again"), 1);
    }
}
