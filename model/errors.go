package model

import (
	"errors"
	"time"
)

// Errors of a model behind a server, which a caller may want to explain.
var (
	// ErrUnreachable means that no server of the right API was found.
	ErrUnreachable = errors.New("cannot reach the model's server")
	// ErrUnauthorized means that the server refused the key.
	ErrUnauthorized = errors.New("the server refused the key")
	// ErrNotFound means that the server knows no such model or path.
	ErrNotFound = errors.New("the server knows no such model or path")
)

// A TransientError is a failure that may pass, such as a rate limit.
type TransientError struct {
	Err     error
	After   time.Duration // how long the server asked to be left alone; 0 if it did not say
	Crowded bool          // the server has too many requests, so sending fewer helps
}

func (e *TransientError) Error() string { return e.Err.Error() }
func (e *TransientError) Unwrap() error { return e.Err }
