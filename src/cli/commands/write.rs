//! `pack` and `repair`.

use std::io::{self, Write};

use crate::base::diag::wording::{counted, visible};
use crate::cli::args::{self, set};
use crate::cli::input;
use crate::cli::status::DONE;
use crate::cli::terminal::{self, Failure, Status};
use crate::source::naming::{is_standard, name_of};
use crate::source::{Item, Source};
use crate::{Error, Message, Packer, Repairer, Severity};

pub(crate) fn pack(args: &args::Pack) -> Status {
    let mut packer = args.to.iter().fold(Packer::new().limits(args.limits.get()), Packer::to);
    packer = args.cc.iter().fold(packer, Packer::cc);
    for path in &args.attach {
        let (name, content) = input::named_file(path)?;
        packer = packer.attach(name, content);
    }
    packer = set(packer, args.labels, Packer::labels);
    packer = set(packer, args.base.as_ref(), Packer::base);
    let is_piped = is_standard(&args.page);
    if is_piped && args.text.as_deref().is_some_and(is_standard) {
        return Err(Failure::new("the page and --text cannot both come from standard input"));
    }
    packer = set(packer, args.root.clone().or(is_piped.then(|| ".".into())), Packer::root);
    packer = set(packer, args.from.as_ref(), Packer::from);
    packer = set(packer, args.subject.as_ref(), Packer::subject);
    packer = set(packer, args.text.as_deref().map(input::read_text).transpose()?, Packer::text);
    packer = set(packer, args.date, Packer::date).allow_missing(args.allow_missing);
    packer = args.header.iter().fold(packer, |packer, (name, value)| packer.header(name, value));
    let (name, piped) = (name_of(&args.page, None), is_piped.then(|| input::read(&args.page)).transpose()?);
    let packed = packer.pack_into_memory(&args.page, piped);
    let packed = packed.map_err(|error| match error {
        Error::File { .. } => error.into(),
        _ => Failure::new(format!("{name}: {error}")),
    })?;
    args.destination.spare(packed.files.iter().chain(&args.attach).chain(&args.text))?;
    args.destination.write_bytes(&packed.message)?;
    for omission in packed.omissions {
        terminal::warn(format!("{name}: not included: {omission}"));
    }
    let findings =
        Message::parse_with(&packed.message, args.limits.get()).and_then(|message| message.resolve()?.check());
    for finding in
        findings.into_iter().flatten().filter(|one| one.code.is_for_senders() && one.severity > Severity::Note)
    {
        terminal::warn(format!("{name}: {}; to fix: {} [{}]", finding.problem, finding.code.advice(), finding.code));
    }
    Ok(DONE)
}

pub(crate) fn repair(args: &args::Repair) -> Status {
    let source = Source::open(&args.file)?.mapper(input::map).limits(args.limits.get()).keep_mbox_whole();
    let too_many =
        || Failure::new(format!("{}: this is a mailbox, and repair takes one message", name_of(&args.file, None)));
    if source.is_mailbox() {
        return Err(too_many());
    }
    let Item { name, bytes, .. } = source.into_only_item()?;
    if crate::is_mbox(&bytes) && crate::Mbox::new(&bytes[..]).nth(1).is_some() {
        return Err(too_many());
    }
    let fixes = (!args.fix.is_empty()).then(|| args.fix.clone());
    let repairer = set(Repairer::new(), fixes, Repairer::fixes).break_signatures(args.break_signatures);
    let repaired = Message::parse_with(&bytes, args.limits.get()).and_then(|message| repairer.repair(&message));
    let repaired = repaired.map_err(Failure::in_message(&name))?;
    bytes.confirm_unchanged()?;
    if !args.dry_run {
        args.destination.spare([&args.file])?;
        args.destination.write_bytes(&repaired.bytes)?;
    }
    for line in repaired.changes.iter().map(|change| format!("{name}: {change}")) {
        match args.dry_run {
            true => writeln!(io::stdout(), "{}", visible(&line))?,
            false => terminal::tell(line),
        }
    }
    if repaired.is_withheld {
        terminal::warn(format!(
            "{name}: left unchanged, since the repair would break a signature (--break-signatures allows it)"
        ));
    } else if repaired.tolerant_link_count > 0 {
        let hint = if args.fix == [crate::Fix::Labels] { "; try --fix cid" } else { "" };
        terminal::warn(format!(
            "{name}: a strict reader still misses {}{hint}",
            counted(repaired.tolerant_link_count, "link")
        ));
    }
    Ok(DONE)
}
