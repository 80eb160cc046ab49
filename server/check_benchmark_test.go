package server_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// crowd gives a world 10,000 people with 5 million responses, spread over the month
// so far, and 1,000 turns under way in each budget. The sums by day are left to be made.
func crowd(db *sql.DB, now time.Time) {
	const series = `WITH RECURSIVE n (i) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT i + 1 FROM n WHERE i < %d) `
	start := now.AddDate(0, 0, 1-now.Day()).UnixNano()
	for _, query := range []string{
		fmt.Sprintf(series, 9_999) + `INSERT INTO people (uid, email, role, password, data_key, created)
			SELECT 'per_' || i, i || '@example.com', role, password, data_key, created FROM n, people`,
		`INSERT INTO members SELECT id, 1, 0 FROM people WHERE id > 1`,
		fmt.Sprintf(series+`INSERT INTO events
			(person, uid, team, account_key, session, seq, happened, received, type, detail)
			SELECT 1 + i / 18 %% 10000, 'r' || i, 1, 1, 1, i, %d + i * %d, 0, 'usage', '{}' FROM n`,
			5_000_000, start, (now.UnixNano()-start)/5_000_000),
		`INSERT INTO usage SELECT id, happened, FALSE, 'model-' || (id % 3), 'openai', 'api-key',
			10, 1000, 0, 0, 100, 0, TRUE, 2000, 0 FROM events WHERE seq > 0`,
		fmt.Sprintf(series+`INSERT INTO reservations SELECT id, 0, %d, 0, 't' || i FROM n, budgets`,
			1000, now.Add(time.Hour).UnixNano()),
	} {
		must(db.Exec(query))
	}
}

// BenchmarkCheck times a signed check that carries one response, ends a turn and
// starts one, under three limits. It needs 2 GB of disk, and minutes to fill it.
func BenchmarkCheck(b *testing.B) {
	w, a := benchmarkWorld(b)
	w.at("2030-03-30T12:00:00Z")
	for _, limit := range []string{"acme 1000000", "acme 5000 --each", ada + " 1000 --per week"} {
		w.do("budget set " + limit)
	}
	w.upload(a, w.costing("first", 1))
	db := must(sql.Open("sqlite", filepath.Join(w.config.Dir, "halofy.db")+"?_pragma=busy_timeout(30000)"+
		"&_pragma=cache_size(-500000)"))
	crowd(db, w.now())
	Expect(db.Close()).To(Succeed())
	timed := func(what string, do func()) {
		start := time.Now()
		do()
		b.Log(what, time.Since(start))
	}
	timed("a change of time zone", func() { w.inZone("Asia/Kolkata") })
	timed("usage by person", func() { Expect(w.usage("").Rows).To(HaveLen(10_000)) })
	timed("budget list", func() { w.do("budget list") })

	var times []time.Duration
	for b.Loop() {
		start, turn := time.Now(), fmt.Sprint(len(times))
		answer := w.check(a, protocol.Check{Turn: turn, Release: []string{fmt.Sprint(len(times) - 1)}},
			w.response(turn, "gpt-5.5", event.Tokens{Input: 1}))
		times = append(times, time.Since(start))
		Expect(answer.Limits[0].Spent.Micros).To(BeNumerically(">", 10_000*dollar))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1e3, "median-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1e3, "p99-ms")
}
