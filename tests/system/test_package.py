"""The Debian package, installed on this machine for a while, and the manual's pipes with it. It needs root."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import MHTML, PROJECT, SAMPLES, doc_blocks, serving, wait_for
from mail_server import body, report, running_postfix

UNIT = Path("/lib/systemd/system/mhtml-milter.service")
POLICY = Path("/etc/mhtml/policy.toml")
SETTINGS = Path("/etc/default/mhtml")
NEWSLETTER = b"X-MHTML-Report: forged\r\n" + (SAMPLES / "newsletter.eml").read_bytes()
DANGEROUS = NEWSLETTER.replace(b"<h1>", b"<script></script><h1>")
STRICT = 'actions.block-remote = true\nrule = [{on = ["script"], to = "b@*", action = "reject"}]'


@pytest.fixture(scope="module", autouse=True)
def package():
    assert not POLICY.exists(), "mhtml is installed here, and the test would remove it"
    path = subprocess.check_output([PROJECT / "packaging/deb/build", MHTML], text=True).strip()
    try:
        # Container images leave out man pages.
        subprocess.run(["dpkg", "--path-include=*", "--install", path], check=True)
        yield path
    finally:
        subprocess.run(["dpkg", "--purge", "mhtml"], check=True)
    assert not POLICY.exists() and not SETTINGS.exists() and not list(Path("/etc/systemd").rglob(UNIT.name))


@contextmanager
def changed(path, text):
    before = path.read_text()
    path.write_text(text)
    try:
        yield
    finally:
        path.write_text(before)


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, "mhtml")
        yield Path(folder)


def recipe(language):
    [block] = doc_blocks("docs/filter.md", language)
    return block


def test_the_service_passes_mail():
    subprocess.run(["systemd-analyze", "verify", "--man=no", UNIT], check=True)
    assert (Path("/etc/systemd/system/multi-user.target.wants") / UNIT.name).is_symlink()
    for name in ["man/man1/mhtml.1.gz", "man/man1/mhtml-milter.1.gz", "bash-completion/completions/mhtml"]:
        assert (Path("/usr/share") / name).stat().st_size > 500
    settings = dict(line.split("=", 1) for line in UNIT.read_text().splitlines() if "=" in line)
    with running_postfix(doc_blocks("docs/filter.md", "postfix")[0]) as postfix:
        variables = SETTINGS.read_text().replace("8897", str(postfix.milter_port))
        command = ["sh", "-c", f"{variables}\nexec {settings['ExecStart']}"]
        with serving(command, postfix.milter_port, user=settings["User"]):
            assert report(postfix.deliver(NEWSLETTER)).endswith("verdict=pass; done=block-remote")


def test_an_upgrade_keeps_the_port(package):
    assert "procps" in subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    for before, port in [('MHTML_FLAGS="--dry-run"', "8891"), (SETTINGS.read_text(), "8897")]:
        with changed(SETTINGS, before):
            environment = {**os.environ, "DPKG_MAINTSCRIPT_PACKAGE": "mhtml"}
            subprocess.run(["/var/lib/dpkg/info/mhtml.postinst", "configure", "0.2.0"], check=True, env=environment)
            listen = subprocess.check_output(["sh", "-c", f". {SETTINGS}; echo $MHTML_LISTEN"], text=True)
            assert listen == f"inet:127.0.0.1:{port}\n" and SETTINGS.read_text().startswith(before)


def delivered_by(command, message, home, policy):
    """The exit status, and each new message by its folder."""
    with changed(POLICY, policy):
        status = subprocess.run(
            command, input=message.replace(b"\r", b""), cwd=home, user="mhtml", group="mhtml"
        ).returncode
    found = {}
    for path in home.glob("**/new/*"):
        found[path.parent.parent.name.lstrip(".")] = path.read_bytes()
        path.unlink()
    return status, found


def assert_sorts_mail(command, home):
    for message, folder in [(NEWSLETTER, "Inbox"), (DANGEROUS, "Held")]:
        status, found = delivered_by(
            command, message, home, STRICT.replace('to = "b@*", ', "") if "procmail" in command else STRICT
        )
        assert (status, list(found)) == (0, [folder])
        assert b"forged" not in found[folder] and b"tracker" not in found[folder] and b"--=_mixed--" in found[folder]


def test_procmail_loses_no_mail(home):
    (home / "rc").write_text(f"SHELL=/bin/sh\nDEFAULT=Inbox/\n{recipe('procmail')}")
    command = ["procmail", "-m", "rc"]
    assert_sorts_mail(command, home)
    assert delivered_by(command, NEWSLETTER, home, "nonsense") == (75, {})


def test_sieve_loses_no_mail(home):
    (home / "mhtml").write_text(recipe("script"))
    (home / "mhtml").chmod(0o755)
    (home / "main.sieve").write_text(recipe("sieve"))
    (home / "dovecot.conf").write_text(
        f"ssl = no\nlog_path = /dev/stderr\nstats_writer_socket_path =\nmail_location = maildir:{home}/Inbox\n"
        f"mail_plugins = sieve\nplugin {{\n  sieve = {home}/main.sieve\n}}\n"
        + recipe("dovecot").replace("/etc/dovecot/sieve-filter", str(home))
    )
    command = ["env", f"HOME={home}", "USER=mhtml", "/usr/lib/dovecot/dovecot-lda", "-c", home / "dovecot.conf"]
    command += ["-f", "a@example.org", "-a", "b@example.org"]
    assert_sorts_mail(command, home)
    status, found = delivered_by(command, NEWSLETTER, home, "nonsense")
    assert (status, list(found)) == (0, ["Unchecked"]) and b"--=_mixed--" in found["Unchecked"]


def test_postfixs_pipe_loses_no_mail():
    usual = Path("/etc/postfix/main.cf")
    with running_postfix(master=recipe("master")) as postfix:
        # Otherwise sendmail refuses a user who is not root.
        with changed(usual, f"{usual.read_text()}\nalternate_config_directories = {postfix.home}/etc\n"):
            os.utime(usual, (0, 0))
            with changed(POLICY, ""):
                delivered = postfix.deliver(NEWSLETTER + b".\r\nafter a dot\r\n")
            assert body(delivered) == body(NEWSLETTER) + b".\r\nafter a dot\r\n" and "links=3" in report(delivered)
            for policy, outcome in [(STRICT, "dsn=5.7.1, status=bounced (script"), ("nonsense", "status=deferred")]:
                with changed(POLICY, policy):
                    postfix.send(DANGEROUS)
                    wait_for(lambda outcome=outcome: outcome in (postfix.home / "log").read_text())
