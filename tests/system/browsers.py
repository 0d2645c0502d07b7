"""Chromium and Firefox behind one small interface. Playwright drives only its own build of Firefox."""

import base64
import json
import socket
import subprocess
from contextlib import contextmanager

from conftest import free_port, serving

KEYS = {"Enter": "\ue007", "Escape": "\ue00c"}
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"


class Chromium:
    def __init__(self, page):
        self.page = page

    def open(self, url):
        self.page.goto("about:blank")
        self.page.goto(url)

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def evaluate_in_frame(self, expression):
        return self.page.query_selector("iframe").content_frame().evaluate(expression)

    def click(self, selector):
        self.page.locator(selector).first.click()

    def press(self, key):
        self.page.keyboard.press(key)

    def screenshot(self):
        return self.page.screenshot()

    @contextmanager
    def color_scheme(self, scheme):
        self.page.emulate_media(color_scheme=scheme)
        yield
        self.page.emulate_media(color_scheme="light")


class Firefox:
    """Speaks Marionette, Firefox's own remote protocol: JSON after its length and a colon."""

    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self.receive()
        self.call("NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 0, command if ":" in command else f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return (result or {}).get("value")

    def open(self, url):
        self.call("Navigate", url="about:blank")
        self.call("Navigate", url=url)

    def resize(self, width, height):
        self.call("SetWindowRect", width=width, height=height)

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}", args=[], sandbox="default")

    def evaluate_in_frame(self, expression):
        self.call("SwitchToFrame", id=0)
        try:
            return self.evaluate(expression)
        finally:
            self.call("SwitchToFrame", id=None)

    def click(self, selector):
        self.call("ElementClick", id=self.call("FindElement", using="css selector", value=selector)[ELEMENT])

    def press(self, key):
        strokes = [{"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def screenshot(self):
        return base64.b64decode(self.call("TakeScreenshot", full=False))

    @contextmanager
    def color_scheme(self, scheme):
        def choose(value):
            self.call("Marionette:SetContext", value="chrome")
            self.evaluate(f"Services.prefs.setIntPref('layout.css.prefers-color-scheme.content-override', {value})")
            self.call("Marionette:SetContext", value="content")

        choose(["dark", "light"].index(scheme))
        yield
        choose(1)


@contextmanager
def firefox(profile):
    port = free_port()
    preferences = {"marionette.port": port, "network.dns.disabled": True, "network.proxy.type": 0}
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [
        "firefox-esr",
        "--headless",
        "--marionette",
        "--remote-allow-system-access",
        "--no-remote",
        "--profile",
        profile,
    ]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with serving(command, port, **quiet), socket.create_connection(("127.0.0.1", port)) as connection:
        yield Firefox(connection)
