//! `reply` and `forward`.

use std::path::Path;

use super::inspect::warn_of_defects;
use crate::cli::args::{self, Answer, set};
use crate::cli::input;
use crate::cli::status::DONE;
use crate::cli::terminal::{self, Failure, Status};
use crate::source::Item;
use crate::source::naming::is_standard;
use crate::write::formats::name_ends_with;
use crate::{Address, Composer, Message, Page};

pub(crate) fn reply(args: &args::Reply) -> Status {
    write(&args.answer, Some(&args.body), &args.to, |composer, page, out| {
        if args.all { composer.reply_all(page, out) } else { composer.reply(page, out) }
    })
}

pub(crate) fn forward(args: &args::Forward) -> Status {
    write(&args.answer, args.body.as_deref(), &args.to, |composer, page, out| {
        composer.forward(page, out).map(|()| Vec::new())
    })
}

fn write(
    args: &Answer,
    body: Option<&Path>,
    to: &[String],
    compose: impl FnOnce(&Composer, &Page<'_>, &mut Vec<u8>) -> crate::Result<Vec<Address>>,
) -> Status {
    if is_standard(&args.file) && body.is_some_and(is_standard) {
        return Err(Failure::new("the message and --body cannot both come from standard input"));
    }
    args.destination.spare(args.attach.iter().chain([&args.file]).map(|path| &**path).chain(body))?;
    let mut composer = to.iter().fold(Composer::new(&args.from).keep_remote(args.keep_remote), Composer::to);
    composer = set(args.cc.iter().fold(composer, Composer::cc), args.date, Composer::date);
    composer = set(args.bcc.iter().fold(composer, Composer::bcc), args.subject.as_ref(), Composer::subject);
    composer = args.header.iter().fold(composer.quote(!args.no_quote), |all, (name, value)| all.header(name, value));
    if let Some(path) = body {
        let words = input::read_text(path)?;
        composer = if is_html(path, &words) { composer.html(words) } else { composer.text(words) };
    }
    for path in &args.attach {
        let (name, content) = input::named_file(path)?;
        composer = composer.attach(name, content);
    }
    let Item { name, bytes, .. } = input::one_message(&args.file, args.message, args.limits.get())?;
    let message = Message::parse_with(&bytes, args.limits.get()).map_err(Failure::in_message(&name))?;
    let mut mail = Vec::new();
    let unreachable =
        message.resolve().and_then(|page| compose(&composer, &page, &mut mail)).map_err(Failure::in_message(&name))?;
    bytes.confirm_unchanged()?;
    args.destination.write_bytes(&mail)?;
    warn_of_defects(&name, &message);
    unreachable
        .iter()
        .for_each(|one| terminal::warn(format!("{name}: \"{one}\" is left out, having no usable address")));
    Ok(DONE)
}

fn is_html(path: &Path, words: &str) -> bool {
    let front = words.trim_start().chars().take(20).collect::<String>().to_lowercase();
    [".html", ".htm"].iter().any(|extension| name_ends_with(path, extension))
        || ["<!doctype html", "<html", "<body", "<div", "<p>", "<p "].iter().any(|start| front.starts_with(start))
}
