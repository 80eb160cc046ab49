package store

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a container or Windows may have none

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// calendar is the organization's time zone. A date is held as its midnight in UTC,
// where every day is as long as the next.
type calendar struct{ zone *time.Location }

func newCalendar(zone string) (calendar, error) {
	location, err := time.LoadLocation(zone)
	if err != nil || location == time.Local { // which is not the same on every server
		return calendar{}, fmt.Errorf("%.80q is not a time zone; name one such as Europe/Berlin, or UTC", zone)
	}
	return calendar{location}, nil
}

func (c conn) calendar() (calendar, error) {
	var zone string
	if err := c.row(`SELECT zone FROM accounting`).Scan(&zone); err != nil {
		return calendar{}, err
	}
	return newCalendar(zone)
}

func dayOf(date time.Time) string { return date.Format(time.DateOnly) }

func (k calendar) date(t time.Time) time.Time {
	year, month, day := t.In(k.zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// start returns the first instant of a date. time.Date will not do, since some
// zones skip midnight and some repeat it. Every offset is in quarter hours.
func (k calendar) start(date time.Time) time.Time {
	t := date.Add(-15 * time.Hour)
	for k.date(t).Before(date) {
		t = t.Add(15 * time.Minute)
	}
	return t.In(k.zone)
}

// period returns the first date of the day, week or month that t is in, and of the next.
func (k calendar) period(per string, t time.Time) (first, next time.Time, err error) {
	switch date := k.date(t); per {
	case "day":
		return date, date.AddDate(0, 0, 1), nil
	case "week":
		first = date.AddDate(0, 0, -int(date.Weekday()+6)%7) // back to Monday
		return first, first.AddDate(0, 0, 7), nil
	case "month":
		first = date.AddDate(0, 0, 1-date.Day())
		return first, first.AddDate(0, 1, 0), nil
	}
	return first, next, admin.Refuse(protocol.InvalidRequest, "%.40q is not a period; use day, week or month", per)
}

// parseDate reads a date, or an age in days.
func (k calendar) parseDate(text string, now time.Time) (time.Time, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 15); err == nil && strings.HasSuffix(text, "d") {
		return k.date(now).AddDate(0, 0, -int(days)), nil
	}
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return date, admin.Refuse(protocol.InvalidRequest,
			"%.40q is not a date; write 2027-01-31, or 7d for the day a week ago", text)
	}
	return date, nil
}
