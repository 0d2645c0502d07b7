use std::io::Write;
use std::time::Duration;

use mhtml::filter::Policy;
use mhtml::milter::{Control, Milter};

use crate::milter_client::{ALL_STEPS, Client, LEADING_SPACE, Packet};
use crate::support::*;

struct Running(String, Control);

impl Drop for Running {
    fn drop(&mut self) {
        self.1.stop();
    }
}

fn start(config: &str, settings: impl FnOnce(Milter) -> Milter) -> Running {
    let server = settings(Milter::new(Policy::from_toml(config).unwrap())).bind("inet:127.0.0.1:0").unwrap();
    let running = Running(server.address().to_owned(), server.control());
    std::thread::spawn(|| server.run().unwrap());
    running
}

fn shown(packets: &[Packet]) -> String {
    packets.iter().map(|(code, data)| format!("{code} {}\n", data.escape_ascii())).collect()
}

fn codes(packets: &[Packet]) -> String {
    packets.iter().map(|packet| packet.0).collect()
}

#[test]
fn negotiation_avoids_what_postfix_cannot_take() {
    let milter = start("", |milter| milter);
    let no_reply = 0x80 | 0xf_f000;
    assert_eq!(Client::connect(&milter.0).agreed[2] & (no_reply | LEADING_SPACE), LEADING_SPACE);
    let mut old = Client::offer(&milter.0, 2, 0x7f).unwrap();
    assert_eq!(old.agreed[0], 2);
    assert_has(&shown(&old.deliver(sample("newsletter.eml"))), &["h X-MHTML-Report\\x00links=3"]);
}

#[test]
fn many_messages_and_aborts_on_many_connections() {
    let milter = start("", |milter| milter);
    std::thread::scope(|scope| {
        for count in 1..9 {
            let mut client = Client::connect(&milter.0);
            scope.spawn(move || {
                for _ in 0..5 {
                    client.begin(&sample("broken.eml"));
                    client.send('A', b"").and_then(|()| client.send('A', b"")).unwrap();
                    let packets = client.deliver(html(&"<img src=cid:x>".repeat(count)));
                    assert_eq!(codes(&packets), "hc");
                    assert_has(&shown(&packets), &[&format!("\\x00 links={count};")]);
                }
            });
        }
    });
}

#[test]
fn forged_fields_are_removed_from_the_last() {
    let milter = start("", |milter| milter);
    let packets = Client::connect(&milter.0).deliver(format!("X-MHTML-Report: a\r\nx-mhtml-report: b\r\n{}", html("")));
    assert_eq!(
        packets[..2],
        [('m', b"\0\0\0\x02x-mhtml-report\0\0".to_vec()), ('m', b"\0\0\0\x01X-MHTML-Report\0\0".to_vec())]
    );
}

#[test]
fn a_large_body_is_replaced_in_chunks_and_header_octets_stay_exact() {
    let milter = start("actions.repair = ['cid']", |milter| milter);
    let body = multipart("mixed; x=\"@\"", &[html(&format!("<img src=i>{}", "text\r\n".repeat(50_000))), png_at("i")]);
    let input: Vec<u8> = format!("Subject:  @\r\n folded\r\n{body}")
        .bytes()
        .map(|byte| if byte == b'@' { 0xe9 } else { byte })
        .collect();
    let packets = Client::connect(&milter.0).deliver(&input);
    assert_eq!(codes(&packets), "mhbbbbbc");
    assert_has(
        &shown(&packets[..1]),
        &["Content-Type\\x00 multipart/related; x=\\\"\\xe9\\\"; boundary=", ";\\n type="],
    );
    let body: Vec<u8> = packets.iter().filter(|packet| packet.0 == 'b').flat_map(|packet| packet.1.clone()).collect();
    let piped = Policy::from_toml("actions.repair = ['cid']").unwrap().apply(&input).bytes;
    assert!(piped.ends_with(&[b"\r\n\r\n", &body[..]].concat()));
}

#[test]
fn verdicts_reach_the_mail_server() {
    for (action, expected) in [
        ("reject", "y 550 5.7.1 100%% no"),
        ("tempfail", "y 451 4.7.1 100%% no"),
        ("quarantine", "q 100% no"),
        ("mark", "h X-MHTML-Flag"),
    ] {
        let milter =
            start(&format!("[[rule]]\non = ['missing-part']\naction = '{action}'\ntext = '100% no'"), |milter| milter);
        assert_has(&shown(&Client::connect(&milter.0).deliver(html("<img src=cid:x>"))), &[expected]);
    }
}

#[test]
fn a_message_past_a_limit_passes_and_frees_its_bytes() {
    let milter = start("", |milter| milter.max_message_size(30_000).max_buffered(40_000));
    let (mut slow, mut other) = (Client::connect(&milter.0), Client::connect(&milter.0));
    let text = |len: usize| part("text/plain", "", &"x".repeat(len));
    assert_has(&shown(&other.deliver(text(40_000))), &["(max-message-size"]);
    slow.begin(text(25_000).as_bytes());
    assert_has(&shown(&other.deliver(text(25_000))), &["(max-buffered)"]);
    assert_has(&shown(&slow.end()), &["links=0"]);
    assert_has(&shown(&other.deliver(text(25_000))), &["links=0"]);
    // It fits, but what examining it takes does not.
    assert_has(&shown(&other.deliver(html(&"<p>x".repeat(5000)))), &["(max-buffered)"]);
}

#[test]
fn surplus_idle_and_broken_clients_are_dropped() {
    let milter = start("", |milter| milter.max_connections(1));
    let _first = Client::connect(&milter.0);
    assert!(Client::offer(&milter.0, 6, ALL_STEPS).is_err());

    let milter = start("", |milter| milter.idle_timeout(Duration::from_millis(50)));
    let mut silent = std::net::TcpStream::connect(milter.0.trim_start_matches("inet:")).unwrap();
    assert_eq!(std::io::Read::read(&mut silent, &mut [0]).unwrap(), 0);

    let milter = start("", |milter| milter);
    for junk in [&b"\xff\xff\xff\xffB"[..], b"\0\0\0\0", b"\0\0\0\x01?", b"\0\0\0\x02Lx"] {
        let mut broken = Client::connect(&milter.0);
        broken.stream.write_all(junk).unwrap();
        assert!(broken.receive().is_err());
    }
    assert_eq!(codes(&Client::connect(&milter.0).deliver(html(""))), "hc");
}

#[cfg(unix)]
#[test]
fn a_stale_socket_is_replaced_and_a_live_one_is_not() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::new();
    let address = format!("unix:{}", scratch.path("socket").display());
    drop(std::os::unix::net::UnixListener::bind(scratch.path("socket")).unwrap());
    // A process that another test is starting may hold the old socket for a moment.
    while std::os::unix::net::UnixStream::connect(scratch.path("socket")).is_ok() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let server = Milter::new(Policy::default()).socket_mode(0o660).bind(&address).unwrap();
    assert_eq!(scratch.path("socket").metadata().unwrap().permissions().mode() & 0o777, 0o660);
    assert!(Milter::new(Policy::default()).bind(&address).is_err());
    drop(server);
    assert!(!scratch.path("socket").exists());
}

#[cfg(unix)]
#[test]
fn signals_reload_the_policy_and_finish_the_message_in_hand() {
    use std::io::BufRead;

    let scratch = Scratch::new();
    scratch.write("policy", "");
    let arguments = ["milter", "--listen", "inet:127.0.0.1:0", "--config", "policy"];
    let mut child =
        binary().current_dir(scratch.path("")).args(arguments).stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut log = std::io::BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address = log.next().unwrap().rsplit(' ').next().unwrap().to_owned();
    let mut signal = |name: &str| {
        scratch.shell(&format!("kill -{name} {}", child.id()));
        log.next().unwrap()
    };
    scratch.write("policy", "[[rule]]\non = ['missing-part']\naction = 'mark'");
    assert_has(&signal("HUP"), &["reloaded"]);
    scratch.write("policy", "nonsense = 1");
    assert_has(&signal("HUP"), &["the old policy stays"]);

    let (mut idle, mut busy) = (Client::connect(&address), Client::connect(&address));
    busy.begin(html("private words <img src=cid:x>").as_bytes());
    assert_has(&signal("TERM"), &["stopping"]);
    assert!(idle.receive().is_err());
    assert_eq!(codes(&busy.end()), "hhc");
    assert_eq!(
        log.collect::<Vec<_>>(),
        [
            "mhtml: QUEUE1: links=1; matched=0; missing=1; remote=0; defects=0; verdict=mark; done=none; rule=\"1\"; on=missing-part; link=\"cid:x\""
        ]
    );
    assert!(child.wait().unwrap().success());
}

#[test]
fn load_defers_a_message_and_never_rejects_it() {
    let milter = start("rule = [{on = ['limit', 'error'], action = 'reject'}]", |milter| milter.max_buffered(100_000));
    let (mut blocker, mut other) = (Client::connect(&milter.0), Client::connect(&milter.0));
    let text = part("text/plain", "", &"x".repeat(60_000));
    blocker.begin(text.as_bytes());
    assert_has(&shown(&other.deliver(&text)), &["y 451"]);
    assert_has(&shown(&blocker.end()), &["verdict=pass"]);
    assert_has(&shown(&other.deliver(&text)), &["verdict=pass"]);
}

#[test]
fn a_message_that_can_never_fit_is_held_and_not_deferred_for_ever() {
    let milter = start("actions.sanitize = true", |milter| milter.max_buffered(50_000));
    for message in [html(&"<p>x".repeat(10_000)), html(&"<p>x".repeat(20_000))] {
        let packets = Client::connect(&milter.0).deliver(message);
        assert_has(&shown(&packets), &["(max-buffered)", "q The message could not be checked"]);
    }
}

#[test]
fn messages_that_wait_for_memory_are_all_sanitized() {
    let milter = start("actions.sanitize = true", |milter| milter.max_buffered(12 << 20));
    let message = html(&format!("<script>evil</script>{}", "<p>Some words.\r\n".repeat(5000)));
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                let replies = shown(&Client::connect(&milter.0).deliver(&message));
                assert!(replies.contains("verdict=pass; done=sanitize") && !replies.contains("evil"), "{replies:.300}");
            });
        }
    });
}

#[test]
fn the_front_of_an_oversize_message_still_counts() {
    let milter =
        start("rule = [{attachment-extensions = 'exe', action = 'reject'}]", |milter| milter.max_message_size(2000));
    let with_file = |name: &str| multipart("mixed", &[part(&format!("a/b; name={name}"), "", &"x\r\n".repeat(5000))]);
    assert_has(&shown(&Client::connect(&milter.0).deliver(with_file("a.exe"))), &["y 550"]);
    assert_has(
        &shown(&Client::connect(&milter.0).deliver(with_file("a.dat"))),
        &["q The message could not be checked"],
    );
}

#[test]
fn a_client_that_trickles_is_timed_out() {
    let milter = start("", |milter| milter.idle_timeout(Duration::from_millis(200)));
    let endless_packet = |client: &mut Client| client.stream.write_all(&[0, 1, 0, 0]).is_ok();
    let endless_message = |client: &mut Client| client.send('B', b"x").and_then(|()| client.receive()).is_ok();
    for trickle in [&endless_packet as &dyn Fn(&mut Client) -> bool, &endless_message] {
        // On a busy machine even the greeting may come too late.
        let mut client =
            std::iter::repeat_with(|| Client::offer(&milter.0, 6, ALL_STEPS)).find_map(Result::ok).unwrap();
        let is_dropped = (0..3000).any(|_| {
            std::thread::sleep(Duration::from_millis(20));
            !trickle(&mut client)
        });
        assert!(is_dropped);
    }
}

#[test]
fn work_ends_when_the_client_has_gone() {
    let (logged, log) = std::sync::mpsc::channel();
    let settings = |milter: Milter| milter.max_buffered(60_000).log(move |line| _ = logged.send(line.to_owned()));
    let milter = start("limits.time = 100000", settings);
    let (mut blocker, mut leaver) = (Client::connect(&milter.0), Client::connect(&milter.0));
    // The second message has to wait for the room that the first one holds.
    blocker.begin(part("text/plain", "", &"x".repeat(50_000)).as_bytes());
    leaver.begin(html(&"x".repeat(2000)).as_bytes());
    leaver.send('E', b"").unwrap();
    drop(leaver);
    assert_has(&log.recv().unwrap(), &["the mail server has gone"]);
    assert_has(&shown(&blocker.end()), &["links=0"]);
}

#[test]
fn body_bytes_that_come_with_the_end_are_kept() {
    let milter = start("actions.block-remote = true", |milter| milter);
    let mut client = Client::connect(&milter.0);
    client.begin(html("First <img src=//a.exa").as_bytes());
    assert_has(&shown(&client.end_with(b"mple/t> last\r\n")), &["remote=1", "b First <img src=data:", "> last\\r\\n"]);
}

#[test]
fn each_message_is_judged_by_its_own_envelope() {
    let milter = start(crate::filter_envelope::POLICY, |milter| milter);
    let mut client = Client::connect(&milter.0);
    let mut outcome = |macros: &[u8], sender: &str, recipient: &str| {
        client.send('D', macros).unwrap();
        client.begin_with_envelope(sender, &[recipient], crate::filter_envelope::mail().as_bytes());
        shown(&client.end())
    };
    assert_has(&outcome(b"M", "a@partner.example", "strict@example.org"), &["verdict=quarantine; done=none"]);
    assert_has(&outcome(b"M{auth_authen}\0ann\0", "", "abuse@example.org"), &["verdict=mark; done=block-remote"]);
    assert_has(&outcome(b"M", "", "abuse@example.org"), &["verdict=pass; done=sanitize"]);
    assert_has(&outcome(b"C{daemon_name}\0ORIGINATING\0", "", "b@example.org"), &["verdict=mark"]);
    assert_has(&outcome(b"M", "", "b@example.org"), &["verdict=mark"]);
    client.send('R', &[&[b'a'; 400_000][..], b"\0"].concat()).unwrap();
    assert_has(&shown(&[client.receive().unwrap()]), &["y 452"]);
}

#[test]
fn a_dry_run_changes_nothing_but_logs_and_counts() {
    let config = "actions.block-remote = true\nrule = [{name = \"a \\\"b's\\\"\", on = ['script'], action = 'reject'}]";
    let (logged, log) = std::sync::mpsc::channel();
    let milter = Milter::new(Policy::from_toml(config).unwrap()).dry_run(true).metrics("127.0.0.1:0");
    let server = milter.log(move |line| _ = logged.send(line.to_owned())).bind("inet:127.0.0.1:0").unwrap();
    let (running, metrics) =
        (Running(server.address().into(), server.control()), server.metrics_address().unwrap().to_owned());
    std::thread::spawn(|| server.run().unwrap());
    let mut client = Client::connect(&running.0);
    for (body, expected) in
        [("<script>", "rule=\"a ?b's?\"; on=script"), ("<img src=//a.example/>", "done=block-remote")]
    {
        assert_eq!(codes(&client.deliver(format!("X-MHTML-Flag: forged\r\n{}", html(body)))), "c");
        assert_has(&log.recv().unwrap(), &["QUEUE1: dry run: ", expected]);
    }
    let get = |path: &str| {
        let mut stream = std::net::TcpStream::connect(&metrics).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: a\r\n\r\n").unwrap();
        std::io::read_to_string(stream).unwrap()
    };
    assert_has(&get("/"), &["404"]);
    assert_has(
        &get("/metrics"),
        &[
            "mhtml_messages_total{verdict=\"reject\"} 1\n",
            "mhtml_actions_total{action=\"block-remote\"} 1\n",
            "mhtml_rules_total{rule=\"a \\\"b's\\\"\"} 1\n",
            "mhtml_decision_seconds_bucket{le=\"+Inf\"} 2\n",
            "mhtml_connections 1\n",
            "mhtml_dry_run 1\n",
        ],
    );
}

#[test]
fn a_small_message_that_is_much_work_is_still_examined() {
    let milter = start("", |milter| milter);
    let page = html(&format!("<base href=//a.example/{}/>{}", "b".repeat(20_000), "<img src=c>".repeat(300)));
    assert_has(&shown(&Client::connect(&milter.0).deliver(page)), &["remote=300", "done=none\\x00"]);
}
