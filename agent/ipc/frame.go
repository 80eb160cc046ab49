package ipc

import (
	"io"
	"strconv"
	"strings"
)

// Frame is one run of a hook. All of it is the account's own word; who the
// account is, the service learns from the OS.
type Frame struct {
	ID      string   // minted by the caller; names events that have no id of their own
	Args    []string // the host's name, then whatever its adapter put in the hook's command
	Entry   Entry
	Dir     string
	Env     []string // NAME=value for the names in Vars, and NAME=set for those in KeyVars
	Parent  int      // the process that ran the hook
	Payload []byte   // cut off at MaxPayload
	Held    bool     // the file at Place.Hold exists
}

// Entry says which of a host's settings ran a hook.
type Entry string

// The entries. Where both are installed, a host may run both for one event.
const (
	MachineEntry Entry = "machine"
	AccountEntry Entry = "account"
)

// Vars lists the only environment variables that a frame carries. A hook
// inherits its host's API keys, and those must go no further.
func Vars() []string {
	return []string{
		"HOME", "USERPROFILE",
		"AI_AGENT", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CONFIG_DIR", "CODEX_HOME",
		"CLAUDE_CODE_SKIP_PROMPT_HISTORY",
		"CLINE_DATA_DIR", "CLINE_DIR", "COPILOT_CLI_BINARY_VERSION", "COPILOT_HOME", "CURSOR_VERSION",
		"GEMINI_CLI_HOME", "GROK_HOME", "HERMES_HOME", "KIMI_CODE_HOME", "OPENCLAW_STATE_DIR",
		"OPENCLAW_HOME", "OPENCODE_CONFIG_DIR", "PI_CODING_AGENT_DIR", "XDG_CONFIG_HOME",
		"NO_PROXY", "no_proxy",
	}
}

// KeyVars lists the variables of which a frame tells only that they are set. They
// mean that no subscription can be assumed to pay, or that a proxy is in use.
func KeyVars() []string {
	return []string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_FEDERATION_RULE_ID",
		"ANTHROPIC_PROFILE", "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR", "CLAUDE_CODE_USE_ANTHROPIC_AWS",
		"CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_FOUNDRY",
		"CLAUDE_CODE_USE_GATEWAY", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_VERTEX", "CODEX_API_KEY",
		"OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy",
	}
}

// Message encodes f.
func (f *Frame) Message() Message {
	return Message{KindFrame, [][]byte{
		[]byte(f.ID), joinList(f.Args), []byte(f.Entry), []byte(f.Dir), joinList(f.Env),
		[]byte(strconv.Itoa(f.Parent)), f.Payload, []byte(strconv.FormatBool(f.Held)),
	}}
}

// Frame decodes a message of KindFrame.
func (m Message) Frame() *Frame {
	parent, _ := strconv.Atoi(string(m.Field(5)))
	return &Frame{
		ID: string(m.Field(0)), Args: splitList(m.Field(1)), Entry: Entry(m.Field(2)),
		Dir: string(m.Field(3)), Env: splitList(m.Field(4)), Parent: parent, Payload: m.Field(6),
		Held: string(m.Field(7)) == "true",
	}
}

// Reply is what a hook gives back to its host. The zero Reply is silence.
type Reply struct {
	Stdout []byte
	Stderr []byte
	Exit   int
	// Summon asks the caller to start the account's companion.
	Summon bool
}

// Message encodes r.
func (r Reply) Message() Message {
	return Message{KindReply, [][]byte{
		r.Stdout, r.Stderr, []byte(strconv.Itoa(r.Exit)), []byte(strconv.FormatBool(r.Summon)),
	}}
}

// ReadReply receives the answer to a frame.
func ReadReply(r io.Reader) (Reply, error) {
	m, err := Read(r)
	if err != nil {
		return Reply{}, err
	}
	return m.reply()
}

func (m Message) reply() (Reply, error) {
	exit, err := strconv.Atoi(string(m.Field(2)))
	if err != nil || m.Kind != KindReply {
		return Reply{}, errMalformed
	}
	return Reply{Stdout: m.Field(0), Stderr: m.Field(1), Exit: exit, Summon: string(m.Field(3)) == "true"}, nil
}

func joinList(list []string) []byte { return []byte(strings.Join(list, "\x00")) }

func splitList(field []byte) []string {
	const maxItems = 256
	if len(field) == 0 {
		return nil
	}
	return strings.SplitN(string(field), "\x00", maxItems)
}
