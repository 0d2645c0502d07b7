"""Signed mail through Postfix, OpenDKIM, the milter and OpenDKIM again, as the manual sets them up."""

import base64
import email
import subprocess
from contextlib import ExitStack

import dkim
import pytest
from conftest import SAMPLES, doc_blocks, free_port, mhtml, serving
from mail_server import body, report, running_postfix

PHOTOGRAPH = b"https://photos.example.net/harbour.jpg"
OUR_OWN = (SAMPLES / "newsletter.eml").read_bytes().replace(b"<h1>", b"<img src=3D%s>\r\n<h1>" % PHOTOGRAPH)
NEWSLETTER = OUR_OWN.replace(b"news@example.org", b"news@example.net")
POLICY = doc_blocks("docs/filter.md", "toml")[0]
KEY = subprocess.check_output(["openssl", "genrsa", "-traditional", "2048"])
RECORD = b"v=DKIM1; p=" + base64.b64encode(
    subprocess.check_output(["openssl", "rsa", "-pubout", "-outform", "DER"], input=KEY)
)


@pytest.fixture(scope="module")
def postfix():
    ports = {"8890": free_port(), "8892": free_port()}

    def with_our_ports(text):
        return text.replace("8890", str(ports["8890"])).replace("8892", str(ports["8892"]))

    with ExitStack() as stack:
        server = stack.enter_context(running_postfix(with_our_ports("".join(doc_blocks("docs/filter.md", "postfix")))))
        key, records = server.home / "key", server.home / "records"
        key.write_bytes(KEY)
        records.write_bytes(b"mail._domainkey.example.net " + RECORD + b"\n")
        for port, block in zip(ports.values(), doc_blocks("docs/filter.md", "opendkim"), strict=True):
            block = with_our_ports(block).replace("/etc/dkimkeys/mail.private", str(key))
            (server.home / str(port)).write_text(f"{block}TestDNSData file:{records}\nRequireSafeKeys no\n")
            stack.enter_context(serving(["/usr/sbin/opendkim", "-f", "-x", server.home / str(port)], port))
        yield server


def signed(message):
    return dkim.sign(message, b"mail", b"example.net", KEY) + message


def verifies(message):
    return dkim.verify(message, dnsfunc=lambda *_, **__: RECORD)


def results(message):
    [value] = email.message_from_bytes(message).get_all("Authentication-Results")
    return " ".join(value.split())


def test_a_newsletter_loses_its_pixel_and_keeps_its_photographs_and_its_verdict(postfix):
    with postfix.milter(POLICY):
        delivered = postfix.deliver(signed(NEWSLETTER))
    assert results(delivered).startswith("mx.example.org; dkim=pass")
    assert report(delivered).endswith("verdict=pass; done=block-remote; broken=dkim")
    links = mhtml("links", "-", input=delivered)
    assert PHOTOGRAPH in links and b"cid:harbour@example.org -> part" in links and b"tracker" not in delivered
    assert mhtml("links", "--blocked", "-", input=delivered) == b"https://tracker.example.com/open.gif\n"


def test_smime_still_verifies(postfix, tmp_path):
    def openssl(arguments, input=b""):
        return subprocess.check_output(["openssl", *arguments.split()], input=input, cwd=tmp_path)

    openssl("req -x509 -newkey rsa:2048 -nodes -subj /CN=news -keyout key -out certificate")
    header, content = NEWSLETTER.split(b"MIME-Version: 1.0\r\n")
    message = header + openssl("smime -sign -crlfeol -signer certificate -inkey key", content)
    with postfix.milter(POLICY):
        delivered = postfix.deliver(signed(message))
    assert report(delivered).endswith("done=none; withheld=signed") and verifies(delivered)
    assert openssl("smime -verify -CAfile certificate", delivered) == content


def test_only_a_verified_signature_protects(postfix):
    forged = b"Authentication-Results: mx.example.org; dkim=pass\r\n"
    forged += forged.replace(b":", b" :") + b"X-A: b\r" + forged
    with postfix.milter(POLICY.replace('["dkim"]', "[]")):
        assert body(postfix.deliver(signed(NEWSLETTER))) == body(NEWSLETTER)
        for sham in [signed(NEWSLETTER).replace(b"Monday", b"Friday"), b"DKIM-Signature: x\r\n" + NEWSLETTER]:
            delivered = postfix.deliver(forged + sham)
            assert b"tracker" not in delivered


def test_a_signed_forward_keeps_the_fields_of_what_it_carries(postfix):
    results_field = b"Authentication-Results: other.example; dkim=pass\r\n"
    forward = b"From: news@example.net\r\nMIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n"
    forward += b"--b\r\n%sContent-Type: message/rfc822\r\n\r\n" % results_field
    forward += results_field + b"Subject: Earlier\r\n\r\nWords\r\n--b--\r\n"
    with postfix.milter(POLICY):
        delivered = postfix.deliver(signed(forward))
    assert body(delivered) == body(forward) and results(delivered).startswith("mx.example.org; dkim=pass")


def test_the_attached_original_of_a_cleaned_mail_still_verifies(postfix):
    with postfix.milter("actions.sanitize = true"):
        delivered = postfix.deliver(signed(NEWSLETTER.replace(b"<h1>", b"<script>evil</script><h1>")))
    assert report(delivered).endswith("done=sanitize; broken=dkim; original=attached") and b"evil" not in delivered
    [original] = (
        part for part in email.message_from_bytes(delivered).walk() if part.get_filename() == "signed-original.eml"
    )
    assert verifies(original.get_payload(decode=True))


def test_our_own_mail_is_signed_after_it_has_been_changed(postfix):
    with postfix.milter(POLICY):
        delivered = postfix.deliver(OUR_OWN)
    assert report(delivered).endswith("done=block-remote") and verifies(delivered)


def test_the_envelope_and_the_direction_come_from_postfix():
    policy = 'actions.block-remote = true\n[[override]]\nfrom = "a@*"\nto = "b@*"\ndirection = "outbound"\n'
    for service, done in [("", "block-remote"), (" -o milter_macro_daemon_name=ORIGINATING", "none")]:
        with running_postfix(
            doc_blocks("docs/filter.md", "postfix")[0], "smtp inet n - n - - smtpd" + service
        ) as server:
            with server.milter(policy + "actions.block-remote = false"):
                assert report(server.deliver(NEWSLETTER)).endswith(f"done={done}")
