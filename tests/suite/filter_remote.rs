use crate::filter::{filtered, report};
use crate::support::*;

const TRACKERS: &str = "actions.block-remote = 'trackers'\n";
const PROXY: &str = "actions.proxy-remote = true\nproxy = { url = 'https://camo.example', key = 'secret' }\n";

fn blocked(config: &str, body: &str) -> Vec<String> {
    run("links --blocked -", filtered(config, html(body))).stdout.lines().map(String::from).collect()
}

#[test]
fn pixels_and_hidden_pictures_go() {
    for tracker in [
        "<img src=@ width=1 height=1>",
        "<IMG SRC=@ WIDTH=600 STYLE='width:0'>",
        "<img srcset='@ 2x' hidden>",
        "<div style='display:none'><p><img src=@ width=600></div>",
        "<style>.a{visibility:hidden}</style><table class=a><td background=@></table>",
        "<div style='width:1px;height:1px;background:url(@)'></div>",
        "<!--[if mso]><img src=@ width=1><![endif]-->",
        "<iframe src=//a.example/f srcdoc='<img src=//a.example/b><img src=@ width=1>'></iframe>",
        "<bgsound src=@>",
        "<img src=@ style='max-width:1px'>",
    ] {
        let body = format!("<img src=//a.example/photo.jpg>{}", tracker.replace('@', "//t.example/é?a&amp;b"));
        assert_eq!(blocked(TRACKERS, &body), ["http://t.example/%C3%A9?a&b"], "{tracker}");
    }
    for url in ["http://t.example/wf/open?upn=1", "http://t.example/track/abc", "http://t.example/a/Pixel.gif"] {
        assert_eq!(blocked(TRACKERS, &format!("<img alt='' src='{url}'>")), [url]);
    }
}

#[test]
fn logos_photographs_and_pictures_for_phones_or_the_dark_stay() {
    let body = "<style>.m,.d{display:none} @media (max-width:600px){.m{display:block}} p{background:url(//a.example/b)}
        @media (prefers-color-scheme:dark){.d{display:block!important}}</style>
        <img src=//a.example/logo.png width=120><img src=//open.example/track/photo.png><img src=//a.example/open.jpg>
        <img src=//a.example/open.png alt=Open><img class=m src=//a.example/m><p class=d style='display:none'><img src=//a.example/d>
        </p><table><td style='font-size:0' background=//a.example/c>&nbsp;</table>";
    assert_has(&report(TRACKERS, html(body)), &["remote=8", "done=none"]);
}

#[test]
fn the_allow_list_is_for_whole_hosts_that_every_client_reads_alike() {
    let hosts = [
        "cdn.Example.org:8080",
        "example.org.evil.example",
        "a.example.org@evil.example",
        "a.example.org\\@evil.example",
    ];
    let body: String = hosts.iter().map(|host| format!("<img width=1 src='http://{host}/p'>")).collect();
    for config in [TRACKERS, "actions.block-remote = true\n", "actions.block-remote = true\nactions.sanitize = true\n"]
    {
        let config = format!("{config}actions.allow-remote = ['*.example.org']");
        assert_eq!(blocked(&config, &body).len(), 3);
        let delivered = filtered(&config, html(&body)).to_lowercase();
        assert!(delivered.contains("cdn.example.org") && !delivered.contains("evil"), "{delivered}");
    }
}

#[test]
fn pictures_go_through_the_proxy_once_and_nothing_goes_past_it() {
    let input = html(
        "<img src='http://a.example/p?a&amp;b#c'><link rel=stylesheet href=//a.example/s><img src=//a.example/t width=1>",
    );
    // From `printf 'http://a.example/p?a&b' | openssl sha1 -hmac secret`.
    let signed =
        "https://camo.example/4853bb0db13c3e30157c8aa34275cd8926ce2cb8/687474703a2f2f612e6578616d706c652f703f612662";
    for more in ["", "actions.sanitize = true"] {
        let delivered = filtered(&format!("{TRACKERS}{PROXY}{more}"), &input);
        assert_lacks(&delivered, &["a.example"]);
        let links = run("links -", &delivered).stdout;
        assert_eq!((links.matches("camo.example").count(), links.contains(signed)), (1, true));
        assert_has(&report(PROXY, delivered), &["done=none"]);
    }
    assert_lacks(&format!("{:?}", mhtml::filter::Policy::from_toml(PROXY).unwrap()), &["secret"]);
}

#[test]
fn a_file_server_is_remote_too() {
    let page =
        part("text/html", "", "<img src=FILE://evil.example/a><img src='\\\\evil.example\\a'><img src=file:///c:/a>");
    let delivered = filtered("actions.block-remote = true", page);
    assert!(!delivered.contains("evil") && delivered.contains("file:///c:/a"), "{delivered}");
}
