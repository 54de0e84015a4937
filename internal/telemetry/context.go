package telemetry

import (
	"context"
	"log/slog"
	"os"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Carry returns the W3C trace context of ctx, or else that of the TRACEPARENT
// variable, under the names of its headers in lower case. It is nil if there is none.
func Carry(ctx context.Context) map[string]string {
	carried := propagation.MapCarrier{}
	if (propagation.TraceContext{}).Inject(inherit(ctx), carried); len(carried) == 0 {
		return nil
	}
	return carried
}

// Follow returns a context whose spans continue the trace that [Carry] gave.
// Without a well-formed one it returns ctx.
func Follow(ctx context.Context, carried map[string]string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier(carried))
}

// inherit puts a context without a trace in that of the program which started this one.
func inherit(ctx context.Context) context.Context {
	if trace.SpanContextFromContext(ctx).IsValid() {
		return ctx
	}
	return Follow(ctx, map[string]string{"traceparent": os.Getenv("TRACEPARENT"), "tracestate": os.Getenv("TRACESTATE")})
}

type runKey struct{}

// runOf returns the ID of the run that ctx belongs to, if any.
func runOf(ctx context.Context) string {
	id, _ := ctx.Value(runKey{}).(string)
	return id
}

// Traced returns a logger that adds trace_id and span_id to each line whose context has them.
func Traced(log *slog.Logger) *slog.Logger {
	if _, is := log.Handler().(traced); is {
		return log
	}
	return slog.New(traced{log.Handler()})
}

type traced struct{ slog.Handler }

func (h traced) WithAttrs(attrs []slog.Attr) slog.Handler { return traced{h.Handler.WithAttrs(attrs)} }
func (h traced) WithGroup(name string) slog.Handler       { return traced{h.Handler.WithGroup(name)} }

func (h traced) Handle(ctx context.Context, r slog.Record) error {
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		r = r.Clone()
		r.AddAttrs(slog.String("trace_id", span.TraceID().String()), slog.String("span_id", span.SpanID().String()))
	}
	return h.Handler.Handle(ctx, r)
}
