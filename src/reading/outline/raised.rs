//! Powers and indices. Written on the line, they would join what is before them into another number.

use crate::page::scan::tree::Node;
use crate::reading::style::Raise;

const RAISED: [&str; 2] =
    ["0123456789+-−–=()abcdefghijklmnoprstuvwxyz,.", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ,."];
const LOWERED: [&str; 2] = ["0123456789+-−–=()aehijklmnoprstuvx,.", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ,."];
/// In bytes. A longer text is small print.
const LONGEST: usize = 16;

pub(super) enum Writing {
    /// As it stands, like the `st` of `1st` or a `[1]`.
    Plain,
    /// As it stands, but apart from the word before it.
    Apart,
    /// In Unicode's raised or lowered characters.
    Characters,
    /// Between these marks.
    Marked([&'static str; 2]),
}

fn character(letter: char, raise: Raise) -> Option<char> {
    let [plain, moved] = if raise == Raise::Super { RAISED } else { LOWERED };
    moved.chars().nth(plain.chars().position(|own| own == letter)?)
}

pub(super) fn characters(text: &str, raise: Raise) -> String {
    text.chars().map(|letter| character(letter, raise).unwrap_or(letter)).collect()
}

/// `text` as a power or an index.
pub(super) fn written(text: &str, raise: Raise) -> String {
    match marks(text, raise) {
        None => characters(text, raise),
        Some([before, after]) => [before, text, after].concat(),
    }
}

/// `None` if Unicode has all its characters.
fn marks(text: &str, raise: Raise) -> Option<[&'static str; 2]> {
    if text.chars().all(|letter| letter == ' ' || character(letter, raise).is_some() || "′″*†".contains(letter)) {
        return None;
    }
    Some(match (raise, text.chars().count()) {
        (Raise::Super, 1) => ["^", ""],
        (Raise::Super, _) => ["^(", ")"],
        (_, 1) => ["_", ""],
        _ => ["_(", ")"],
    })
}

pub(super) fn writing(element: Node<'_>, raise: Raise) -> Writing {
    let texts =
        element.descendants().take(LONGEST).filter(|node| node.span().len() <= 40 * LONGEST || node.is_element());
    let is_whole = texts.clone().count() == element.descendants().len();
    let text = texts.map(Node::text).collect::<String>();
    let text = text.trim();
    match text.chars().next() {
        _ if !is_whole || text.len() > LONGEST => Writing::Apart,
        Some(first) if !first.is_alphanumeric() && !"+-−–(".contains(first) => Writing::Plain,
        Some(_)
            if text.chars().count() > (if raise == Raise::Super { 1 } else { 3 })
                && text.chars().all(char::is_alphabetic) =>
        {
            Writing::Plain
        }
        Some(_) => marks(text, raise).map_or(Writing::Characters, Writing::Marked),
        None => Writing::Plain,
    }
}
