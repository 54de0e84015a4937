package server

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/host"
)

// metrics hold counts alone: no label has a value that a caller chose.
type metrics struct {
	page     http.Handler
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func newMetrics(h *host.Host) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	gauge := func(name, help string, read func(host.Stats) int) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read(h.Stats())) })
	}
	counter := func(name, help string, labels prometheus.Labels, read func(host.Stats) int) {
		add.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(read(h.Stats())) })
	}

	gauge("ramify_runs_in_flight", "Runs at work.", func(s host.Stats) int { return s.Working })
	gauge("ramify_runs_queued", "Runs that wait for a place, or for their model to start.", func(s host.Stats) int { return s.Queued })
	counter("ramify_runs_refused_total", "Runs refused because the queue was full.", nil, func(s host.Stats) int { return s.Refused })
	for _, status := range []ramify.Status{ramify.Answered, ramify.Unsolved, ramify.Failed, ramify.Waiting, ramify.Interrupted} {
		counter("ramify_runs_total", "Runs that stopped, by how.", prometheus.Labels{"status": string(status)}, func(s host.Stats) int { return s.Ended[status] })
	}
	const tokens = "Tokens of the runs that stopped."
	counter("ramify_model_requests_total", "Requests to models by the runs that stopped.", nil, func(s host.Stats) int { return s.Requests })
	counter("ramify_model_tokens_total", tokens, prometheus.Labels{"kind": "input"}, func(s host.Stats) int { return s.InputTokens })
	counter("ramify_model_tokens_total", tokens, prometheus.Labels{"kind": "output"}, func(s host.Stats) int { return s.OutputTokens })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "ramify_model_dollars_total", Help: "Cost of the runs that stopped, where the price is known."},
		func() float64 { return h.Stats().Dollars })

	return &metrics{
		page:     promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: add.NewCounterVec(prometheus.CounterOpts{Name: "ramify_http_requests_total", Help: "HTTP requests."}, []string{"route", "code"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "ramify_http_request_duration_seconds", Help: "Time to the end of a response.", Buckets: prometheus.ExponentialBuckets(0.005, 4, 10),
		}, []string{"route"}),
	}
}

func (m *metrics) serve(w http.ResponseWriter, r *http.Request) error {
	m.page.ServeHTTP(w, r)
	return nil
}

// hungUp is nginx's status for a client that left before its response.
const hungUp = 499

// observe counts each request, and logs those that went wrong. It names the
// route and never the URL, which may hold a search or a misplaced token.
func (s *Server) observe(m *metrics, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, out := time.Now(), &response{ResponseWriter: w}
		next.ServeHTTP(out, r)
		route, status := cmp.Or(r.Pattern, "none"), cmp.Or(out.status, hungUp)
		m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
		m.seconds.WithLabelValues(route).Observe(time.Since(began).Seconds())
		if status >= http.StatusInternalServerError || status == http.StatusForbidden {
			s.Host.Log.Warn("request refused", "route", route, "status", status, "from", r.RemoteAddr)
		}
	})
}

// A response remembers its status, and gives up on a client that has stopped reading.
type response struct {
	http.ResponseWriter
	status int
}

func (w *response) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *response) WriteHeader(status int) {
	w.status = cmp.Or(w.status, status)
	w.ResponseWriter.WriteHeader(status)
}

func (w *response) Write(data []byte) (int, error) {
	w.status = cmp.Or(w.status, http.StatusOK)
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout)) // every real connection takes one
	return w.ResponseWriter.Write(data)
}
