package telemetry

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/ramify/ramify"
)

// Tool returns a tool that reports each call of the given one.
func (t *Telemetry) Tool(tool ramify.Tool) ramify.Tool {
	if t == nil {
		return tool
	}
	name := clip(tool.Spec().Name, maxName)
	return &observedTool{Tool: tool, t: t, name: name, attrs: []attribute.KeyValue{
		semconv.GenAIOperationNameExecuteTool, semconv.GenAIToolName(name), semconv.GenAIToolType("function"),
	}}
}

type observedTool struct {
	ramify.Tool
	t     *Telemetry
	name  string
	attrs []attribute.KeyValue
}

func (o *observedTool) Call(ctx context.Context, call ramify.ToolCall) (result ramify.ToolResult, err error) {
	began, m := time.Now(), o.t.metrics
	ctx, span := o.t.start(ctx, "execute_tool "+o.name, trace.SpanKindInternal, o.attrs)
	err = errPanic
	defer func() {
		kind, took, label := errorType(ctx, err), time.Since(began), m.tools.admit(o.name)
		if m.calls.WithLabelValues(label).Inc(); kind != canceled {
			if m.callSeconds.WithLabelValues(label).Observe(took.Seconds()); kind != "" {
				m.callFailures.WithLabelValues(label, kind).Inc()
			}
		}
		if span.IsRecording() {
			span.SetAttributes(o.t.toolContent(o.Spec(), call, result, err)...)
		}
		o.t.end(span, kind, err)
		o.t.logCall(ctx, "tool call", kind, took, slog.String("tool", o.name))
	}()
	return o.Tool.Call(ctx, call)
}
