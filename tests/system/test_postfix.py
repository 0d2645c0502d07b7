"""Mail through a Postfix of our own on loopback, with the main.cf lines of the manual. It needs root."""

import base64
import json
import smtplib
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import dkim
import pytest
from conftest import FAULTS, MHTML, SAMPLES, doc_blocks, free_port, mhtml, wait_for
from mail_server import body, report, running_postfix

NEWSLETTER = (SAMPLES / "newsletter.eml").read_bytes()
BROKEN = (SAMPLES / "broken.eml").read_bytes()
POLICY = '[actions]\nrepair = ["cid"]\n[[rule]]\non = ["missing-part"]\naction = "reject"\ntext = "100% no"\n'


@pytest.fixture(scope="module")
def postfix():
    with running_postfix(doc_blocks("docs/filter.md", "postfix")[0]) as server:
        yield server


def test_mail_is_reported_and_otherwise_exact(postfix):
    odd = b"X-Odd:  caf\xe9\r\n\tfolded\r\n"
    with postfix.milter():
        delivered = postfix.deliver(b"X-MHTML-Report: forged\r\nx-mhtml-report: twice\r\n" + odd + NEWSLETTER)
    assert report(delivered) == "links=3; matched=1; missing=0; remote=1; defects=0; verdict=pass; done=none"
    assert odd + NEWSLETTER.split(b"\r\n\r\n")[0] in delivered and body(delivered) == body(NEWSLETTER)


@pytest.mark.parametrize("size", [0, 20_000_000])
def test_mail_is_repaired(postfix, size):
    message = BROKEN.replace(b"iVBOR", (b"QUFB" * 19 + b"\r\n") * (size // 78) + b"iVBOR", 1)
    with postfix.milter(POLICY):
        delivered = postfix.deliver(message)
    assert "done=repair" in report(delivered) and len(delivered) > size
    found = subprocess.run([MHTML, "check", "--json", "-"], input=delivered, capture_output=True).stdout
    assert [one["code"] for one in json.loads(found)["findings"]] == ["oversized-mail"] * (size > 0)


def test_a_header_with_an_odd_field_name_stays_whole(postfix):
    message = (FAULTS / "odd-field-name.eml").read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    with postfix.milter("[actions]\nsanitize = true\nblock-remote = true\n"):
        delivered = postfix.deliver(message + b"<script>x</script>\r\n")
    assert b"X-{id}: 1\r\nSubject: secret subject\r\nCc: Carl <c@example.org>\r\n" in delivered
    assert b"<p>hi" in body(delivered) and b"<script" not in delivered


def test_a_flood_is_delivered_sanitized_and_never_bounced():
    count, line = 200, b"<p>The ferry leaves at <b>nine</b>, and is back before the shops close.</p>\r\n"
    message = b"Content-Type: text/html\r\n\r\n<script>evil</script>\r\n" + line * (1_000_000 // len(line))

    def send(_):
        while True:
            try:
                return server.send(message)
            except smtplib.SMTPResponseException as refusal:
                assert 400 <= refusal.smtp_code < 500

    main = doc_blocks("docs/filter.md", "postfix")[0] + f"default_process_limit = {count + 20}\n"
    policy = "actions.sanitize = true\nrule = [{on = ['limit', 'error'], action = 'reject'}]"
    with running_postfix(main) as server, server.milter(policy), ThreadPoolExecutor(count) as senders:
        list(senders.map(send, range(count)))
        wait_for(lambda: len(list(server.home.glob("mail/box/new/*"))) == count)
        for path in server.home.glob("mail/box/new/*"):
            delivered = path.read_bytes()
            assert b"done=sanitize" in delivered and b"evil" not in delivered and len(delivered) > 900_000


def test_mail_is_rejected_with_the_text(postfix):
    with postfix.milter(POLICY), pytest.raises(smtplib.SMTPDataError) as refusal:
        postfix.send(BROKEN.replace(b"cid:Blue", b"cid:Gone"))
    assert (refusal.value.smtp_code, refusal.value.smtp_error) == (550, b"5.7.1 100% no")


@contextmanager
def relay_that_kills(listen_port, milter_port, milter):
    """Passes Postfix's packets on, and kills the milter once part of a body has reached it."""

    def copy(source, target, most):
        try:
            while most > 0 and (data := source.recv(65536)):
                target.sendall(data)
                most -= len(data)
            if most <= 0:
                milter.kill()
            target.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass

    def serve():
        with listener.accept()[0] as front, socket.create_connection(("127.0.0.1", milter_port)) as back:
            threading.Thread(target=copy, args=(back, front, float("inf")), daemon=True).start()
            copy(front, back, 200_000)

    with socket.create_server(("127.0.0.1", listen_port)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield


def test_no_mail_is_lost_when_the_milter_is_killed_in_mid_message(postfix):
    message, port = NEWSLETTER + b"epilogue\r\n" * 100_000, free_port()
    with postfix.milter(port=port) as milter, relay_that_kills(postfix.milter_port, port, milter):
        with pytest.raises(smtplib.SMTPDataError) as refusal:
            postfix.send(message)
        assert (refusal.value.smtp_code, milter.wait(60)) == (451, -9)
    with postfix.milter():
        assert body(postfix.deliver(message)) == body(message)


def test_a_dkim_signature_still_verifies(postfix):
    key = subprocess.check_output(["openssl", "genrsa", "-traditional", "2048"])
    public = subprocess.check_output(["openssl", "rsa", "-pubout", "-outform", "DER"], input=key)
    signed = dkim.sign(BROKEN, b"test", b"example.org", key, canonicalize=(b"simple", b"simple")) + BROKEN

    def verifies(message):
        return dkim.verify(message, dnsfunc=lambda *_, **__: b"v=DKIM1; p=" + base64.b64encode(public))

    assert verifies(mhtml("filter", input=signed))
    for policy, holds in [("", True), (POLICY, True), (POLICY.replace("\n", "\nbreak-signatures = true\n", 1), False)]:
        with postfix.milter(policy):
            assert verifies(postfix.deliver(signed)) == holds


def test_miltertest_speaks_to_it_on_a_unix_socket(tmp_path):
    script = f"""
        local c = mt.connect("unix:{tmp_path}/socket", 100, 0.1)
        assert(c ~= nil and mt.negotiate(c, nil, nil, nil) == nil)
        assert(mt.mailfrom(c, "a@example.org") == nil and mt.header(c, "Content-Type", "text/html") == nil)
        assert(mt.bodystring(c, "<img src=cid:gone>") == nil and mt.eom(c) == nil)
        assert(mt.getreply(c) == SMFIR_CONTINUE)
        mt.echo(mt.getheader(c, "X-MHTML-Report", 0))
        mt.disconnect(c)
    """
    with subprocess.Popen([MHTML, "milter", "--listen", f"unix:{tmp_path}/socket"]) as milter:
        try:
            assert b"missing=1" in subprocess.check_output(["miltertest"], input=script.encode())
        finally:
            milter.terminate()
