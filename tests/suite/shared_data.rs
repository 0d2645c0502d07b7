//! Conformance with data that is not ours to ship. `.ci/run` runs these where `../shared` exists.

use std::fs;

use mhtml::{UrlContext, UrlResolver};
use serde_json::Value;

fn shared(path: &str) -> String {
    fs::read_to_string(format!("{}/../shared/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn wpt_cases(name: &str) -> Vec<Value> {
    let cases: Vec<Value> = serde_json::from_str(&shared(&format!("corpus/wpt/{name}"))).unwrap();
    cases.into_iter().filter(Value::is_object).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn every_url_of_the_web_platform_tests() {
    let cases = wpt_cases("urltestdata.json");
    let wrong = cases.iter().filter(|case| {
        let resolver = case["base"].as_str().map_or(Ok(UrlResolver::new()), |base| UrlResolver::new().base(base));
        let url =
            resolver.and_then(|resolver| resolver.resolve(case["input"].as_str().unwrap(), UrlContext::HtmlAttribute));
        url.ok().as_deref() != case["href"].as_str()
    });
    assert_eq!(wrong.map(|case| format!("{} {}", case["input"], case["base"])).collect::<Vec<_>>(), [""; 0]);
    assert!(cases.len() > 800);
}

#[test]
#[ignore = "needs ../shared"]
fn every_query_encoding_of_the_web_platform_tests() {
    for case in wpt_cases("percent-encoding.json") {
        let input = case["input"].as_str().unwrap();
        for (charset, query) in case["output"].as_object().unwrap() {
            let url = UrlResolver::new()
                .charset(charset)
                .unwrap()
                .resolve(&format!("https://a.example/?{input}#{input}"), UrlContext::HtmlAttribute);
            let fragment = case["output"]["utf-8"].as_str().unwrap();
            assert_eq!(url.unwrap(), format!("https://a.example/?{}#{fragment}", query.as_str().unwrap()));
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_url_that_chromium_requested() {
    let table = shared("wire-urls.tsv");
    for row in table.lines().skip(1) {
        let [charset, text, context, requested] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let resolver = UrlResolver::new().base("http://a.example/").unwrap().charset(charset).unwrap();
        let url = resolver.resolve(&format!("{text}?{text}"), context.parse().unwrap()).unwrap();
        assert_eq!(url, format!("http://a.example/{requested}"), "{row}");
    }
    assert!(table.lines().count() > 40);
}
