//! What stands around a sanitized page: its doctype, `<html>` and `<body>`, or a box in their place.

use std::fmt::Write;

use super::color::Color;
use super::confinement::Confinement;
use super::css;
use crate::base::codec::escape::html;
use crate::base::codec::find_ignore_case;
use crate::page::resolve::ResolvedDocument;

pub(super) const BOX_END: &str = "</td></tr></tbody></table></div>";

/// `contain` makes the box the viewport of fixed elements inside it, and clips whatever else would stick out.
///
/// Sanitized markup can nest differently when a browser parses it again, which leaves end tags over. No end tag closes
/// anything beyond a table cell, so the box and the page around it stay whole.
pub(super) fn box_start(prefix: &str, resolved: &ResolvedDocument<'_>, color_scheme: Option<&str>) -> String {
    const PLAIN: &str = r#"style="all:unset;display:block""#;
    // What is positioned gives the box no height.
    let is_positioned = ["absolute", "position:fixed", "position: fixed"]
        .iter()
        .any(|word| find_ignore_case(resolved.document.text(), word).is_some());
    let colors = color_scheme.map(|scheme| format!(";color-scheme:{scheme};color:CanvasText;background:Canvas"));
    let colors = colors.unwrap_or_default();
    let height = if is_positioned { ";min-height:20em" } else { "" };
    format!(
        "<div data-mhtml=box style=\"all:unset;display:block;contain:content;isolation:isolate;position:relative;overflow:auto{height}{colors}\">\
         <table role=\"presentation\" {PLAIN}><tbody {PLAIN}><tr {PLAIN}><td id=\"{prefix}\" class=\"{prefix}_view\" {PLAIN}>"
    )
}

/// A doctype of our own that gives the same layout mode.
pub(super) fn doctype_like(doctype: &str) -> &'static str {
    let doctype = doctype.to_ascii_lowercase();
    let is_loose = doctype.contains("transitional") || doctype.contains("frameset");
    match (is_loose, doctype.contains(".dtd")) {
        _ if doctype.contains("html 3") || doctype.contains("html 4.0 t") => "",
        (true, true) => "<!DOCTYPE html PUBLIC \"-//W3C//DTD XHTML 1.0 Transitional//EN\">\n",
        (true, false) => "",
        (false, _) => "<!DOCTYPE html>\n",
    }
}

/// The start tag of `<html>` or `<body>`, which ammonia does not handle, or of the `<div>` that stands for it.
pub(super) fn root_tag(element: &str, attributes: &[(&'static str, String)], confinement: &Confinement) -> String {
    let value =
        |name: &str| attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| attribute.1.as_str());
    let mut kept: Vec<(&str, String)> = Vec::new();
    for name in ["id", "class", "style", "dir", "lang", "bgcolor", "background", "text", "link", "vlink"] {
        kept.extend(
            value(name).and_then(|value| confinement.attribute(element, name, value)).map(|value| (name, value.into())),
        );
    }
    let mut tag = format!("<{element}");
    if let Some(prefix) = &confinement.prefix {
        let mut take =
            |name: &str| kept.iter().position(|attribute| attribute.0 == name).map(|place| kept.remove(place).1);
        let hints = [
            ("background-color:", "bgcolor", ";"),
            ("color:", "text", ";"),
            ("background-image:url(", "background", ");"),
        ];
        let hints: String = hints
            .iter()
            .filter_map(|(before, name, after)| {
                let value = take(name)?;
                Some(format!(
                    "{before}{}{after}",
                    if *name == "background" || Color::parse(&value).is_some() {
                        value
                    } else {
                        Color::from_attribute(&value)?.to_string()
                    }
                ))
            })
            .collect();
        let style = css::declarations(&hints, confinement) + &take("style").unwrap_or_default();
        let class = format!("{prefix}_{element} {}", take("class").unwrap_or_default());
        kept.extend([("class", class.trim_end().to_owned()), ("style", style)]);
        tag = "<div".into();
    }
    for (name, value) in kept.iter().filter(|attribute| !attribute.1.is_empty()) {
        let _ = write!(tag, " {name}=\"{}\"", html(value));
    }
    tag + ">"
}

/// What `<body link>` and quirks mode's colour of tables come to when the body is a `<div>`.
pub(super) fn body_rules(attributes: &[(&'static str, String)], confinement: &Confinement) -> String {
    let colour = |name: &str| {
        attributes
            .iter()
            .find(|attribute| attribute.0 == name)
            .and_then(|attribute| Color::from_attribute(&attribute.1))
    };
    let mut rules = String::from(":where(table){color:inherit}");
    for (attribute, state) in [("link", "link"), ("vlink", "visited")] {
        rules.extend(colour(attribute).map(|colour| format!(":where(a:{state}){{color:{colour}}}")));
    }
    css::stylesheet(&rules, &[], confinement)
}
