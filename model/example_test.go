package model_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model"
	"github.com/ramify/ramify/model/modeltest"
)

func Example() {
	tries := 0
	busyAtFirst := modeltest.Func(func(context.Context, *ramify.Request) (*ramify.Response, error) {
		if tries++; tries == 1 {
			return nil, &model.TransientError{Err: errors.New("too many requests")}
		}
		return &ramify.Response{Replies: []ramify.Reply{{Text: "hello"}}}, nil
	})

	m := model.Retry(model.NewLimit(4).Wrap(busyAtFirst))
	resp, err := m.Generate(context.Background(), new(ramify.Prompt("Say hello.")))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(resp.Replies[0].Text, "on try", tries)
	// Output: hello on try 2
}
