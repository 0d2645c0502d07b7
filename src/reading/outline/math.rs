//! A formula in MathML, on one line.

use super::raised;
use crate::page::scan::tree::Node;
use crate::reading::style::Raise;

/// The formula that `parent` has twice: drawn for the eye in pieces that say nothing in a row, and as MathML for screen
/// readers. KaTeX, MathJax and Wikipedia all do that.
pub(super) fn stood_in_for(parent: Node<'_>) -> Option<Node<'_>> {
    let mut children = parent.children().take(6).filter(|child| child.is_element() || !child.text().trim().is_empty());
    let (one, other, None) = (children.next()?, children.next()?, children.next()) else { return None };
    let (drawn, spoken) = if one.has_word("aria-hidden", "true") { (one, other) } else { (other, one) };
    let formula = [spoken].into_iter().chain(spoken.child_elements().take(1)).find(|node| node.name() == "math")?;
    (drawn.has_word("aria-hidden", "true") && parent.children().nth(5).is_none()).then_some(formula)
}

pub(super) fn linear(node: Node<'_>) -> String {
    if !node.is_element() {
        return node.text().trim().replace(|letter: char| matches!(letter, '\u{2061}'..='\u{2064}'), " ");
    }
    let mut parts = node.child_elements().map(linear);
    let mut next = || parts.next().unwrap_or_default();
    let joined = |separator: &str| Vec::from_iter(node.child_elements().map(linear)).join(separator);
    let tight = |text: String| text.replace(' ', "");
    match node.name() {
        "annotation" | "annotation-xml" | "mphantom" | "script" | "style" => String::new(),
        "semantics" | "maction" => next(),
        "mspace" => " ".into(),
        // The spaces keep a whole number before it from becoming part of the numerator.
        "mfrac" => format!(" {}/{} ", grouped(next()), grouped(next())),
        "msup" | "mover" => grouped(next()) + &raised::written(&tight(next()), Raise::Super),
        "msub" | "munder" => grouped(next()) + &raised::written(&tight(next()), Raise::Sub),
        "msubsup" | "munderover" => {
            grouped(next())
                + &raised::written(&tight(next()), Raise::Sub)
                + &raised::written(&tight(next()), Raise::Super)
                + " "
        }
        "msqrt" => format!("√{}", grouped(joined(""))),
        "mroot" => format!(" {1}√{0}", grouped(next()), raised::written(&tight(next()), Raise::Super)),
        "mfenced" => {
            let fence = |name: &str, usual: &str| {
                if node.has_attribute(name) { node.attribute(name).into_owned() } else { usual.into() }
            };
            fence("open", "(") + &joined(", ") + &fence("close", ")")
        }
        "mtable" => format!("[{}]", joined("; ")),
        "mtr" | "mlabeledtr" => joined(", "),
        _ => node.children().map(linear).fold(String::new(), |mut row, piece| {
            // Two numbers side by side are not one.
            let would_join = row.ends_with(|last: char| last.is_ascii_digit())
                && piece.starts_with(|first: char| first.is_ascii_digit());
            let is_relation = matches!(&*piece, "=" | "≠" | "≈" | "<" | ">" | "≤" | "≥" | "→");
            row.extend([if would_join || is_relation { " " } else { "" }, &piece, if is_relation { " " } else { "" }]);
            row
        }),
    }
}

/// In brackets, unless it is one number, name or sign.
fn grouped(text: String) -> String {
    let text = text.trim();
    let is_one = text.chars().count() == 1
        || text.chars().all(|letter| letter.is_ascii_digit() || letter == '.')
        || matches!(text, "lim" | "log" | "sin" | "cos" | "tan" | "max" | "min");
    let is_closed = text.starts_with('(') && text.find(')') == Some(text.len() - 1);
    if is_one || is_closed { text.into() } else { format!("({text})") }
}
