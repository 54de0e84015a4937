package postgres

import (
	"context"
	"time"
)

// Book implements [store.Timetable], by the server's clock.
func (s *Store) Book(ctx context.Context, model string, gap time.Duration) (wait time.Duration, err error) {
	if gap == 0 {
		err = s.scan(ctx, "SELECT greatest(max(paused), now()) - now() FROM ramify.timetable WHERE model = $1", []any{model}, &wait)
		return wait, err
	}
	err = s.scan(ctx, `INSERT INTO ramify.timetable AS t (model, next) VALUES ($1, clock_timestamp() + $2)
		ON CONFLICT (model) DO UPDATE SET next = greatest(t.next, t.paused, clock_timestamp()) + $2
		RETURNING next - $2 - clock_timestamp()`, []any{model, gap}, &wait)
	return wait, err
}

// Pause implements [store.Timetable].
func (s *Store) Pause(ctx context.Context, model string, d time.Duration) error {
	return s.scan(ctx, `INSERT INTO ramify.timetable AS t (model, paused) VALUES ($1, now() + $2)
		ON CONFLICT (model) DO UPDATE SET paused = greatest(t.paused, excluded.paused) RETURNING true`, []any{model, d}, new(bool))
}
