//! The elements and attributes that the safe view keeps.

use foldhash::HashMap;

const ELEMENTS: &str = "a abbr acronym address area article aside audio b bdi bdo big blockquote br caption center \
    cite code col colgroup dd del details dfn dir div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 header \
    hgroup hr i img ins kbd label li main map mark menu nav nobr ol p picture pre q rp rt ruby s samp section small \
    source span strike strong sub summary sup table tbody td tfoot th thead time tr tt u ul var video wbr \
    svg g defs symbol use image path rect circle ellipse line polyline polygon text tspan linearGradient \
    radialGradient stop clipPath mask pattern marker";

const ATTRIBUTES: &str = "abbr align alt aria-hidden aria-label background bgcolor border bordercolor cellpadding \
    cellspacing class clear color cols colspan controls coords datetime dir download face frame \
    data-mhtml-leads-to data-mhtml-picture data-mhtml-tag data-mhtml-in data-mhtml-host data-mhtml-slotted data-mhtml-fit \
    height href hspace id lang media name noshade nowrap open poster reversed role rowspan rules scope shape size sizes \
    span src srcset start style summary target title type usemap valign value vspace width hidden link vlink text \
    viewBox preserveAspectRatio d x y x1 y1 x2 y2 cx cy r rx ry dx dy points transform offset opacity fill \
    fill-opacity fill-rule clip-rule clip-path mask stroke stroke-width stroke-linecap stroke-linejoin \
    stroke-dasharray stroke-dashoffset stroke-miterlimit stroke-opacity stop-color stop-opacity gradientUnits \
    gradientTransform patternUnits font-family font-size font-weight text-anchor";

pub(super) fn elements() -> impl Iterator<Item = &'static str> {
    ELEMENTS.split_ascii_whitespace()
}

pub(super) fn attributes() -> impl Iterator<Item = &'static str> {
    ATTRIBUTES.split_ascii_whitespace()
}

type ByLowerCase = HashMap<String, &'static str>;

fn by_lower_case(names: impl Iterator<Item = &'static str>) -> HashMap<String, &'static str> {
    names.map(|name| (name.to_ascii_lowercase(), name)).collect()
}

/// The allowed element whose name in lower case is `name`.
pub(super) fn element(name: &str) -> Option<&'static str> {
    thread_local!(static NAMES: ByLowerCase = by_lower_case(elements()));
    NAMES.with(|names| names.get(name).copied())
}

/// Whether a `<span>` stands for it, with the name in `data-mhtml-tag`.
pub(super) fn is_custom(name: &str) -> bool {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    name == "slot" || is_control(name) || (is_plain && name.contains('-'))
}

/// Whether it is a part of a form that shows a value.
pub(super) fn is_control(name: &str) -> bool {
    matches!(name, "input" | "select" | "datalist" | "textarea" | "progress" | "meter")
}

pub(super) fn attribute(name: &str) -> Option<&'static str> {
    thread_local!(static NAMES: ByLowerCase = by_lower_case(attributes()));
    NAMES.with(|names| names.get(if name == "xlink:href" { "href" } else { name }).copied())
}

pub(crate) const HYPERLINK_SCHEMES: [&str; 6] = ["http:", "https:", "mailto:", "tel:", "sms:", "ftp:"];

/// The CSS functions that compute a value and can load nothing.
pub(super) fn is_harmless_function(name: &str) -> bool {
    let name = ["-webkit-", "-moz-", "-ms-", "-o-"].iter().find_map(|vendor| name.strip_prefix(vendor)).unwrap_or(name);
    let name = name.strip_prefix("repeating-").unwrap_or(name);
    let is_transform = ["translate", "scale", "rotate", "skew", "matrix"].iter().any(|start| name.starts_with(start));
    is_transform
        || matches!(
            name,
            "rgb"
                | "rgba"
                | "hsl"
                | "hsla"
                | "hwb"
                | "lab"
                | "lch"
                | "oklab"
                | "oklch"
                | "color"
                | "color-mix"
                | "light-dark"
                | "calc"
                | "min"
                | "max"
                | "clamp"
                | "round"
                | "var"
                | "env"
                | "attr"
                | "counter"
                | "counters"
                | "linear-gradient"
                | "radial-gradient"
                | "conic-gradient"
                | "gradient"
                | "from"
                | "to"
                | "color-stop"
                | "perspective"
                | "cubic-bezier"
                | "steps"
                | "linear"
                | "blur"
                | "brightness"
                | "contrast"
                | "drop-shadow"
                | "grayscale"
                | "hue-rotate"
                | "invert"
                | "opacity"
                | "saturate"
                | "sepia"
                | "rect"
                | "inset"
                | "circle"
                | "ellipse"
                | "polygon"
                | "path"
                | "repeat"
                | "minmax"
                | "fit-content"
                | "format"
                | "local"
                | "tech"
                | "type"
                | "not"
                | "and"
                | "or"
        )
}
