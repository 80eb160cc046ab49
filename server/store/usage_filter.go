package store

import (
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// span returns the first day that q selects, and the day after the last. Either may be empty.
func (k calendar) span(q admin.UsageQuery, now time.Time) (since, until string, err error) {
	if q.Period != "" {
		if q.Since != "" || q.Until != "" {
			return "", "", admin.Refuse(protocol.InvalidRequest, "give a period, or since and until, but not both")
		}
		if month, err := time.Parse("2006-01", q.Period); err == nil {
			return dayOf(month), dayOf(month.AddDate(0, 1, 0)), nil
		}
		first, next, err := k.period(q.Period, now)
		return dayOf(first), dayOf(next), err
	}
	days := []string{q.Since, q.Until}
	for i, text := range days {
		if text != "" {
			date, err := k.parseDate(text, now)
			if err != nil {
				return "", "", err
			}
			days[i] = dayOf(date)
		}
	}
	if days[1] != "" && days[1] <= days[0] {
		err = admin.Refuse(protocol.InvalidRequest, "no day is selected: until is the day after the last; make it later")
	}
	return days[0], days[1], err
}

// usageFilter returns the conditions on person_days for what q selects.
func (c conn) usageFilter(q admin.UsageQuery, since, until string) (w conditions, err error) {
	w.add(`responses + gaps > 0`) // a row is emptied when its responses move to another
	if c.caller().Using == admin.Self {
		w.reached(c, `person`, "")
	} else {
		w.reachedPath(c, `team`)
	}
	if since != "" {
		w.add(`day >= ?`, since)
	}
	if until != "" {
		w.add(`day < ?`, until)
	}
	if err := w.onlyPerson(c, `person`, q.Person); err != nil {
		return w, err
	}
	if q.Team != "" {
		path, err := c.existingTeam(q.Team)
		if err != nil {
			return w, err
		}
		w.add(w.under(`team`, path))
	}
	if !slices.Contains([]string{"", event.ByAPIKey, event.BySubscription, admin.Unknown}, Fold(q.Billing)) {
		return w, admin.Refuse(protocol.InvalidRequest,
			"%.40q is not a kind of billing; use api-key, subscription or unknown", q.Billing)
	}
	for _, f := range [][2]string{{"host", q.Host}, {"model", q.Model}, {"provider", q.Provider}, {"billing", q.Billing}} {
		if f[1] != "" { // a gap that does not say could be a gap in what is selected
			w.add(`lower(`+f[0]+`) IN (lower(?), '')`, f[1])
		}
	}
	return w, nil
}
