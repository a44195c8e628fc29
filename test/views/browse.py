"""Opens a page in headless Chromium, and prints each expression's value.

usage: browse.py PAGE EXPRESSION...

It fails if the page asks for anything but itself, logs an error or opens a
dialog. WIDTH sets the window's width.
"""
import json
import os
import pathlib
import subprocess
import sys
import tempfile

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--remote-debugging-pipe"]


class Browser:
    """Speaks the DevTools protocol, which Chromium takes on 3 and 4."""

    def __init__(self, profile):
        flags = FLAGS + ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh",
             "chromium", *flags, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL, env={**os.environ, "HOME": profile})
        self.unread = b""
        self.events = []
        self.session = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            if not more:
                sys.exit("Chromium has ended")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") == "Page.javascriptDialogOpening":
            sys.exit("the page opened a dialog")
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        if "error" in reply or "exceptionDetails" in reply["result"]:
            sys.exit(f"{method}: {reply}")
        return reply["result"]

    def seen(self, method):
        return [each["params"] for each in self.events
                if each["method"] == method]

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression,
                         returnByValue=True)["result"].get("value")


def load(browser, url):
    for domain in "Page", "Network", "Log":
        browser.call(f"{domain}.enable")
    browser.call("Emulation.setDeviceMetricsOverride", mobile=False,
                 width=int(os.environ.get("WIDTH", 1200)), height=800,
                 deviceScaleFactor=1)
    browser.events.clear()
    browser.call("Page.navigate", url=url)
    while not browser.seen("Page.loadEventFired"):
        browser.receive()


def main(page, *expressions):
    url = pathlib.Path(page).resolve().as_uri()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        load(browser, url)
        for expression in expressions:
            print(json.dumps(browser.evaluate(expression), ensure_ascii=False,
                             separators=(",", ":")))
        browser.process.terminate()
        browser.process.wait()
    asked = [each["request"]["url"]
             for each in browser.seen("Network.requestWillBeSent")]
    if asked != [url] or browser.seen("Log.entryAdded"):
        sys.exit(f"asked for {asked}; logged {browser.seen('Log.entryAdded')}")


main(*sys.argv[1:])
