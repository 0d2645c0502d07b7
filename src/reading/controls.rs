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

/// Gives an element's attribute by its name.
pub(crate) type Attributes<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A `<select>` with its options.
pub(crate) struct Choice {
    is_multiple: bool,
    /// It shows several rows, and need have none chosen.
    is_list: bool,
    options: Vec<Offer>,
}

struct Offer {
    is_selected: bool,
    label: String,
    text: String,
}

impl Choice {
    pub(crate) fn new(select: Attributes<'_>) -> Self {
        let is_multiple = select("multiple").is_some();
        let has_rows = select("size").and_then(|size| size.trim().parse::<u32>().ok()).is_some_and(|size| size > 1);
        Self { is_multiple, is_list: is_multiple || has_rows, options: Vec::new() }
    }

    pub(crate) fn begin_option(&mut self, option: Attributes<'_>) {
        let (is_selected, label) = (option("selected").is_some(), option("label").unwrap_or_default());
        self.options.push(Offer { is_selected, label, text: String::new() });
    }

    pub(crate) fn add_text(&mut self, text: &str) {
        self.options.last_mut().into_iter().for_each(|option| option.text += text);
    }

    pub(crate) fn chosen(&self) -> String {
        let mut chosen = Vec::from_iter(self.options.iter().filter(|option| option.is_selected));
        if !self.is_multiple {
            chosen = chosen.pop().or(self.options.first().filter(|_| !self.is_list)).into_iter().collect();
        }
        let words = chosen.into_iter().map(|Offer { label, text, .. }| if label.is_empty() { text } else { label });
        Vec::from_iter(words.map(|words| words.trim())).join(", ")
    }
}

/// What a `<progress>` or a `<meter>` shows.
pub(crate) fn share(gauge: Attributes<'_>) -> String {
    let value = gauge("value").unwrap_or_default();
    gauge("max").map_or(value.clone(), |most| format!("{value} of {most}"))
}

/// A value as it stands among other words.
pub(crate) fn in_brackets(value: &str) -> Option<String> {
    (!value.trim().is_empty()).then(|| format!("[{}]", value.trim()))
}
