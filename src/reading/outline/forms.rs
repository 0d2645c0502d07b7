//! A form's controls among the words of an outline.

use super::builder::{Builder, Gap};
use super::model::Role;
use crate::page::scan::tree::Node;
use crate::reading::controls;

pub(super) fn add(control: Node<'_>, out: &mut Builder<'_>) {
    let kind = control.attribute("type");
    let value = match control.name() {
        "select" => chosen_options(control),
        "progress" | "meter" => controls::share(&attributes(control)),
        _ if let Some(tick) = controls::tick(&kind, control.has_attribute("checked")) => {
            return out.add_as(Role::Mark, tick);
        }
        _ if let Some(name) = controls::shown_attribute(&kind) => control.attribute(name).into(),
        _ => return,
    };
    out.gap(Gap::Space);
    controls::in_brackets(&value).into_iter().for_each(|value| out.flow(&(value + " ")));
}

fn attributes(element: Node<'_>) -> impl Fn(&str) -> Option<String> {
    move |name| element.has_attribute(name).then(|| element.attribute(name).into())
}

fn chosen_options(select: Node<'_>) -> String {
    let mut choice = controls::Choice::new(&attributes(select));
    for option in select.descendants().filter(|node| node.name() == "option") {
        choice.begin_option(&attributes(option));
        option.children().for_each(|text| choice.add_text(&text.text()));
    }
    choice.chosen()
}
