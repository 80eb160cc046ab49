package command

import (
	"math"
	"strings"
	"time"
)

// ParseDuration reads a positive duration, which may be in days.
func ParseDuration(text string) (time.Duration, bool) {
	if days, ok := strings.CutSuffix(text, "d"); ok {
		d, err := time.ParseDuration(days + "h")
		alone := strings.Trim(days, "0123456789.") == "" // or the hours of 12h1d would be days too
		return d * 24, err == nil && alone && d > 0 && d < math.MaxInt64/24
	}
	d, err := time.ParseDuration(text)
	return d, err == nil && d > 0
}
