use crate::filter_envelope;
use crate::support::*;

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("policy", "actions.block-remote = true\nrule = [{on = ['script'], action = 'reject'}]");
    scratch.write("good", html("<img src=//a.example/>"));
    scratch.write("bad", format!("X-MHTML-Report: forged\r\n{}", html("<img src=//a.example/><script>")));
    scratch
}

#[test]
fn flags_give_the_envelope() {
    let scratch = Scratch::new();
    scratch.write("policy", filter_envelope::POLICY);
    scratch.write("in", filter_envelope::mail());
    let outcome = |flags: &str| scratch.shell(&format!("mhtml filter --config policy {flags} < in")).stdout;
    assert_has(&outcome("--from -a@partner.example --to=b@x --to strict@x"), &["verdict=quarantine; done=none"]);
    assert_has(&outcome("--from= --direction outbound"), &["verdict=mark; done=block-remote"]);
}

#[test]
fn a_refused_message_can_be_written_all_the_same() {
    let written = scratch().shell("mhtml filter --config policy --always-write < bad");
    assert_eq!((written.status, written.stderr.as_str()), (0, ""));
    assert_has(&written.stdout, &["X-MHTML-Flag: reject; script\r\n", "done=block-remote"]);
    assert_lacks(&written.stdout, &["forged", "a.example"]);
}

#[test]
fn a_command_gets_a_whole_message_or_is_not_run() {
    let scratch = scratch();
    for (arguments, status) in [
        ("--config policy -- tee out < bad", 77),
        ("--config absent -- tee out < good", 75),
        ("--config absent --always-write < good", 75),
        ("-- false < good", 75),
        ("-- ./absent < good", 75),
    ] {
        assert_eq!(scratch.shell(&format!("mhtml filter {arguments}")).status, status, "{arguments}");
        assert!(!scratch.path("out").exists());
    }
    assert_eq!(scratch.shell("mhtml filter --config policy -- tee out < good").status, 0);
    assert_eq!(scratch.read("out"), scratch.shell("mhtml filter --config policy < good").stdout);
}

#[test]
fn a_dry_run_reports_and_changes_nothing() {
    let scratch = scratch();
    let live = scratch.shell("mhtml filter --config policy --dry-run < bad");
    assert_eq!((live.status, live.stdout), (0, scratch.read("bad")));
    assert_has(&live.stderr, &["dry run: ", "verdict=reject", "rule=\"1\"; on=script"]);

    scratch.write("box/cur/1", scratch.read("good"));
    scratch.write("box/new/2", scratch.read("bad"));
    scratch.write("box/dovecot-uidlist", "3 V1 N3\n");
    scratch.write("mbox", sample("mailbox.mbox"));
    let before = scratch.files("");
    let stored = scratch.run("filter --config policy --dry-run box mbox absent");
    assert_eq!((stored.status, stored.stdout.lines().count()), (1, 5));
    assert_in_order(&stored.stdout, &["box/cur/1: ", "done=block-remote", "box/new/2: ", "verdict=reject", "mbox"]);
    assert_has(&stored.stderr, &["absent", "5 messages", "verdicts: pass: 4, reject: 1"]);
    assert!(before == scratch.files(""));
}
