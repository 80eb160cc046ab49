package admin

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/protocol"
)

// Words returns an entry's detail for people to read. Some details end in JSON, such as the filter of a read or
// the settings of a budget. The chain covers that text, so it is put into words only when it is shown.
func (e Entry) Words(moment func(time.Time) string) string {
	start := strings.IndexAny(e.Detail, "[{")
	if start < 0 || !strings.Contains(e.Detail, "{") || !gjson.Valid(e.Detail[start:]) {
		return e.Detail
	}
	parts := spell("", gjson.Parse(e.Detail[start:]), moment)
	if lead := strings.TrimSuffix(e.Detail[:start], ", filter "); lead != "" {
		parts = append([]string{lead}, parts...)
	}
	return strings.Join(parts, ", ")
}

func spell(name string, value gjson.Result, moment func(time.Time) string) (parts []string) {
	label := strings.ReplaceAll(name, "_", " ")
	at, notTime := time.Parse(time.RFC3339, value.Str)
	switch {
	case value.Type == gjson.JSON:
		value.ForEach(func(key, field gjson.Result) bool {
			parts = append(parts, spell(key.Str, field, moment)...)
			return true
		})
		return parts
	case value.Type == gjson.Null, value.Type == gjson.False, name == "reserve_tokens" && value.Int() == 0:
		return nil
	case value.Type == gjson.True:
		return []string{label}
	case notTime == nil:
		return []string{label + " " + moment(at)}
	}
	switch name {
	case "micros", "reserve_micros":
		return []string{strings.TrimSuffix(label, "micros") + protocol.Dollars(value.Int())}
	case "input", "output", "cache_read", "cache_write", "cache_write_1h":
		return []string{label + " " + protocol.Dollars(value.Int())}
	case "lifetime", "grace":
		return []string{label + " " + (time.Duration(value.Int()) * time.Second).String()}
	}
	return []string{label + " " + value.String()}
}
