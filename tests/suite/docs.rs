//! The manual against the product. Its Rust samples are doctests; tests/system/test_docs.py runs those that need other programs.

use crate::support::*;

fn pages() -> Vec<(String, String)> {
    let mut pages = files_in(&project("docs"));
    pages.insert("README.md".into(), std::fs::read(project("README.md")).unwrap());
    pages
        .into_iter()
        .filter(|page| page.0.ends_with(".md"))
        .map(|(name, text)| (name, String::from_utf8(text).unwrap().replace('\r', "")))
        .collect()
}

fn page(name: &str) -> String {
    pages().into_iter().find(|page| page.0 == name).unwrap().1
}

fn blocks<'t>(page: &'t str, language: &'t str) -> impl Iterator<Item = &'t str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[cfg(unix)]
#[test]
fn every_console_sample_prints_what_it_shows() {
    for (name, text) in pages() {
        let scratch = Scratch::new();
        files_in(&project("samples"))
            .into_iter()
            .for_each(|(path, bytes)| scratch.write(format!("samples/{path}"), bytes));
        for block in blocks(&text, "console") {
            for sample in format!("\n{block}").split("\n$ ").skip(1) {
                let (command, shown) = sample.split_once('\n').unwrap_or((sample, ""));
                assert_eq!(
                    scratch.shell(&format!("({command}) 2>&1")).stdout.replace('\r', "").trim_end(),
                    shown.trim_end(),
                    "{name}: {command}"
                );
            }
        }
    }
}

/// PowerShell expands no `*` and has no `<`. Its older releases recode a pipe, and drop quotation marks in an argument.
#[test]
fn the_samples_of_the_readme_mean_the_same_in_powershell() {
    let readme = page("README.md");
    let typed = blocks(&readme, "console").flat_map(str::lines).filter_map(|line| line.strip_prefix("$ "));
    let commands = Vec::from_iter(typed.chain(blocks(&readme, "sh").flat_map(str::lines)));
    assert!(commands.len() > 5);
    for command in commands {
        assert_lacks(command, &["*", "<", ">", "|", "\"", "$", "`", "&&", " @"]);
    }
}

#[test]
fn every_link_within_the_manual_leads_to_a_file_and_a_heading() {
    let in_docs = pages().into_iter().filter(|page| page.0 != "README.md").map(|page| format!("docs/{}", page.0));
    let others = ["README", "CHANGELOG", "bindings/c/README", "bindings/js/README", "bindings/python/README"];
    let mut count = 0;
    for path in in_docs.chain(others.map(|name| format!("{name}.md"))).map(|name| project(&name)) {
        let text = std::fs::read_to_string(&path).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|url| !url.contains(':'))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", path.display());
            let is_named = |heading: &str| {
                let kept =
                    heading.to_lowercase().replace(|sign: char| !sign.is_alphanumeric() && !" -".contains(sign), "");
                heading.starts_with('#') && kept.trim().replace(' ', "-") == anchor
            };
            assert!(
                anchor.is_empty() || std::fs::read_to_string(target).unwrap().lines().any(is_named),
                "{}: {link}",
                path.display()
            );
            count += 1;
        }
    }
    assert!(count > 50);
}

#[test]
fn every_policy_sample_is_valid() {
    let text = page("filter.md") + &page("policy.md");
    assert!(blocks(&text, "toml").count() > 0);
    for policy in blocks(&text, "toml")
        .chain([str::from_utf8(&sample("policy.toml")).unwrap(), include_str!("../../packaging/deb/policy.toml")])
    {
        assert!(mhtml::filter::Policy::from_toml(policy).is_ok(), "{policy}");
    }
}

#[test]
fn every_code_rule_and_limit_is_described() {
    let named = |names: Vec<&str>| names.iter().map(|name| format!("{name}`")).collect::<Vec<_>>();
    for (name, wanted) in [
        ("findings.md", named(mhtml::FindingCode::ALL.iter().map(|code| code.name()).collect())),
        ("matching.md", named(mhtml::MatchRule::ALL.iter().map(|rule| rule.name()).collect())),
        ("security.md", named(mhtml::Limit::ALL.iter().map(|limit| limit.name()).collect())),
    ] {
        assert_has(&page(name), &wanted.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

#[test]
fn every_test_that_the_standards_table_names_exists() {
    let code = [files_in(&project("src")), files_in(&project("tests/suite"))]
        .iter()
        .flat_map(|files| files.values().flatten().copied())
        .collect();
    let code = String::from_utf8(code).unwrap();
    for row in page("standards.md").lines().filter(|line| line.starts_with('|')) {
        for name in row.rsplit('|').nth(1).unwrap().split('`').skip(1).step_by(2) {
            assert!(
                code.contains(&format!("fn {name}("))
                    || project(&format!("tests/fixtures/link-cases/{name}.eml")).exists(),
                "{name}"
            );
        }
    }
}
