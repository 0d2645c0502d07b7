//! `view`.

use std::io::{BufWriter, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::inspect::warn_of_defects;
use crate::cli::args::{self, set};
use crate::cli::status::DONE;
use crate::cli::terminal::{Failure, Status};
use crate::cli::{input, output};
use crate::source::Item;
use crate::write::safe_view::write_html_alone;
use crate::{Message, Renderer, json};

const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(crate) fn run(args: &args::View) -> Status {
    let Item { name, bytes, .. } = input::one_message(&args.file, args.message, args.limits.get())?;
    let mut renderer = Renderer::new().fold_quotes(args.fold_quotes).prefer_text(args.prefer_text);
    renderer = set(renderer, args.fragment.as_ref(), Renderer::fragment);
    renderer = set(renderer, args.color_scheme, Renderer::color_scheme);
    if let Some(template) = &args.part_url {
        renderer = renderer.part_url(|part| fill(template, "{id}", part.id().as_str()));
    }
    if let Some(template) = &args.remote_url {
        renderer = renderer.remote_url(|url| Some(fill(template, "{url}", url)));
    }
    let mut out = BufWriter::with_capacity(128 << 10, output::raw_stdout()?);
    let mut show = || -> crate::Result<()> {
        let message = Message::parse_with(&bytes, args.limits.get())?;
        let page = message.resolve_at(args.matching.level)?;
        if args.json {
            return json::write_view(&renderer.render(&page)?, &message, &mut out);
        }
        warn_of_defects(&name, &message);
        write_html_alone(&renderer, &page, &mut out)
    };
    show().map_err(Failure::in_message(&name))?;
    out.flush()?;
    bytes.confirm_unchanged()?;
    Ok(DONE)
}

/// Puts `value` where `mark` or `{}` stands, or else at the end. It is escaped unless it is the whole URL.
fn fill(template: &str, mark: &str, value: &str) -> String {
    let template = template.replace("{}", mark);
    let escaped = utf8_percent_encode(value, IN_QUERY).to_string();
    if template == mark {
        value.into()
    } else if template.contains(mark) {
        template.replace(mark, &escaped)
    } else {
        template + &escaped
    }
}
