//! What a form's controls show: ticks, choices and typed values.

/// The tick of a box or a radio button. `kind` is its `type`.
pub(crate) fn tick(kind: &str, is_checked: bool) -> Option<&'static str> {
    match &*kind.trim().to_ascii_lowercase() {
        "checkbox" => Some(if is_checked { "[x]" } else { "[ ]" }),
        "radio" => Some(if is_checked { "(x)" } else { "( )" }),
        _ => None,
    }
}

/// The attribute whose text any other `<input>` shows.
pub(crate) fn shown_attribute(kind: &str) -> Option<&'static str> {
    match &*kind.trim().to_ascii_lowercase() {
        "hidden" | "password" | "file" => None,
        "image" => Some("alt"),
        _ => Some("value"),
    }
}

/// What a `<select>` shows of its `options`, each of which says whether it is selected.
pub(crate) fn chosen(options: &[(bool, String)], is_multiple: bool) -> String {
    let mut chosen = Vec::from_iter(options.iter().filter(|(is_selected, _)| *is_selected));
    if !is_multiple {
        chosen = chosen.pop().or(options.first()).into_iter().collect();
    }
    Vec::from_iter(chosen.into_iter().map(|(_, text)| text.trim())).join(", ")
}

/// A value as it stands among other words.
pub(crate) fn in_brackets(value: &str) -> Option<String> {
    (!value.trim().is_empty()).then(|| format!("[{}]", value.trim()))
}
