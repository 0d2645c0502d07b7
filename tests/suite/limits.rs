use mhtml::{Converter, Error, Limit, Message};

use crate::support::*;

#[test]
fn each_limit_names_its_value_and_its_flag() {
    let input = format!("{MAIL}{}", multipart("mixed", &[related(&[html("<div><b><i><img src=i>"), png_at("i")])]));
    for (flag, low, enough) in [
        ("nesting", 1, 2),
        ("parts", 2, 3),
        ("header-field", 40, 70),
        ("content-field", 20, 60),
        ("output", 500, 5000),
        ("work", 100, 5000),
        ("time", 0, 600),
    ] {
        let refused = run(&format!("convert --safe --max-{flag} {low} -"), &input);
        assert_eq!(refused.status, 2, "{flag}");
        assert_has(
            &refused.stderr,
            &["standard input: part ", &format!("limit of {low} (raise it with --max-{flag})")],
        );
        assert_eq!(run(&format!("convert --safe --max-{flag} {enough} -"), &input).status, 0, "{flag}");
    }
}

fn limit_of(input: &str, limits: mhtml::Limits) -> Option<Limit> {
    let message = Message::parse_with(input.as_bytes(), limits).unwrap();
    match message.resolve().and_then(|page| Converter::new().write_html(&page, std::io::sink())) {
        Err(Error::Limit { limit, .. }) => Some(limit),
        outcome => outcome.map(|()| None).unwrap(),
    }
}

fn frames(count: usize, each: usize) -> String {
    related(
        &(0..count)
            .map(|n| at(&n.to_string(), "text/html", &format!("<iframe src={}></iframe>", n + 1).repeat(each)))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn frames_stop_at_the_limit_and_never_overflow_the_stack() {
    let mut limits = mhtml::Limits::default();
    assert_eq!((limit_of(&frames(100, 1), limits), limit_of(&frames(102, 1), limits)), (None, Some(Limit::Nesting)));
    limits.nesting = usize::MAX;
    let roomy = std::thread::Builder::new().stack_size(4 << 20).spawn(move || limit_of(&frames(5000, 1), limits));
    assert_eq!(roomy.unwrap().join().unwrap(), Some(Limit::Nesting));
    limits.output = Some(1 << 20);
    assert_eq!(limit_of(&frames(60, 2), limits), Some(Limit::Output));
}

#[test]
fn parts_nest_without_recursion() {
    let mut limits = mhtml::Limits::default();
    limits.nesting = usize::MAX;
    let input = "Content-Type: message/rfc822\r\n\r\n".repeat(50_000) + "\r\nx";
    assert_eq!(Message::parse_with(input.as_bytes(), limits).unwrap().parts().len(), 50_001);
}

#[test]
fn the_filter_has_one_budget_for_all_parts() {
    let page = at("page", "text/html", "<link rel=stylesheet href=sheet>");
    let input = |pages: usize| {
        related(&[vec![page.clone(); pages], vec![at("sheet", "text/css", &"a{b:c}".repeat(500))]].concat())
    };
    for limit in ["output = 20000", "work = 200000"] {
        let policy = mhtml::filter::Policy::from_toml(&format!("actions.sanitize = true\nlimits.{limit}")).unwrap();
        assert_eq!(policy.apply(input(2).as_bytes()).report.error, None);
        assert_has(&policy.apply(input(10).as_bytes()).report.error.unwrap(), &[&format!("(max-{}", &limit[..4])]);
    }
}

#[test]
fn time_counts_as_a_limit_in_the_filter() {
    assert_eq!(mhtml::filter::Policy::default().limits().time, Some(std::time::Duration::from_secs(10)));
    let refused = run("filter --config samples/policy.toml --max-time 0", sample("newsletter.eml"));
    assert_eq!((refused.status, refused.stderr.as_str()), (77, "5.7.1 The message is too complex to be checked\n"));
}

#[test]
fn links_under_a_long_base_are_refused_before_they_are_made() {
    let input = html(&format!("<base href=http://a.example/{}/>{}", "a".repeat(100_000), "<a href=x>".repeat(500)));
    assert_eq!(limit_of(&input, mhtml::Limits::default()), Some(Limit::Work));
}

fn safe(input: &str) -> String {
    convert_with(&Converter::new().safe(true), input)
}

#[test]
fn deep_markup_is_flattened_and_keeps_its_content() {
    let lines: String = (0..600).map(|line| format!("<font color=red>line {line}<br>")).collect();
    let shown = safe(&html(&format!("{lines}<table><tr><td><a href=http://a.example/>last</a></table>")));
    assert_eq!(shown.matches("<font color=\"red\">line ").count(), 600);
    assert_has(&shown, &["<table><tbody><tr><td><a ", ">last</a></td>"]);
    let flat = run("convert --safe --max-element-depth 2 -", html("<div>a<div>b<div>c<div>d")).stdout;
    assert_has(&flat, &["<div>a<div>b</div><div>c</div><div>d</div></div>"]);
}

#[test]
fn unclosed_formatting_is_reopened_only_so_often() {
    let page = |paragraphs: usize| {
        html(&format!("<p>{}{}", "<b class=a title=b><i class=c><u class=d>".repeat(4), "<p>x".repeat(paragraphs)))
    };
    assert!(safe(&page(10)).matches("<b ").count() > 30);
    let shown = safe(&page(20_000));
    assert_eq!(shown.matches('x').count() - safe(&page(0)).matches('x').count(), 20_000);
    assert!(shown.len() < 1 << 20);
}

#[cfg(target_os = "linux")]
#[test]
fn a_large_input_from_a_pipe_is_not_held_in_memory() {
    let scratch = Scratch::new();
    let file =
        part("application/zip", "Content-Transfer-Encoding: 8bit", &format!("{}\r\n", "x".repeat(998)).repeat(72_000));
    let mail = format!("{MAIL}{}", multipart("mixed", &[html("see"), file]));
    scratch.write("mail", &mail);
    for (from_line, command) in [("", "filter"), ("From a 1:2\\n", "convert --to dir -o out -")] {
        let piped =
            scratch.shell(&format!("ulimit -d 65536; (printf '{from_line}'; cat mail) | mhtml {command} > passed"));
        assert_eq!((piped.status, piped.stderr.as_str()), (0, ""));
        assert!(from_line.is_empty() == scratch.read("passed").ends_with(&mail));
    }
    assert_eq!(scratch.path("out/part-2.zip").metadata().unwrap().len(), 72_000_000);
}

#[test]
fn the_library_names_a_limit_and_the_command_its_flag() {
    let input = multipart("mixed", &[html("a"), html("b")]);
    let error = mhtml::Message::parse_with(input.as_bytes(), mhtml::Limits::default().with(mhtml::Limit::Parts, 1));
    assert_eq!(error.unwrap_err().to_string(), "part 2: the number of parts is past the limit of 1 (max-parts)");
    assert_has(&run("parts --max-parts 1 -", input).stderr, &["limit of 1 (raise it with --max-parts)"]);
}
