//! What programs depend on besides the Rust API. A snapshot here may gain lines; a line that changes or goes is a break.

use crate::support::*;

#[test]
fn the_names_of_codes_rules_and_other_values() {
    macro_rules! listed {
        ($($name:ty),+) => {
            [$(<$name>::ALL.iter().map(|value| format!("{}::{value:?} = {value}\n", stringify!($name))).collect::<String>()),+].concat()
        };
    }
    use mhtml::*;
    let names = listed!(
        FindingCode,
        Severity,
        Limit,
        MatchLevel,
        MatchRule,
        LinkKind,
        LinkStatus,
        UrlContext,
        LabelMethod,
        OmissionReason,
        Fix,
        ChangeKind,
        ColorScheme,
        Disposition,
        Paper,
        batch::Format,
        batch::LeftOut,
        filter::Action,
        filter::Verdict,
        filter::SignatureKind,
        filter::Direction
    );
    insta::assert_snapshot!(names);
}

/// These types can cross threads, or this does not compile.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(mhtml::Page<'_>, mhtml::Link<'_>, mhtml::Error, mhtml::filter::Policy, mhtml::Renderer<'_>)>();
};

#[test]
fn the_flags() {
    let commands = [
        "convert",
        "links",
        "parts",
        "cat",
        "check",
        "url",
        "pack",
        "repair",
        "filter",
        "milter",
        "man",
        "completions",
        "view",
        "reply",
        "forward",
    ];
    let flags = commands.map(|command| {
        let help = run(&format!("{command} -h"), "").stdout;
        let lines = help.lines().map(str::trim).filter(|line| {
            line.starts_with(['-', '<', '[']) && !["[possible", "[default"].iter().any(|note| line.starts_with(note))
        });
        lines.map(|line| format!("{command} {}\n", line.split("  ").next().unwrap())).collect::<String>()
    });
    insta::assert_snapshot!(flags.concat());
}

#[test]
fn the_json_fields() {
    let commands = [
        "links --json samples/mailbox.mbox",
        "parts --json samples/broken.eml",
        "check --json samples/mailbox.mbox README.md",
        "url --json --explain http://a/é",
        "view --json --message 3 samples/mailbox.mbox",
    ];
    let pretty =
        |line: &str| serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(line).unwrap()).unwrap();
    insta::assert_snapshot!(
        commands
            .map(|command| format!("$ {command}\n{}\n", pretty(run(command, "").stdout.lines().next().unwrap())))
            .concat()
    );
}
