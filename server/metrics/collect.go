package metrics

import (
	"context"
	"database/sql"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"halofy-agent/protocol"
	"halofy-agent/server/store"
)

const scrapeTimeout = 5 * time.Second

// collect reads the database at each scrape. If that does not answer, the rest is still reported.
func collect(db *store.Store, out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	var labels prometheus.Labels
	report := func(kind prometheus.ValueType, name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("halofy_"+name, help, nil, labels), kind, value)
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue

	g, err := db.Gauges(ctx)
	up := 0.0
	if err == nil {
		up = 1
		report(gauge, "devices", "Devices that are enrolled and not revoked.", float64(g.Devices))
		report(gauge, "last_event_id", "Rises with each event that any server archives.", float64(g.LastEvent))
		report(gauge, "audit_entries", "The length of the audit log. It must never fall.", float64(g.AuditEntries))
		report(gauge, "policy_revision", "The newest revision of the policy.", float64(g.Revision))
	}
	report(gauge, "database_up", "Whether the database answered this scrape.", up)
	report(gauge, "waiting_devices", "Devices whose heartbeat this server is holding.", float64(g.Waiting))
	for use, pool := range map[string]sql.DBStats{"read": g.Readers, "admin": g.Browsers, "write": g.Writers} {
		labels = prometheus.Labels{"use": use}
		report(gauge, "database_connections", "Connections that are in use.", float64(pool.InUse))
		report(counter, "database_wait_seconds_total", "Time spent waiting for a connection.", pool.WaitDuration.Seconds())
	}
	sinks, _ := db.Sinks(ctx, store.Paging{}) // database_up says why there are none
	for _, sink := range sinks.Items {
		var lag time.Duration
		if labels = (prometheus.Labels{"sink": sink.Name}); !sink.Waiting.IsZero() {
			lag = db.Now().Sub(sink.Waiting)
		}
		report(gauge, "sink_lag_seconds", "The age of the oldest record that a sink has yet to take.", lag.Seconds())
		report(gauge, "sink_failures", "Attempts in a row that have failed.", float64(sink.Failures))
		report(counter, "sink_lost_events_total", "Events that a sink refused for good, or dropped.", float64(sink.Lost))
	}
	labels = prometheus.Labels{"version": protocol.Version}
	report(gauge, "build_info", "The version of this server.", 1)
}
