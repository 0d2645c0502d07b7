"""A Postfix of our own on loopback. It needs root."""

import email
import os
import pwd
import shutil
import smtplib
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from conftest import MHTML, free_port, is_listening, serving, wait_for

SERVICES = """
pickup unix n - n 60 1 pickup
retry unix - - n - - error
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
error unix - - n - - error
virtual unix - n n - - virtual
anvil unix - - n - 1 anvil
proxymap unix - - n - - proxymap
postlog unix-dgram n - n - 1 postlogd
"""


class Postfix:
    def __init__(self, home, main="", master=None):
        self.home, self.port, self.milter_port = home, free_port(), free_port()
        nobody = pwd.getpwnam("nobody")
        for name, owner in [("etc", "root"), ("queue", "root"), ("data", "postfix"), ("mail", "nobody")]:
            (home / name).mkdir()
            shutil.chown(home / name, owner)
        settings = {
            "compatibility_level": "3.6",
            "queue_directory": home / "queue",
            "data_directory": home / "data",
            "maillog_file": home / "log",
            "maillog_file_prefixes": home,
            "myhostname": "mx.mhtml.test",
            "inet_interfaces": "127.0.0.1",
            "inet_protocols": "ipv4",
            "mydestination": "",
            "alias_maps": "",
            "default_transport": "error:no mail leaves",
            "smtpd_peername_lookup": "no",
            "local_header_rewrite_clients": "",
            "in_flow_delay": "0",
            "message_size_limit": "100000000",
            "virtual_mailbox_limit": "0",
            "virtual_mailbox_domains": "mhtml.test",
            "virtual_mailbox_base": home / "mail",
            "virtual_mailbox_maps": "static:box/",
            "virtual_uid_maps": f"static:{nobody.pw_uid}",
            "virtual_gid_maps": f"static:{nobody.pw_gid}",
        }
        documented = main.replace("8897", str(self.milter_port))
        listener = (master or "smtp inet n - n - - smtpd").replace("smtp inet", f"127.0.0.1:{self.port} inet")
        (home / "etc/main.cf").write_text("".join(f"{key} = {value}\n" for key, value in settings.items()) + documented)
        (home / "etc/master.cf").write_text(listener + SERVICES)
        # Postfix waits before it reads a file that has just been written.
        for name in ("main.cf", "master.cf"):
            os.utime(home / "etc" / name, (0, 0))

    def control(self, command):
        subprocess.run(["/usr/sbin/postfix", "-c", self.home / "etc", command], check=True)

    def milter(self, policy="", port=None):
        (self.home / "policy").write_text(policy)
        port = port or self.milter_port
        command = [MHTML, "milter", "--listen", f"inet:127.0.0.1:{port}", "--config", self.home / "policy"]
        return serving(command, port)

    def send(self, message):
        with smtplib.SMTP("127.0.0.1", self.port, local_hostname="client.test") as smtp:
            smtp.sendmail("a@mhtml.test", "b@mhtml.test", message)

    def deliver(self, message):
        self.send(message)
        [path] = wait_for(lambda: list(self.home.glob("mail/box/new/*")))
        delivered = path.read_bytes().replace(b"\n", b"\r\n")
        path.unlink()
        return delivered


@contextmanager
def running_postfix(main="", master=None):
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o755)
        server = Postfix(Path(home), main, master)
        server.control("start")
        try:
            wait_for(lambda: is_listening(server.port))
            yield server
        finally:
            server.control("stop")


def body(message):
    return message.split(b"\r\n\r\n", 1)[1]


def report(message):
    [value] = email.message_from_bytes(message).get_all("X-MHTML-Report")
    return " ".join(value.split())
