# Written by Halofy, which puts back any change.
"""Passes the events of Hermes Agent to the Halofy service on this device.

It holds no policy or key, never raises into Hermes, and is silent when Halofy is gone.
"""

from __future__ import annotations

import json
import logging
import os
import socket
import struct
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace
from typing import IO, Any, Callable

PATIENCE = 5.0
HOOK_PATIENCE = 30 - PATIENCE - 2  # to give up lets the action through, so nearly all that Hermes allows
MAX_PAYLOAD = 32 << 20
FRAME, LINKS, REPLY = b"HF\x01h", b"HF\x01l", b"HF\x01r"
FOLDER = os.path.dirname(os.path.abspath(__file__))
WITHHELD = "[This message was refused by the organization's policy.]"
EVENTS = (
    "on_session_start", "pre_llm_call", "post_api_request", "post_auxiliary_call", "pre_tool_call",
    "post_tool_call", "post_compaction", "on_session_end", "on_session_finalize",
)
LABELS = ("session_id", "turn_id", "model", "response_model", "provider", "platform", "tool_name", "trigger", "reason")
COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "reasoning_tokens")

log = logging.getLogger(__name__)


class Relay:
    """Does what halofy-hook does, without starting a program."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.hook: list[str] = settings["hook"]
        self.entry = self.hook[self.hook.index("--entry") + 1] if "--entry" in self.hook else ""
        # One process may serve several profiles, so only the plugin's own place tells which this is.
        self.profile = {"HERMES_HOME": os.path.dirname(os.path.dirname(FOLDER))}

    def ask(self, name: str, fields: dict[str, Any]) -> dict[str, Any]:
        """Returns the answer to an event, which is empty for silence."""
        payload = b""  # the service still learns what it was asked, and that it could not be read
        with suppress(Exception):
            text = json.dumps({"hook_event_name": name, **fields}, default=str, allow_nan=False)
            payload = text.encode()[:MAX_PAYLOAD]
        run = os.urandom(16).hex()  # the same on both ways, so that the event counts once
        try:
            printed = self.ask_service(self.frame(run, name, payload))
        except Exception:
            printed = self.ask_hook(run, name, payload)
        return json.loads(printed) if printed else {}

    def frame(self, run: str, name: str, payload: bytes) -> bytes:
        homes = {key: os.environ[key] for key in ("HOME", "USERPROFILE") if os.environ.get(key)}
        env = "\0".join(f"{key}={value}" for key, value in {**homes, **self.profile}.items())
        held = os.path.exists(os.path.expanduser(self.settings.get("hold", "")))
        args = "hermes\0" + name
        return pack(FRAME, run, args, self.entry, project(), env, str(os.getpid()), payload, json.dumps(held))

    def ask_service(self, frame: bytes) -> bytes:
        with socket.socket(socket.AF_UNIX) as service:
            service.settimeout(PATIENCE)
            service.connect(self.settings["socket"])
            service.sendall(frame)
            with service.makefile("rb") as reply:
                while (kind := reply.read(8)[:4]) == LINKS:
                    paths = filter(None, read_field(reply).split(b"\0"))
                    pairs = ((path, os.path.realpath(path)) for path in paths)
                    service.sendall(pack(LINKS, b"\0".join(b"\0".join(pair) for pair in pairs if pair[0] != pair[1])))
                if kind != REPLY:
                    raise ConnectionError("not a reply")
                printed, _, _, summoned = (read_field(reply) for _ in range(4))
        if summoned == b"true":
            with suppress(Exception):
                command, null = self.settings["companion"], subprocess.DEVNULL
                folder = os.path.dirname(command[0])
                subprocess.Popen(command, cwd=folder, stdin=null, stdout=null, stderr=null, start_new_session=True)
        return printed

    def ask_hook(self, run: str, name: str, payload: bytes) -> bytes:
        return subprocess.run(
            [self.hook[0], "--id", run, *self.hook[1:], name],
            input=payload, capture_output=True, check=False, timeout=HOOK_PATIENCE,
            env={**os.environ, **self.profile}, creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ).stdout


class Plugin:
    """Carries out the answers. Its state is by session, as one process serves many."""

    def __init__(self, relay: Relay) -> None:
        self.relay = relay
        self.latest = ""  # the session of a side request that names none
        self.refusals: dict[str, str] = {}  # why a turn may go no further
        self.answered: set[str] = set()  # turns whose last response was ours, not a model's
        self.withheld: dict[str, set[str]] = {}  # refused prompts, which Hermes keeps in its history

    def ask(self, name: str, event: dict[str, Any]) -> str | None:
        """Passes an event on, and returns the reason if it is refused."""
        self.latest = event.get("session_id") or self.latest
        answer = self.relay.ask(name, {"session_id": self.latest, **fields_of(name, event)})
        if answer.get("outcome") == "deny" or answer.get("stop"):
            return answer["message"]
        if answer:
            log.warning("Halofy: %s", answer["message"])
        return None

    def on_hook(self, name: str, event: dict[str, Any]) -> dict[str, str] | None:
        """Returns nothing but a tool's denial: what pre_llm_call returns would join the prompt."""
        with suppress(Exception):
            session = event.get("session_id", "")
            if name == "post_api_request" and session in self.answered:
                return None
            if name == "post_auxiliary_call" and event.get("error"):
                return None
            if name in ("pre_llm_call", "on_session_end"):
                self.refusals.pop(session, None)
                self.answered.discard(session)
            refusal = self.ask(name, event)
            if name == "pre_tool_call" and (refusal := refusal or self.refusals.get(session)):
                return {"action": "block", "message": refusal}
            if name == "pre_llm_call":
                prompt = set(filter(None, texts(event.get("user_message"))))
                if refusal:
                    self.refusals[session] = refusal
                    self.withheld.setdefault(session, set()).update(prompt)
                else:
                    self.withheld.get(session, set()).difference_update(prompt)
        return None

    def on_request(self, request: Any, next_call: Callable[[Any], Any], **event: Any) -> Any:
        """Answers a refused turn in the model's place. A provider's own errors pass through."""
        with suppress(Exception):
            session = event.get("session_id", "")
            if refusal := self.refusals.get(session) or self.ask("llm_execution", event):
                self.answered.add(session)
                return response(refusal, event.get("model"))
            self.answered.discard(session)
            if prompts := self.withheld.get(session):
                history = {key: without(prompts, request[key]) for key in ("messages", "input") if key in request}
                request = {**request, **history}
        return next_call(request)


def pack(kind: bytes, *fields: str | bytes) -> bytes:
    body = b"".join(struct.pack(">I", len(field)) + field for field in map(os.fsencode, fields))
    return kind + struct.pack(">I", len(body)) + body


def read_field(message: IO[bytes]) -> bytes:
    return message.read(*struct.unpack(">I", message.read(4)))


def project() -> str:
    with suppress(OSError):
        return os.path.abspath(os.environ.get("TERMINAL_CWD", "."))
    return ""  # it was removed


def texts(content: Any) -> list[str]:
    """Returns a string, or the texts in a list of parts."""
    if isinstance(content, list):
        return [part["text"] for part in content if isinstance(part, dict) and isinstance(part.get("text"), str)]
    return [content] if isinstance(content, str) else []


def fields_of(name: str, event: dict[str, Any]) -> dict[str, Any]:
    """Picks what the adapter reads. Histories, requests and addresses, which may hold keys, stay here."""
    fields: dict[str, Any] = {key: event[key] for key in LABELS if event.get(key)}
    fields.update(cwd=project(), version=getattr(sys.modules.get("hermes_cli"), "__version__", ""))
    if name == "pre_llm_call" and isinstance(event.get("user_message"), (str, list)):
        fields["prompt"] = "\n".join(texts(event["user_message"]))
    if name.endswith("_tool_call"):
        fields.update(tool_use_id=event.get("tool_call_id"), tool_input=event.get("args"))
    if name == "post_tool_call":
        failed = event.get("status") in ("error", "blocked", "cancelled")
        fields["error" if failed else "tool_response"] = event.get("result") or event.get("error_message") or ""
    if name == "post_api_request":
        fields["reply"] = "\n".join(texts(getattr(event.get("assistant_message"), "content", None)))
    if isinstance(event.get("usage"), dict):
        fields["usage"] = {key: event["usage"].get(key) for key in COUNTS}
    return fields


def without(prompts: set[str], value: Any, theirs: bool = False) -> Any:
    """Returns a history with those prompts left out. Hermes may have joined them to other paragraphs."""
    if isinstance(value, list):
        return [without(prompts, item, theirs) for item in value]
    if isinstance(value, dict) and (theirs or value.get("role") == "user"):
        return {**value, **{key: without(prompts, value[key], True) for key in ("content", "text") if key in value}}
    if isinstance(value, str) and theirs:
        for prompt in prompts:
            value = f"\n\n{value}\n\n".replace(f"\n\n{prompt}\n\n", f"\n\n{WITHHELD}\n\n")[2:-2]
    return value


def response(text: str, model: str | None) -> SimpleNamespace:
    """Returns a finished reply that reads alike as Chat Completions, Messages, Responses and Converse."""
    shape = SimpleNamespace
    message = shape(role="assistant", content=text, tool_calls=None, reasoning=None, reasoning_content=None)
    item = shape(type="message", role="assistant", status="completed", content=[shape(type="output_text", text=text)])
    return shape(
        id=None, model=model, usage=None, choices=[shape(index=0, message=message, finish_reason="stop")],
        content=[shape(type="text", text=text)], stop_reason="end_turn",
        output=[item], output_text=text, status="completed",
    )


def register(ctx: Any) -> None:
    with suppress(Exception):  # compiled files would keep the folder from going when the plugin is removed
        os.remove(__spec__.cached)
        os.rmdir(os.path.join(FOLDER, "__pycache__"))
    try:
        with open(os.path.join(FOLDER, "settings.json"), encoding="utf-8-sig") as file:
            plugin = Plugin(Relay(json.load(file)))
    except Exception:
        log.warning("Halofy's plugin is incomplete. Run: halofy-agent doctor --fix")
        return
    for name in EVENTS:
        with suppress(Exception):  # an older Hermes lacks some
            ctx.register_hook(name, hook(plugin, name))
    with suppress(Exception):
        ctx.register_middleware("llm_execution", plugin.on_request)


def hook(plugin: Plugin, name: str) -> Callable[..., Any]:
    def halofy(**event: Any) -> dict[str, str] | None:
        return plugin.on_hook(name, event)

    return halofy
