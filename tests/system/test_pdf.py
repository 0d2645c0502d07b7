"""`--to pdf`, read back with Poppler."""

import json
import os
import re
import shutil
import subprocess
import unicodedata

import pytest
from conftest import FAULTS, MHTML, PROJECT, SAMPLES, mhtml

CORPUS = PROJECT.parent / "shared/corpus"
HEADER = "From: ada@example.org\nTo: bo@example.org\nSubject: Sample\nContent-Type: text/html\n\n"


def run(*command):
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def text_of(pdf):
    return " ".join(run("pdftotext", pdf, "-").split())


def test_a_pdf_has_text_links_facts_and_files(tmp_path):
    pdf = tmp_path / "mail.pdf"
    mhtml("convert", SAMPLES / "newsletter.eml", "-o", pdf, "--paper", "letter", "--embed", "all")
    assert "Harbour news for January" in text_of(pdf) and text_of(pdf).endswith("1/1")
    facts = dict(re.findall(r"(.+?): +(.*)", run("pdfinfo", "-isodates", pdf)))
    assert [facts[name] for name in ("Title", "Author", "CreationDate", "Page size")] == [
        "Harbour news for January",
        "Hafenbüro <news@example.org>",
        "2026-01-05T09:30:00+01",
        "612 x 792 pts (letter)",
    ]
    assert re.findall(r"\S+:\S+", run("pdfinfo", "-url", pdf)) == ["https://example.org/ferry"]
    assert " image " in run("pdfimages", "-list", pdf)
    run("pdfdetach", "-saveall", "-o", tmp_path, pdf)
    assert (tmp_path / "original.eml").read_bytes() == (SAMPLES / "newsletter.eml").read_bytes()
    assert (tmp_path / "timetable.csv").read_bytes() == mhtml("cat", SAMPLES / "newsletter.eml", "2")


@pytest.mark.parametrize("flags, files", [([], ["timetable.csv"]), (["--embed", "none"], [])])
def test_a_pdf_holds_only_what_its_pages_name(tmp_path, flags, files):
    mhtml("convert", SAMPLES / "newsletter.eml", "-o", tmp_path / "a.pdf", *flags)
    assert re.findall(r"\d+: (.*)", run("pdfdetach", "-list", tmp_path / "a.pdf")) == files


def test_a_browser_that_does_not_start_gives_way_to_the_next(tmp_path):
    flatpak = tmp_path / "flatpak/exports/bin/org.chromium.Chromium"
    flatpak.parent.mkdir(parents=True)
    real = f'PATH={os.environ["PATH"]}; touch {tmp_path}/started; exec chromium "$@"'
    for program, script in [(tmp_path / "chromium-browser", "echo snap install chromium >&2; exit 1"), (flatpak, real)]:
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    command = [MHTML, "convert", SAMPLES / "newsletter.eml", "-o", tmp_path / "a.pdf"]
    subprocess.run(command, env={"PATH": tmp_path, "XDG_DATA_HOME": tmp_path}, check=True)
    assert (tmp_path / "started").exists() and "Harbour news" in text_of(tmp_path / "a.pdf")


@pytest.mark.parametrize(
    "start",
    [
        "<table align=left><td>",
        "<div style='position:absolute;top:40px'>",
        "<div style='position:fixed;inset:0;overflow:auto'>",
        "<style>html,body,.a{height:100vh;overflow:hidden}</style><div class=a>",
        "<table><td><div style='display:inline-block'>",
        "<details><summary>More</summary>",
        "<style>@media print{p{display:none}}@media (max-width:800px){p{display:none}}</style>",
        "<blockquote>" * 40,
        "<div style='overflow-x:auto'><table><tr>" + "<td style='min-width:120px'>12,345.50" * 20 + "<td>",
        "<div dir=rtl><table width=1500><td width=1200>right<td>",
    ],
)
def test_paper_has_all_that_the_screen_has_in_the_mails_own_layout(tmp_path, start):
    markup = (
        start + "".join(f"<p>line{number}x" for number in range(90)) + "<p style='max-height:0;overflow:hidden'>Hid"
    )
    mhtml("convert", "-", "-o", tmp_path / "a.pdf", input=(HEADER + markup).encode())
    words = text_of(tmp_path / "a.pdf").split()
    assert [number for number in range(90) if words.count(f"line{number}x") != 1] == []
    assert words.count("12,345.50") == start.count("12,345.50") and not {"plainer", "font", "Hid"} & set(words)


def test_a_page_that_would_lose_words_is_printed_plainly_and_says_so(tmp_path):
    markup = "<p>Kept<p style='clip-path:circle(1px at -900px 0)'>Needle"
    command = [MHTML, "convert", "-", "-o", tmp_path / "a.pdf"]
    done = subprocess.run(command, input=HEADER + markup, text=True, capture_output=True, check=True)
    assert "plainer layout" in done.stderr and re.search("plainer layout.*Kept Needle", text_of(tmp_path / "a.pdf"))


def test_printing_runs_no_script_and_reads_neither_network_nor_files(tmp_path, tracker):
    (tmp_path / "secret.txt").write_text("secret")
    markup = f"""<script>document.write('ran' + 'away')</script><iframe src='{tmp_path.as_uri()}/secret.txt'></iframe>
        <img src='{tracker.url}/a'><link rel=stylesheet href='{tracker.url}/b'><p>End"""
    mhtml("convert", "-", "-o", tmp_path / "a.pdf", input=(HEADER + markup).encode())
    assert re.findall("ranaway|secret|End", text_of(tmp_path / "a.pdf")) == ["End"] and tracker.seen == []


def test_a_batch_starts_one_browser_and_is_the_same_for_any_jobs(tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho started >>{tmp_path}/starts\nexec {shutil.which("chromium")} "$@"\n')
    browser.chmod(0o755)
    for jobs in "13":
        mhtml("convert", FAULTS, SAMPLES, "--to", "pdf", "-o", tmp_path / jobs, "--jobs", jobs, "--browser", browser)
    assert (tmp_path / "starts").read_text().split() == ["started"] * 2
    assert subprocess.run(["diff", "-rq", "-x", "_archive", tmp_path / "1", tmp_path / "3"]).returncode == 0
    assert "Paragraph 120." in text_of(tmp_path / "1/faults/page-forwarded.pdf")


def test_a_page_that_hangs_the_browser_fails_alone(tmp_path):
    (tmp_path / "in").mkdir()
    endless = "<div style='height:30000000px;filter:blur(99px);background:linear-gradient(red,blue)'>x</div>"
    for name, markup in {"1": "<p>Before", "2": endless, "3": "<p>After"}.items():
        (tmp_path / "in" / name).write_text(HEADER + markup)
    command = [MHTML, "convert", tmp_path / "in", "--to", "pdf", "-o", tmp_path / "out", "-j", "1", "--max-time", "8"]
    assert subprocess.run(command).returncode == 1
    errors = [json.loads(line)["error"] for line in (tmp_path / "out/manifest.jsonl").read_text().splitlines()]
    assert errors[0] is None and "max-time" in errors[1] and "After" in text_of(tmp_path / "out/3.pdf")


def letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the corpus")
def test_each_corpus_mail_keeps_its_subject_its_last_words_and_its_files(tmp_path):
    for to in ("pdf", "eml"):
        mhtml("convert", *CORPUS.glob("*/*.eml"), *CORPUS.glob("*/*.mbox"), "--to", to, "-o", tmp_path / to)
    entries = [json.loads(line) for line in (tmp_path / "pdf/manifest.jsonl").read_text().splitlines()]
    faults = []
    for number, entry in enumerate(entries):
        pdf, mail = tmp_path / "pdf" / entry["output"], (tmp_path / "eml" / entry["output"]).with_suffix(".eml")
        view = json.loads(mhtml("view", mail, "--json"))
        body = re.sub(
            r"<[a-z]+:\S+>|\[Picture.*?\]|Message-ID: .*", "", mhtml("convert", mail, "--to", "text").decode()
        )
        last_words = re.split(r"\n[> ]*Attachments:\n", body)[0].split()[-3:]
        printed = letters(run("pdftotext", "-raw", pdf, "-"))
        faults += [(mail.name, text) for text in (entry["subject"] or "", *last_words) if letters(text) not in printed]

        (files := tmp_path / str(number)).mkdir()
        run("pdfdetach", "-saveall", "-o", files, pdf)
        wanted = [mhtml("cat", mail, file["part"]) for file in view["attachments"]]
        assert sorted(file.read_bytes() for file in files.iterdir()) == sorted(wanted), mail.name
    assert faults == [] and len(entries) > 50


@pytest.mark.skipif(not CORPUS.exists(), reason="needs the corpus")
def test_each_saved_page_of_the_corpus_keeps_the_words_of_its_main_text(tmp_path):
    pages = [*CORPUS.glob("chrome/*"), *CORPUS.glob("ie/*")]
    mhtml("convert", *pages, "--to", "pdf", "-o", tmp_path)
    lacking = {}
    for line in (tmp_path / "manifest.jsonl").read_text().splitlines():
        entry = json.loads(line)
        text = mhtml("convert", entry["source"], "--to", "text", "--main-content").decode().partition("\n\n")[2]
        words = re.findall(r"[A-Za-z]{4,}", re.sub(r"<[a-z]+:\S+>|\[(Picture|Frame).*?\]", "", text, flags=re.S))
        printed = letters(run("pdftotext", "-raw", tmp_path / entry["output"], "-"))
        lacking[entry["output"]] = sorted({word for word in words if letters(word) not in printed})
    # The labels of buttons and icons, and our own word for what is struck out.
    unprinted = {"Feeling", "Lucky", "search", "view", "plain", "copy", "Previous", "Next", "Page", "struck"}
    # What a carousel keeps out of sight, on the screen too.
    unprinted |= {"ETHUSD", "been", "warned", "underinvested", "going", "warns"}
    assert {name: words for name, words in lacking.items() if set(words) - unprinted} == {} and len(lacking) > 20
