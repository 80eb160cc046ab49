// Package metrics describes one server to Prometheus.
//
// A label's values are the server's own routes, status codes, chores and sinks, so
// no caller can add a series, and none names a person, a team or a device.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"halofy-agent/server/store"
)

// Metrics answers scrapes.
type Metrics struct {
	http.Handler
	requests *prometheus.HistogramVec
	failures *prometheus.CounterVec
}

// New returns the metrics of a server with a store.
func New(db *store.Store) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { collect(db, out) }))
	return &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "halofy_request_duration_seconds", Help: "How long requests took. A heartbeat's includes its wait.",
			Buckets: []float64{.001, .005, .025, .05, .2, 1, 5, 65},
		}, []string{"route", "code"}),
		failures: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: "halofy_chore_failures_total", Help: "How often the server's own recurring work has failed.",
		}, []string{"chore"}),
	}
}

// Measure times the requests that pass to a ServeMux, by the pattern that it chose.
func (m *Metrics) Measure(mux http.Handler) http.Handler {
	return promhttp.InstrumentHandlerDuration(m.requests, mux,
		promhttp.WithLabelFromRequest("route", func(r *http.Request) string { return r.Pattern }))
}

// Failures returns the counter of a chore.
func (m *Metrics) Failures(chore string) prometheus.Counter { return m.failures.WithLabelValues(chore) }
