package memory

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// identityFromKey is the code for a call that tries to say who is calling.
const identityFromKey = "identity_from_key"

// check refuses arguments that a tool's schema does not allow.
func (e *Endpoint) check(tool string, raw json.RawMessage) error {
	arguments := map[string]any{}
	if len(raw) > 0 && json.Unmarshal(raw, &arguments) != nil {
		return admin.Refuse(protocol.InvalidRequest, "the arguments are not a JSON object")
	}
	maps.DeleteFunc(arguments, func(_ string, value any) bool { return value == nil }) // how some models leave one out
	known := e.schemas[tool].Schema().Properties
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		switch {
		case known[name] != nil:
		case name == "namespace" || name == "actor" || name == "role":
			return admin.Refuse(identityFromKey, "%s: the %s comes from the sign-in; leave it out", identityFromKey, name)
		default:
			return admin.Refuse(protocol.InvalidRequest, "%s has no argument %.40q; it takes [%s]",
				tool, name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		if err := checkLimits(name, arguments[name], known[name]); err != nil {
			return err
		}
	}
	if err := e.schemas[tool].Validate(arguments); err != nil {
		cause := strings.NewReplacer("validating root: ", "", "validating /properties/", "").Replace(err.Error())
		return admin.Refuse(protocol.InvalidRequest, "the arguments do not fit %s: %.300s", tool, cause)
	}
	return nil
}

// checkLimits says in plain words what the schema would say by quoting the whole value.
func checkLimits(name string, value any, schema *jsonschema.Schema) error {
	switch value := value.(type) {
	case string:
		if schema.MaxLength != nil && utf8.RuneCountInString(value) > *schema.MaxLength {
			return admin.Refuse(protocol.TooLarge, "%s is over %d characters; shorten it", name, *schema.MaxLength)
		}
	case float64:
		if schema.Maximum != nil && (value < *schema.Minimum || value > *schema.Maximum) {
			return admin.Refuse(protocol.InvalidRequest, "%s must be from %v to %v", name, *schema.Minimum, *schema.Maximum)
		}
	}
	return nil
}

// parseTime reads a day or an instant. Nothing is the zero time.
func parseTime(text string) (time.Time, error) {
	const earliest, latest = 1700, 2200 // what a column of nanoseconds holds
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, text); err == nil && t.Year() >= earliest && t.Year() <= latest {
			return t, nil
		}
	}
	return time.Time{}, admin.Refuse(protocol.InvalidRequest,
		"eventTime is not a time from %d to %d; write it as 2026-05-01 or 2026-05-01T09:30:00Z", earliest, latest)
}
