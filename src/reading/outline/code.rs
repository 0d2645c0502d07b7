//! What is a block of code, and in which language.

use crate::page::scan::tokens;
use crate::page::scan::tree::Node;
use crate::reading::style::{Family, Style, WhiteSpace};

/// Whether `element` keeps its lines and spaces as a listing does. Prose that only keeps its lines is none.
pub(super) fn is_block(element: Node<'_>, style: &Style, parent: &Style) -> bool {
    let has_lines =
        || element.descendants().take(64).any(|inner| inner.name() == "br" || inner.text().trim().contains('\n'));
    match style.white_space {
        WhiteSpace::Collapsed | WhiteSpace::Lines => false,
        _ if element.name() == "textarea" => has_lines(),
        _ if style.is_inline() => element.name() == "code" && has_lines(),
        _ if matches!(element.name(), "html" | "body") => false,
        WhiteSpace::Kept => {
            style.family == Family::Monospace || (parent.white_space != WhiteSpace::Kept && has_lines())
        }
        WhiteSpace::Wrapped => style.family == Family::Monospace,
    }
}

pub(super) fn without_cdata(text: &str) -> &str {
    &text[tokens::without_cdata(text, 0..text.len())]
}

/// Confluence keeps a listing in a script element, for its highlighter to show.
pub(super) fn in_script(script: Node<'_>) -> Option<String> {
    let text = script.children().next().filter(|_| script.has_word("type", "syntaxhighlighter"))?.text();
    Some(htmlize::unescape(without_cdata(&text)).into())
}

/// As highlighters name it on the block, on the `<code>` in it, or on its wrappers.
pub(super) fn language(block: Node<'_>) -> Option<String> {
    let named_by = |element: Node<'_>| {
        let names = [element.attribute("class"), element.attribute("data-syntaxhighlighter-params")]
            .join(" ")
            .replace("brush: ", "brush:");
        let prefixes = ["language-", "lang-", "brush:", "highlight-source-", "mw-highlight-lang-", "highlight-"];
        let in_class =
            names.split([' ', ';']).find_map(|word| prefixes.iter().find_map(|prefix| word.strip_prefix(prefix)));
        let in_attribute = || {
            ["data-lang", "data-language"]
                .into_iter()
                .map(|name| element.attribute(name).into_owned())
                .find(|name| !name.is_empty())
        };
        in_class.map(String::from).or_else(in_attribute)
    };
    let is_a_name = |name: &String| {
        (1..=24).contains(&name.len())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "+#._-".contains(letter))
    };
    let elements = block.child_elements().take(1).chain([block]).chain(block.ancestors().take(2));
    elements
        .filter(|element| element.span().len() < 1000)
        .filter_map(named_by)
        .find(is_a_name)
        .filter(|name| !matches!(&**name, "none" | "default"))
}
