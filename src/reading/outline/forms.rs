//! A form's controls among the words of an outline.

use super::builder::{Builder, Gap};
use super::model::Role;
use crate::page::scan::tree::Node;
use crate::reading::controls;

pub(super) fn add(control: Node<'_>, out: &mut Builder<'_>) {
    let kind = control.attribute("type");
    let value = match control.name() {
        "select" => chosen_options(control),
        "progress" | "meter" if control.has_attribute("max") => {
            format!("{} of {}", control.attribute("value"), control.attribute("max"))
        }
        _ if let Some(tick) = controls::tick(&kind, control.has_attribute("checked")) => {
            return out.add_as(Role::Mark, tick);
        }
        _ if let Some(name) = controls::shown_attribute(&kind) => control.attribute(name).into(),
        _ => return,
    };
    out.gap(Gap::Space);
    controls::in_brackets(&value).into_iter().for_each(|value| out.flow(&(value + " ")));
}

fn chosen_options(select: Node<'_>) -> String {
    let options = select.descendants().filter(|node| node.name() == "option");
    let options = options.map(|option| (option.has_attribute("selected"), option.children().map(Node::text).collect()));
    controls::chosen(&Vec::from_iter(options), select.has_attribute("multiple"))
}
