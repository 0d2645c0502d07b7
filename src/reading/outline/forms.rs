//! What a form's controls show: ticks, choices and typed values.

use super::builder::{Builder, Gap};
use super::model::Role;
use crate::page::scan::tree::Node;

pub(super) fn add(control: Node<'_>, out: &mut Builder<'_>) {
    let (kind, is_checked) = (control.attribute("type").trim().to_ascii_lowercase(), control.has_attribute("checked"));
    let value = match (control.name(), &*kind) {
        ("select", _) => chosen_options(control),
        ("progress" | "meter", _) if control.has_attribute("max") => {
            format!("{} of {}", control.attribute("value"), control.attribute("max"))
        }
        (_, "checkbox") => return out.add_as(Role::Mark, if is_checked { "[x]" } else { "[ ]" }),
        (_, "radio") => return out.add_as(Role::Mark, if is_checked { "(x)" } else { "( )" }),
        (_, "hidden" | "password" | "file") => return,
        (_, "image") => control.attribute("alt").into(),
        _ => control.attribute("value").into(),
    };
    out.gap(Gap::Space);
    if !value.trim().is_empty() {
        out.flow(&format!("[{}] ", value.trim()));
    }
}

fn chosen_options(select: Node<'_>) -> String {
    let options = select.descendants().filter(|node| node.name() == "option");
    let mut chosen = Vec::from_iter(options.clone().filter(|option| option.has_attribute("selected")));
    if !select.has_attribute("multiple") {
        chosen = chosen.pop().or_else(|| options.clone().next()).into_iter().collect();
    }
    Vec::from_iter(
        chosen.into_iter().map(|option| option.children().map(Node::text).collect::<String>().trim().to_owned()),
    )
    .join(", ")
}
