// Package shortfall lets a strategy that made do with fewer samples tell the one
// that called it. That one must add no further nodes: under a larger budget, the
// missing samples would take their IDs, and the run could not be resumed.
package shortfall

import "context"

type key struct{}

// Watch returns a context under which [Note] sets *cause.
func Watch(ctx context.Context, cause *error) context.Context {
	return context.WithValue(ctx, key{}, cause)
}

// Note says why samples are missing.
func Note(ctx context.Context, cause error) {
	if watched, ok := ctx.Value(key{}).(*error); ok {
		*watched = cause
	}
}
