# Written by Halofy, which puts back any change.
name: halofy
version: "1"
description: Passes the events of Hermes Agent to the Halofy service on this device.
provides_hooks:
  - on_session_start
  - pre_llm_call
  - post_api_request
  - post_auxiliary_call
  - pre_tool_call
  - post_tool_call
  - post_compaction
  - on_session_end
  - on_session_finalize
