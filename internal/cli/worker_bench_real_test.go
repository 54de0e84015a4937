//go:build real && unix

package cli

import (
	"syscall"
	"testing"
	"time"

	"github.com/ramify/ramify/internal/eval"
	"github.com/ramify/ramify/internal/store/postgres/pgtest"
)

// BenchmarkWorkers times one whole eval command on one worker and on four, each
// with --parallel 4, against a simulated model that takes half a second.
func BenchmarkWorkers(b *testing.B) {
	const problems = 640
	server := pgtest.Start(b)
	rate := func(workers int) float64 {
		f := newFleet(b, server, func(chat) string {
			time.Sleep(500 * time.Millisecond)
			return "Answer: 42"
		})
		f.write("data.jsonl", numbered(problems))
		for range workers {
			defer func(w *process) { w.signal(syscall.SIGTERM).exits(0) }(f.worker("k", "--parallel", "4"))
		}
		began := time.Now()
		if r := decode[eval.Report](f.run(0, "eval", "--strategy", "io", "--data", "data.jsonl", "--json")).Results[0]; r.Correct != problems {
			b.Fatalf("%d of %d are correct", r.Correct, problems)
		}
		return problems / time.Since(began).Seconds()
	}
	for b.Loop() {
		one, four := rate(1), rate(4)
		b.ReportMetric(one, "runs/s-on-1")
		b.ReportMetric(four, "runs/s-on-4")
		b.ReportMetric(four/one, "ratio")
	}
}
