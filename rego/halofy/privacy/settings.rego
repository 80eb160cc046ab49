# The privacy gate: what may reach the model provider, and how much is archived.
package halofy.privacy

# Send the model requests of the hosts that can be pinned through the gateway, which redacts them.
default gateway := false

# Where the gateway forwards to, by API: "anthropic", "openai" or "gemini". Any other goes to the provider's own.
default upstreams := {}

# The loopback port that it listens on. With 0, it is the gateway's own choice.
default gateway_port := 0

# Switch the gateway on, and refuse a host whose requests do not all go through it.
default required := false

# The organization's own kinds of finding: a regular expression for each name.
default patterns := {}

# What to do about input.finding. The strictest that holds decides; if none does, the default policy.
default block := false

default redact := false

default allow := false

# How much is archived: "full", "metadata" or "nothing".
default capture := "full"

# Whether `halofy-agent exclude DIR` keeps that folder's content out of the archive.
default allow_exclude := true
