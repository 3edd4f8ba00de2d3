"""An MCP client over stdio that shows the wire, for what SDKs hide: raw lines, signals, end of input."""

import itertools
import json
import os
import re
import signal
import subprocess
import tempfile
import threading
from concurrent.futures import Future
from pathlib import Path

LEGACY, MODERN = "2025-11-25", "2026-07-28"
IDENTITY = {"name": "tests", "version": "1"}
# The parameters that every tool lists beside its command's.
OURS = {"stdin_text", "working_dir", "extra_args", "pipe"}


def text_of(result):
    return "\n".join(block["text"] for block in result.get("content", []) if block["type"] == "text")


class Client:
    """Starts a server and talks to it. `answer` handles the requests that the server sends."""

    def __init__(self, argv, cwd, env, era=LEGACY, capabilities=None, answer=None):
        self.era, self.capabilities, self.answer = era, capabilities or {}, answer
        self.notifications, self.lines, self.noise = [], [], []
        self._ids, self._pending, self._greeting = itertools.count(1), {}, None
        self._gone, self._lock, self._write_lock = False, threading.Lock(), threading.Lock()
        self._log = tempfile.TemporaryFile("a+b")
        self.process = subprocess.Popen(
            [str(word) for word in argv],
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
        )
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self.lines.append(line)
            try:
                message = json.loads(line)
            except ValueError:
                self.noise.append(line)
                continue
            if "method" not in message:
                if future := self._pending.pop(message.get("id"), None):
                    future.set_result(message)
            elif "id" in message:
                if (result := self.answer(message)) is not None:
                    self._send(id=message["id"], result=result)
            else:
                self.notifications.append(message)
        with self._lock:
            self._gone = True
        while self._pending:
            self._pending.popitem()[1].set_exception(self._left())

    def _left(self):
        return EOFError(f"the server left: {self.stderr()[-1000:]}")

    def _send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def stderr(self):
        self._log.seek(0)
        return self._log.read(1 << 24).decode(errors="replace")

    def write(self, line):
        with self._write_lock:
            self.process.stdin.write(line + b"\n")
            self.process.stdin.flush()

    def notify(self, method, params=None):
        self._send(method=method, params=params or {})

    def notified(self, method):
        """The parameters of each notification of this method so far."""
        return [message.get("params", {}) for message in self.notifications if message["method"] == method]

    def start(self, method, params=None):
        """Send a request. The returned future has its `id`, and yields the whole response."""
        params = dict(params or {})
        if self.era == MODERN:
            params["_meta"] = {
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientInfo": IDENTITY,
                "io.modelcontextprotocol/clientCapabilities": self.capabilities,
                **params.get("_meta", {}),
            }
        future = Future()
        future.id = next(self._ids)
        with self._lock:
            if self._gone:
                raise self._left()
            self._pending[future.id] = future
        self._send(id=future.id, method=method, params=params)
        return future

    def request(self, method, params=None, timeout=60):
        response = self.start(method, params).result(timeout)
        assert "error" not in response, f"{method}: {response['error']}"
        return response["result"]

    def greet(self):
        """Shake hands, once, and return the server's introduction."""
        if self._greeting is None and self.era == MODERN:
            self._greeting = self.request("server/discover")
        elif self._greeting is None:
            hello = {"protocolVersion": self.era, "capabilities": self.capabilities, "clientInfo": IDENTITY}
            self._greeting = self.request("initialize", hello)
            self.notify("notifications/initialized")
        return self._greeting

    def tools(self):
        """The listed tools, by name."""
        self.greet()
        return {tool["name"]: tool for tool in self.request("tools/list")["tools"]}

    def properties(self, tool):
        return self.tools()[tool]["inputSchema"]["properties"]

    def start_call(self, name, arguments=None, **params):
        self.greet()
        return self.start("tools/call", {"name": name, "arguments": arguments or {}, **params})

    def call(self, name, arguments=None, timeout=60, **params):
        response = self.start_call(name, arguments, **params).result(timeout)
        assert "error" not in response, f"{name}: {response['error']}"
        return response["result"]

    def text(self, name, arguments=None):
        """The text of a call that must succeed."""
        result = self.call(name, arguments)
        assert not result.get("isError"), text_of(result)
        return text_of(result)

    def refusal(self, name, arguments=None):
        """The text of a call that must fail."""
        result = self.call(name, arguments)
        assert result.get("isError"), text_of(result)
        return text_of(result)

    def cancel(self, call):
        self.notify("notifications/cancelled", {"requestId": call.id})

    def peak_mb(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024

    def close(self):
        try:
            self.process.stdin.close()
            if "--http" in self.process.args:
                self.process.terminate()
            self.process.wait(8)
        except (OSError, subprocess.TimeoutExpired):
            pass
        if self.process.poll() is None:
            self.process.kill() if os.name == "nt" else os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
