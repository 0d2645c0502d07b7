"""The examples and the manual's samples of release 0.2, against today's code."""

import json
import os
import re
import shutil
import subprocess
import urllib.request

import pytest
from conftest import MHTML, PROJECT, free_port, mhtml, serving

RELEASE = "992b9d6"
MANIFEST = """[package]
name = "earlier"
version = "0.0.0"
edition = "2024"
[dependencies]
mhtml = {{ path = {project} }}
tiny_http = "0.12"
htmlize = "1"
url = "2"
[profile.dev]
debug = "line-tables-only"
[workspace]
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    wanted = ["README.md", "docs", "examples", "samples", "packaging"]
    packed = subprocess.check_output(["git", "archive", RELEASE, *wanted], cwd=PROJECT)
    subprocess.run(["tar", "-x"], input=packed, cwd=folder, check=True)
    return folder


def pages(release):
    return [release / "README.md", *sorted(release.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


def test_its_rust_samples_and_examples_build_and_run(release, tmp_path):
    (release / "Cargo.toml").write_text(MANIFEST.format(project=json.dumps(str(PROJECT))))
    shutil.copy(PROJECT / "Cargo.lock", release)
    samples = [block for page in pages(release) for block in blocks(page, "rust")]
    assert len(samples) == 5
    for number, code in enumerate(samples):
        (release / f"examples/sample{number}.rs").write_text(code)
    # The build folder is shared with today's examples, which have the same names.
    target = ["--target-dir", PROJECT / "target"]
    for example in ["archive", "convert", "imap"]:
        (release / f"examples/{example}.rs").rename(release / f"examples/earlier_{example}.rs")
    (release / "examples/viewer").rename(release / "examples/earlier_viewer")
    subprocess.run(["cargo", "build", "--quiet", "--examples", *target], cwd=release, check=True)
    built = PROJECT / "target/debug/examples"

    def run(name, *arguments):
        return subprocess.check_output([built / name, *arguments], cwd=release)

    for number in range(len(samples)):
        run(f"sample{number}")
    assert b"data:image/png" in run("earlier_convert", "samples/broken.eml")
    run("earlier_archive", "samples/mailbox.mbox", tmp_path)
    assert (tmp_path / "Boats for hire/index.html").is_file()
    port = free_port()
    with serving([built / "earlier_viewer", "samples/mailbox.mbox", str(port)], port, cwd=release):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"Boats for hire" in opener.open(f"http://127.0.0.1:{port}/").read()


def test_its_commands_print_what_it_showed(release, tmp_path):
    environment = os.environ | {"PATH": f"{MHTML.parent}:{os.environ['PATH']}"}
    differences, count = [], 0
    for page in pages(release):
        shutil.copytree(release / "samples", tmp_path / page.name / "samples")
        for sample in "".join("\n" + block for block in blocks(page, "console")).split("\n$ ")[1:]:
            command, _, shown = sample.partition("\n")
            options = {"cwd": tmp_path / page.name, "env": environment, "capture_output": True, "text": True}
            printed = subprocess.run(["sh", "-c", f"({command}) 2>&1"], **options).stdout
            # The changelog tells of this folder, which a listing of an archive now has too.
            printed = re.sub(r"(?m)^archive/_archive/.*\n", "", printed)
            count += 1
            if printed.strip() != shown.strip():
                differences.append((command, printed))
    assert count > 15 and differences == []


def test_its_policies_load(release, tmp_path):
    stored = [(release / name).read_text() for name in ["samples/policy.toml", "packaging/deb/policy.toml"]]
    for policy in stored + [block for page in pages(release) for block in blocks(page, "toml")]:
        (tmp_path / "policy.toml").write_text(policy)
        mhtml("filter", "--check-config", "--config", tmp_path / "policy.toml")
