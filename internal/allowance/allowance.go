// Package allowance lets a model that thinks beyond a request's MaxTokens have a
// run reserve those tokens first. It works through the context and an error,
// which pass through whatever wraps the model.
package allowance

import (
	"context"
	"fmt"
)

type key struct{}

// Reserve marks a request as held to a budget, with so many of its MaxTokens added for thinking.
func Reserve(ctx context.Context, tokens int) context.Context {
	return context.WithValue(ctx, key{}, tokens)
}

// Reserved returns what [Reserve] was given, and whether it was called.
func Reserved(ctx context.Context) (tokens int, held bool) {
	tokens, held = ctx.Value(key{}).(int)
	return tokens, held
}

// Needed is the error of a model that needs so many tokens reserved, and has
// spent nothing. It is no failure: the run asks again.
type Needed int

func (n Needed) Error() string { return fmt.Sprintf("the model needs %d tokens for thinking", int(n)) }
