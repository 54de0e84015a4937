package telemetry

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
)

const endpoint = "OTEL_EXPORTER_OTLP_ENDPOINT="

// A collector keeps the requests that it gets, as text.
type collector struct {
	*httptest.Server
	mu       sync.Mutex
	got      strings.Builder
	statuses []int // of its first responses
}

func newCollector(t *testing.T, statuses ...int) *collector {
	c := &collector{statuses: statuses}
	c.Server = httptest.NewServer(c)
	t.Cleanup(c.Close)
	return c
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.got.WriteString("POST " + r.URL.Path + "\n")
	_ = r.Header.Write(&c.got)
	_, _ = io.Copy(&c.got, r.Body)
	if len(c.statuses) > 0 {
		http.Error(w, "canary", c.statuses[0])
		c.statuses = c.statuses[1:]
	}
}

func (c *collector) text() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.got.String()
}

func TestTheStandardVariablesAreRead(t *testing.T) {
	for setting, want := range map[string]string{ // nothing is sent where want is empty
		"OTEL_SERVICE_NAME=":                                                  "service.name\x12\b\n\x06ramify",
		"OTEL_SERVICE_NAME=my-service":                                        "my-service",
		"OTEL_RESOURCE_ATTRIBUTES=team=search":                                "team",
		"OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20k=":                "Authorization: Bearer k=",
		"OTEL_EXPORTER_OTLP_PROTOCOL=http/json":                               `"invoke_agent react"`,
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=URL/own":                          "POST /own\n",
		"OTEL_TRACES_EXPORTER=console, otlp":                                  "POST /v1/traces\n",
		captureVariable + "=True":                                             "canary problem",
		captureVariable + "=SPAN_ONLY":                                        "canary problem",
		captureVariable + "=EVENT_ONLY":                                       "chat gpt-x",
		"OTEL_SDK_DISABLED=TRUE":                                              "",
		"OTEL_TRACES_EXPORTER=none":                                           "",
		"OTEL_TRACES_EXPORTER=zipkin":                                         "",
		"OTEL_TRACES_SAMPLER=always_off":                                      "",
		"TRACEPARENT=00-11111111111111111111111111111111-2222222222222222-00": "",
	} {
		t.Run(setting, func(t *testing.T) {
			c := newCollector(t)
			b := mustOpen(t, endpoint+c.URL, strings.Replace(setting, "URL", c.URL, 1))
			mustSolve(t, b)
			b.Close()
			got := c.text()
			contains(t, got, want)
			same(t, got == "", want == "")
			same(t, strings.Contains(got, "canary"), strings.Contains(want, "canary"))
			same(t, strings.Contains(got, "process.command"), false)
			same(t, strings.Contains(b.logged.String(), "WARN"), strings.Contains(setting, "zipkin"))
		})
	}
}

func TestThereIsNoDefaultCollector(t *testing.T) {
	b := mustOpen(t, endpoint+" ", "OTEL_TRACES_EXPORTER=otlp", "OTEL_EXPORTER_OTLP_PROTOCOL=grpc")
	same(t, b.exporter == nil, true)
	contains(t, b.logged.String(), "no traces are sent: set OTEL_EXPORTER_OTLP_ENDPOINT")
}

func TestABadSettingIsRefusedWithItsMend(t *testing.T) {
	for settings, mend := range map[string]string{
		endpoint + "collector.invalid:4318":                          "such as http://",
		endpoint + "http://:4318":                                    "such as http://",
		endpoint + "http://canary%zz":                                "such as http://",
		endpoint + "https://me:canary@collector.invalid":             "OTEL_EXPORTER_OTLP_HEADERS",
		"OTEL_EXPORTER_OTLP_PROTOCOL=grpc":                           "HTTP alone",
		"OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=thrift":                  "http/protobuf",
		"OTEL_EXPORTER_OTLP_HEADERS=a=b,Authorization:canary":        "entry 2",
		"OTEL_EXPORTER_OTLP_HEADERS=a=canary%0A":                     "entry 1",
		"OTEL_EXPORTER_OTLP_CLIENT_KEY=canary":                       "PEM file",
		"OTEL_RESOURCE_ATTRIBUTES=canary":                            "NAME=VALUE",
		"OTEL_TRACES_SAMPLER=some":                                   "always_on",
		"OTEL_TRACES_SAMPLER_ARG=2 OTEL_TRACES_SAMPLER=traceidratio": "from 0 to 1",
		captureVariable + "=yes":                                     "give true",
	} {
		t.Run(settings, func(t *testing.T) {
			_, err := open(t, append([]string{endpoint + newCollector(t).URL}, strings.Fields(settings)...)...)
			if err == nil || strings.Contains(err.Error(), "canary") {
				t.Fatalf("got %v", err)
			}
			name, _, _ := strings.Cut(settings, "=")
			contains(t, err.Error(), name, mend)
		})
	}
}

func TestLostTracesMakeOneWarning(t *testing.T) {
	gone := newCollector(t)
	refusing := newCollector(t, 401, 401, 401, 401, 401, 401)
	gone.Close()
	for want, c := range map[string]*collector{"refused": gone, "HTTP 401": refusing} {
		b := mustOpen(t, endpoint+c.URL+"/canary", "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1")
		mustSolve(t, b)
		mustSolve(t, b)
		b.Close()
		contains(t, b.logged.String(), "traces were lost", want)
		same(t, strings.Count(b.logged.String(), "WARN"), 1)
		same(t, strings.Contains(b.logged.String(), "canary"), false)
	}
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// inBubble returns a bench whose real exporter reaches h without a network.
func inBubble(t *testing.T, url string, h http.Handler) *bench {
	b := mustOpen(t, endpoint+url)
	next, err := otlptracehttp.New(t.Context(), otlptracehttp.WithRetry(otlptracehttp.RetryConfig{}),
		otlptracehttp.WithHTTPClient(&http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
			w := httptest.NewRecorder()
			h.ServeHTTP(w, r)
			return w.Result(), nil
		})}))
	if err != nil {
		t.Fatal(err)
	}
	b.exporter.SpanExporter = next
	return b
}

func TestABusyCollectorIsTriedAgainUntilTheProcessEnds(t *testing.T) {
	c := newCollector(t, 503, 429, 200, 503, 503, 503)
	synctest.Test(t, func(t *testing.T) {
		b := inBubble(t, c.URL, c)
		mustSolve(t, b)
		time.Sleep(time.Minute)
		same(t, strings.Count(c.text(), "invoke_agent react"), 3)

		began := time.Now()
		mustSolve(t, b)
		b.Close()
		same(t, strings.Count(c.text(), "invoke_agent react"), 4)
		same(t, time.Since(began), time.Duration(0))
	})
}

func TestASilentCollectorHoldsUpNoRun(t *testing.T) {
	url := newCollector(t).URL
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		b, began := inBubble(t, url, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release })), time.Now()
		for range 1000 { // more spans than the queue holds
			mustSolve(t, b)
		}
		same(t, time.Since(began), time.Duration(0))
		b.Close()
		same(t, time.Since(began), closeTimeout)
		same(t, strings.Count(b.logged.String(), "traces were lost"), 1)
	})
}

func TestDroppedSpansAreReported(t *testing.T) {
	url := newCollector(t).URL
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		b := inBubble(t, url, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
		for range 1000 {
			mustSolve(t, b)
		}
		close(release)
		b.Close()
		same(t, strings.Count(b.logged.String(), "spans found the queue full"), 1)
	})
}
