"""Stands in for Hermes: loads the plugin as it does, and plays one turn for each argument.

An argument is a prompt, a prompt and a command joined by " $ ", or "/model NAME". It prints
what a person would see, and each history that reaches the model.
"""

import importlib.util
import os
import sys
from types import SimpleNamespace

hooks, middleware = {}, {}
spec = importlib.util.spec_from_file_location("halofy", os.path.expanduser("~/.hermes/plugins/halofy/__init__.py"))
plugin = importlib.util.module_from_spec(spec)
spec.loader.exec_module(plugin)
plugin.register(SimpleNamespace(register_hook=hooks.__setitem__, register_middleware=middleware.__setitem__))

common = dict(session_id=f"s{os.getpid()}", model="hermes-4", platform="cli", base_url="https://key@example.com")
history = []


def fire(name, **event):
    result = hooks[name](**common, **event)
    assert result is None or name == "pre_tool_call", result
    return result


def model(request):
    print("sent:", " | ".join(message["content"] for message in request["messages"]))
    usage = dict(input_tokens=100, output_tokens=10, cache_read_tokens=40, cache_write_tokens=0, prompt_tokens=140)
    return SimpleNamespace(choices=[SimpleNamespace(message=SimpleNamespace(content="Done."))], usage=usage)


def request():
    response = middleware["llm_execution"](request={"messages": history}, next_call=model, **common)
    message = response.choices[0].message
    fire("post_api_request", provider="nous", assistant_message=message, usage=response.usage)
    print("reply:", message.content)


fire("on_session_start")
for turn in sys.argv[1:]:
    if turn.startswith("/model "):
        common["model"] = turn.split()[1]
        continue
    prompt, _, command = turn.partition(" $ ")
    fire("pre_llm_call", user_message=prompt, conversation_history=history)
    history.append({"role": "user", "content": prompt})
    request()
    if command:
        call = dict(tool_name="terminal", args={"command": command}, tool_call_id="call_0")
        if denial := fire("pre_tool_call", **call):
            print(denial["action"] + ":", denial["message"])
        else:
            fire("post_tool_call", **call, result='{"output":"ok"}', status="ok")
        request()
    fire("on_session_end", completed=True)
fire("on_session_finalize")
