use std::collections::HashMap;
use std::io::Read;

use sha2::{Digest, Sha256};

use crate::conversion_safety::{baited_messages, elements};
use crate::support::*;

/// Each record's fields and block, with the block's digest verified.
pub fn records(mut warc: &[u8]) -> Vec<(HashMap<String, String>, Vec<u8>)> {
    let mut records = Vec::new();
    while !warc.is_empty() {
        let (header, rest) = warc.split_at(warc.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4);
        let lines = str::from_utf8(header).unwrap().strip_prefix("WARC/1.1\r\n").unwrap().trim_end().lines();
        let fields: HashMap<String, String> =
            lines.map(|line| line.split_once(": ").unwrap()).map(|(name, value)| (name.into(), value.into())).collect();
        let (block, rest) = rest.split_at(fields["Content-Length"].parse().unwrap());
        assert_eq!(
            fields["WARC-Block-Digest"],
            format!("sha256:{}", Sha256::digest(block).iter().map(|octet| format!("{octet:02x}")).collect::<String>())
        );
        records.push((fields, block.to_vec()));
        warc = rest.strip_prefix(b"\r\n\r\n").unwrap();
    }
    records
}

fn by_url(warc: &[u8]) -> HashMap<String, Vec<u8>> {
    records(warc)
        .into_iter()
        .filter_map(|(fields, block)| Some((fields.get("WARC-Target-URI")?.clone(), block)))
        .collect()
}

#[test]
fn each_part_is_stored_unchanged_and_a_page_replays_at_its_own_url_as_its_copy() {
    let bytes = sample("legacy-query.mhtml");
    let archived = by_url(&run("convert --to warc -", &bytes).bytes);
    let (message, site) =
        (mhtml::Message::parse(&bytes).unwrap(), archived.keys().find(|url| url.ends_with(".invalid/")).unwrap());
    for part in message.parts().skip(2) {
        assert_eq!(archived[&part.content_location().unwrap()], *part.body());
    }
    let page = message.part("1").unwrap();
    assert_eq!(archived[&page.content_location().unwrap()], archived[site]);
    assert_eq!(archived[&format!("{site}parts/1.html")], *page.body());
    assert!(archived.values().any(|block| *block == bytes));
}

#[test]
fn the_copy_for_replay_links_to_a_record_for_each_cid() {
    let converted = run("convert --to warc samples/newsletter.eml", "");
    let (archived, url) =
        (by_url(&converted.bytes), converted.stderr.lines().next().unwrap().rsplit(' ').next().unwrap());
    let picture = format!("{url}parts/1.2.2.png");
    assert_has(str::from_utf8(&archived[url]).unwrap(), &[&format!("src=\"{picture}\"")]);
    assert!(archived[&picture].starts_with(b"\x89PNG"));
}

#[test]
fn a_label_cannot_add_a_field() {
    let warc =
        run("convert --to warc -", part("text/html", "Content-Location: =?x?q?http://[/=0D=0AEvil:_1?=", "x")).bytes;
    assert!(records(&warc).iter().all(|(fields, _)| !fields.contains_key("Evil")));
}

#[test]
fn a_batch_is_one_file_with_a_gzip_member_for_each_record() {
    let scratch = Scratch::new();
    scratch.write("in.mbox", sample("mailbox.mbox").repeat(2));
    assert_eq!(scratch.run("convert in.mbox -o all.warc.gz").status, 0);
    assert_eq!(scratch.names(""), ["all.warc.gz", "all.warc.gz.inventory.csv", "in.mbox"]);
    let (file, mut all) = (std::fs::read(scratch.path("all.warc.gz")).unwrap(), Vec::new());
    let mut rest = &file[..];
    while !rest.is_empty() {
        let mut member = Vec::new();
        flate2::bufread::GzDecoder::new(&mut rest).read_to_end(&mut member).unwrap();
        let [record] = records(&member).try_into().unwrap();
        all.push(record);
    }
    let ids: std::collections::HashSet<_> = all.iter().map(|record| &record.0["WARC-Record-ID"]).collect();
    assert_eq!((all[0].0["WARC-Type"].as_str(), ids.len()), ("warcinfo", all.len()));
    assert_eq!(str::from_utf8(&all.last().unwrap().1).unwrap().lines().count(), 6);
}

fn archived(input: impl AsRef<[u8]>, converter: mhtml::Converter) -> (String, Vec<u8>) {
    let mut writer = mhtml::WarcWriter::new(Vec::new()).converter(converter);
    let url = writer.write(&mhtml::Message::parse(input.as_ref()).unwrap().resolve().unwrap()).unwrap();
    (url, writer.into_inner())
}

#[test]
fn no_record_runs_a_script_unless_that_is_allowed() {
    let runs = |warc: &[u8]| {
        let pages = records(warc).into_iter().filter(|(fields, _)| fields["Content-Type"].contains("ml"));
        let is_script = |element: &String| {
            element.starts_with("script") || element.contains(" onerror=") || element.contains(" href=javascript:")
        };
        pages.flat_map(|(_, block)| elements(&String::from_utf8_lossy(&block))).find(is_script)
    };
    let fixture = String::from_utf8(fault("script-in-replay")).unwrap();
    assert!(runs(&archived(&fixture, mhtml::Converter::new().allow_scripts(true)).1).is_some());
    let baits = ["<script>a</script>", "<img src=a onerror=b>", "<a href=javascript:c>", "<html onerror=d>"];
    for input in baited_messages(&baits, 1000).chain([fixture]) {
        assert_eq!(runs(&archived(&input, mhtml::Converter::new()).1), None, "{input}");
    }
}

#[test]
fn a_copy_links_only_to_the_records_of_its_own_message() {
    let mut pictures = Vec::new();
    for name in ["same-url-red", "same-url-blue"] {
        let (url, warc) = archived(fault(name), mhtml::Converter::new());
        let (records, picture) = (by_url(&warc), format!("{url}parts/2.png"));
        assert_has(str::from_utf8(&records[&url]).unwrap(), &[&format!("<img src=\"{picture}\">")]);
        assert_eq!(records[&picture], records["http://site.example/logo.png"]);
        pictures.push(records[&picture].clone());
    }
    assert_ne!(pictures[0], pictures[1]);

    let forged = png("Content-Location: http://0123.MHTML.invalid/parts/2.png");
    let (url, warc) =
        archived(related(&[html("<img src=http://site.example/logo.png>"), forged]), mhtml::Converter::new());
    assert_has(str::from_utf8(&by_url(&warc)[&url]).unwrap(), &["<img src=\"data:,\">"]);
    assert_lacks(&by_url(&warc).into_keys().collect::<String>(), &["//0123."]);
}

/// The URLs that a WACZ lists, once each entry has been held to its digest and each line of the index to its record.
fn pages_of_wacz(scratch: &Scratch) -> Vec<String> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(scratch.path("a.wacz")).unwrap()).unwrap();
    let mut entry = |name: &str| {
        let mut content = Vec::new();
        zip.by_name(name).unwrap().read_to_end(&mut content).map(|_| content).unwrap()
    };
    let unzipped = |octets: &[u8]| {
        let mut content = Vec::new();
        flate2::bufread::MultiGzDecoder::new(octets).read_to_end(&mut content).map(|_| content).unwrap()
    };
    let json = |text: &[u8]| serde_json::from_slice::<serde_json::Value>(text).unwrap();
    for resource in json(&entry("datapackage.json"))["resources"].as_array().unwrap() {
        let digest: String = Sha256::digest(entry(resource["path"].as_str().unwrap()))
            .iter()
            .map(|octet| format!("{octet:02x}"))
            .collect();
        assert_eq!(resource["hash"], format!("sha256:{digest}"));
    }
    let (warc, index) =
        (entry("archive/data.warc.gz"), String::from_utf8(unzipped(&entry("indexes/index.cdx.gz"))).unwrap());
    assert!(index.lines().is_sorted() && index.lines().count() > 3);
    for line in index.lines().map(|line| json(&line.as_bytes()[line.find('{').unwrap()..])) {
        let [offset, length] = ["offset", "length"].map(|name| line[name].as_str().unwrap().parse::<usize>().unwrap());
        assert_eq!(line["url"], records(&unzipped(&warc[offset..offset + length]))[0].0["WARC-Target-URI"]);
    }
    let pages = entry("pages/pages.jsonl");
    pages
        .trim_ascii()
        .split(|&byte| byte == b'\n')
        .skip(1)
        .map(|line| json(line)["url"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_wacz_lists_its_pages_and_grows_shrinks_and_is_mended_as_any_archive() {
    let scratch = Scratch::new();
    let page = |words: &str| format!("Date: 5 Jan 2026 10:00 +0000\r\n{}", at("pay", "text/html", words));
    scratch.write("in/a.mht", page("One"));
    assert_eq!(scratch.run("convert in/a.mht -o a.wacz").status, 0);
    assert_eq!(pages_of_wacz(&scratch), ["http://example.org/pay"]);

    scratch.write("in/b.mht", page("Two"));
    scratch.write("in/c.eml", format!("Message-ID: <c@example.org>\r\n{MAIL}\r\nHello"));
    assert_has(&scratch.run("convert in -o a.wacz").stderr, &["2 messages converted, 1 unchanged"]);
    let pages = pages_of_wacz(&scratch);
    assert!(pages.len() == 3 && pages[1..].iter().all(|url| url.ends_with(".mhtml.invalid/")));
    assert_has(&scratch.read("a.wacz.inventory.csv"), &[",url\r\n", "\"http://example.org/pay\"", &pages[2]]);

    scratch.write("list", "<c@example.org>");
    assert_eq!(scratch.run("remove a.wacz list").status, 0);
    assert_eq!((pages_of_wacz(&scratch), scratch.run("verify a.wacz in").status), (pages[..2].into(), 0));

    let whole = std::fs::read(scratch.path("a.wacz")).unwrap();
    for len in [whole.len() - 10, 200, 20] {
        scratch.write("a.wacz", &whole[..len]);
        assert_eq!(
            (scratch.run("verify a.wacz").status, scratch.run("verify a.wacz in --repair").status),
            (1, 0),
            "{len}"
        );
        assert_eq!(pages_of_wacz(&scratch).len(), 2);
    }
    std::fs::remove_dir_all(scratch.path("a.wacz.archive")).unwrap();
    assert_eq!(scratch.run("convert in -o a.wacz").status, 0);
    assert_eq!(pages_of_wacz(&scratch).len(), 3);
}
