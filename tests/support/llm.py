"""A loopback server that takes requests and words its replies as each of the three providers does."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "made-up-key-0123456789"
PATHS = {"/v1/chat/completions": "openai", "/v1/messages": "anthropic", "/api/chat": "ollama"}
FIELDS = {
    "openai": {"model", "messages", "max_tokens", "max_completion_tokens", "temperature", "response_format"},
    "anthropic": {"model", "messages", "max_tokens", "system", "temperature", "output_config"},
    "ollama": {"model", "messages", "stream", "truncate", "format", "options"},
}
ANTHROPIC_ERRORS = {
    400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error",
    404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error", 500: "api_error",
    529: "overloaded_error",
}  # fmt: skip


@dataclass
class Says:
    """A reply of 10 tokens read and 5 written. `end` is stop, length or refusal."""

    text: object
    end: str = "stop"

    def render(self, style):
        text = self.text if isinstance(self.text, str) else json.dumps(self.text)
        if style == "openai":
            refused = self.end == "refusal"
            message = {"role": "assistant", "content": None if refused else text, "refusal": text if refused else None}
            choice = {"index": 0, "message": message, "finish_reason": "stop" if refused else self.end}
            usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
            body = {"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice], "usage": usage}
        elif style == "anthropic":
            blocks = [{"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}, {"type": "text", "text": text}]
            usage = {"input_tokens": 7, "cache_read_input_tokens": 3, "output_tokens": 5}
            end = {"stop": "end_turn", "length": "max_tokens"}.get(self.end, self.end)
            body = {"type": "message", "role": "assistant", "content": blocks, "stop_reason": end, "usage": usage}
        else:
            body = {"message": {"role": "assistant", "content": text}, "done": True, "done_reason": self.end}
            body |= {"prompt_eval_count": 10, "eval_count": 5}
        return 200, {}, json.dumps(body | {"model": "served-model"}).encode()


@dataclass
class Fails:
    status: int
    message: str = "It failed."
    code: str | None = None
    headers: dict = field(default_factory=dict)

    def render(self, style):
        body = {
            "openai": {"error": {"message": self.message, "type": "error", "param": None, "code": self.code}},
            "anthropic": {
                "type": "error",
                "error": {"type": ANTHROPIC_ERRORS.get(self.status), "message": self.message},
            },
            "ollama": {"error": self.message},
        }[style]
        return self.status, self.headers, json.dumps(body).encode()


@dataclass
class Raw:
    body: bytes
    status: int = 200
    headers: dict = field(default_factory=dict)

    def render(self, style):
        return self.status, self.headers, self.body


class Provider(ThreadingHTTPServer):
    """Gives its `script` in turn, and the last entry from then on. An entry may be a function that gives one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.script, self.bodies, self.headers = f"http://127.0.0.1:{self.server_port}", [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def variables(self):
        urls = {"OPENAI_BASE_URL": f"{self.url}/v1", "ANTHROPIC_BASE_URL": self.url, "OLLAMA_HOST": self.url}
        return urls | dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OLLAMA_API_KEY"), KEY)

    def will(self, *script):
        self.script = list(script)

    def close(self):
        self.shutdown()
        self.server_close()


def _breach(style, headers, body):
    roles = {message["role"] for message in body["messages"]}
    if extra := body.keys() - FIELDS[style]:
        return f"Unknown fields: {extra}"
    if style == "anthropic" and ("system" in roles or "max_tokens" not in body or "anthropic-version" not in headers):
        return "Not a request of the Messages API."
    return "This would be streamed." if style == "ollama" and body.get("stream") is not False else None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.bodies.append(body)
        server.headers.append({name.lower(): value for name, value in self.headers.items()})
        if (style := PATHS.get(self.path)) is None:
            answer = Raw(b"404 page not found", 404)
        elif breach := _breach(style, self.headers, body):
            answer = Fails(400, breach)
        else:
            answer = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        status, headers, content = (answer() if callable(answer) else answer).render(style)
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *args):
        pass


def serving(monkeypatch):
    """For a fixture. Every provider's variables name this server, so no test can reach a real one."""
    with contextlib.closing(Provider()) as provider:
        for name, value in provider.variables.items():
            monkeypatch.setenv(name, value)
        yield provider
