package store

import (
	"cmp"
	"fmt"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// WarningPercent is how much of a budget is spent when an alert warns of it.
const WarningPercent = 80

// atBudgets looks at every budget that a team shares, and at the others for whoever has worked lately.
func (l *lookout) atBudgets() error {
	all, err := l.limits(0, conditions{})
	if err != nil {
		return err
	}
	alone := func(b limit) bool { return !b.pooled() }
	if err := l.atLimits("", slices.DeleteFunc(slices.Clone(all), alone)); err != nil || !slices.ContainsFunc(all, alone) {
		return err
	}
	type worker struct {
		id          int64
		email, team string
	}
	var workers []worker
	if err := l.each(func(row scanner) error {
		var w worker
		err := row.Scan(&w.id, &w.email, &w.team)
		workers = append(workers, w)
		return err
	}, `SELECT DISTINCT p.id, p.email, t.path`+fromKeys+`WHERE k.used >= $1`, l.since); err != nil {
		return err
	}
	for _, w := range workers {
		own, err := l.limitsOf(w.id, w.email, w.team)
		if err == nil {
			err = l.atLimits(w.email, slices.DeleteFunc(own, limit.pooled))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *lookout) atLimits(person string, limits []limit) error {
	balances, err := l.balances(limits)
	for i := 0; i < len(balances) && err == nil; i++ {
		b := balances[i]
		margin := protocol.Amount{
			Micros: valueOf(b.Micros) * (100 - WarningPercent) / 100, Tokens: valueOf(b.Tokens) * (100 - WarningPercent) / 100,
		}
		if b.Spent == (protocol.Amount{}) || !reaches(b, margin) {
			continue
		}
		alert, share := admin.Alert{Type: admin.BudgetReached, Person: person, Budget: &b}, "all"
		if !reaches(b, protocol.Amount{}) {
			alert.Type, share = admin.BudgetWarning, fmt.Sprint(WarningPercent, "%")
		}
		alert.Text = fmt.Sprintf("%s has spent %s of this %s's budget.", cmp.Or(person, b.Scope), share, b.Per)
		err = l.raise(alert, b.ID, limits[i].person, b.Resets.Unix(), valueOf(b.Micros), valueOf(b.Tokens))
	}
	return err
}

func valueOf(amount *int64) int64 {
	if amount == nil {
		return 0
	}
	return *amount
}

// silentCode is the finding for a host that is running while none of its hooks fire.
const silentCode = "hooks.running_silent"

// atHooks tells one silence from the next by the last hook that fired.
func (l *lookout) atHooks() error {
	var alerts []admin.Alert
	var lastHooks []int64
	err := l.each(func(row scanner) error {
		var d admin.Device
		err := row.Scan(&d.ID, document{&d.Device}, document{&d.Health})
		for _, a := range d.Accounts {
			for _, host := range a.Hosts {
				if slices.ContainsFunc(d.Findings, func(f protocol.Finding) bool {
					return f.Code == silentCode && f.Account == a.Name && f.Host == host.Host
				}) {
					lastHooks, alerts = append(lastHooks, host.LastHook.Unix()), append(alerts, admin.Alert{
						Type: admin.HooksSilent, Person: a.Person, Device: d.ID, Account: a.Name, Host: host.Host,
						Version: host.Version,
						Text:    fmt.Sprintf("%s is running for %s on %s, and no hook fires.", host.Host, a.Name, d.Hostname),
					})
				}
			}
		}
		return err
	}, `SELECT d.uid, h.facts, h.report FROM marks m JOIN health h ON h.device = m.device JOIN devices d ON d.id = m.device
		WHERE m.kind = $1 AND m.name = $2 AND h.seen >= $3`, findingMark, silentCode, l.since)
	for i := 0; i < len(alerts) && err == nil; i++ {
		err = l.raise(alerts[i], alerts[i].Device, alerts[i].Account, alerts[i].Host, lastHooks[i])
	}
	return err
}

// atVersions reports each version once for the whole fleet.
func (l *lookout) atVersions() error {
	var alerts []admin.Alert
	err := l.each(func(row scanner) error {
		a := admin.Alert{Type: admin.HostUnreviewed}
		err := row.Scan(&a.Host, &a.Version, &a.Device)
		a.Text = a.Host + " " + cmp.Or(a.Version, "of an unknown version") + " is in use, and has not been reviewed."
		alerts = append(alerts, a)
		return err
	}, `SELECT name, version, d.uid FROM (SELECT name, version, min(device) AS device FROM marks
		WHERE kind = $1 AND status = $2 GROUP BY name, version) m JOIN devices d ON d.id = m.device`,
		hostMark, string(protocol.Unreviewed))
	for i := 0; i < len(alerts) && err == nil; i++ {
		err = l.raise(alerts[i], alerts[i].Host, alerts[i].Version)
	}
	return err
}
