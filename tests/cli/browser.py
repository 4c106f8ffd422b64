"""Drives headless Chromium through its DevTools pipe. CHROMIUM names the program."""
import fcntl
import json
import os
import select
import shutil
import subprocess
import tempfile

CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"]
TIME_LIMIT = 120


class Browser:
    """One tab. `complaints` has its exceptions and console messages, `requests` its URLs."""

    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()

        def use_descriptors_3_and_4():
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, replies)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            [CHROMIUM, *FLAGS, *as_root, f"--user-data-dir={self.profile.name}"],
            preexec_fn=use_descriptors_3_and_4, close_fds=False, stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(replies)
        self.unread, self.session, self.complaints, self.requests = b"", {}, [], []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def close(self):
        os.close(self.commands)  # which ends the browser
        self.process.wait(TIME_LIMIT)
        os.close(self.replies)
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            ready = select.select([self.replies], [], [], TIME_LIMIT)[0]
            chunk = os.read(self.replies, 1 << 16) if ready else b""
            if not chunk:
                raise RuntimeError("Chromium does not answer")
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled",
                                     "Log.entryAdded"):
            self.complaints.append(message["params"])
        if message.get("method") == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        return message

    def call(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while "id" not in (reply := self.receive()):
            pass
        return reply["result"]

    def open(self, path):
        self.complaints, self.requests = [], []
        self.call("Page.navigate", url=path.as_uri())
        self.wait_for(f"location.href === '{path.as_uri()}' && document.readyState === 'complete'")

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"]["description"])
        return reply["result"].get("value")

    def wait_for(self, condition):
        self.value(f"new Promise(function poll(done) {{ {condition} ? done() : "
                   "setTimeout(poll, 10, done); })")

    def texts(self, selector):
        """Of the elements that are shown."""
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})]"
                          ".filter((each) => each.getClientRects().length)"
                          ".map((each) => each.textContent)")

    def click(self, selector):
        self.value(f"document.querySelector({json.dumps(selector)})"
                   ".dispatchEvent(new MouseEvent('click', {bubbles: true}))")

    def enter(self, selector, text):
        self.value(f"Object.assign(document.querySelector({json.dumps(selector)}), "
                   f"{{value: {json.dumps(text)}}}).dispatchEvent(new Event('input'))")

    def press(self, key, code, shift=False):
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code,
                      modifiers=8 * shift)
