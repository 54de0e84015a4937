package modeltest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/model/modeltest"
)

func ExampleScript() {
	fake := modeltest.Script("sure", "likely")
	req := ramify.Prompt("Can 4 and 6 reach 24?")
	req.N = 3
	resp, err := fake.Generate(context.Background(), &req)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range resp.Replies {
		fmt.Println(r.Text)
	}
	fmt.Println(len(fake.Requests()), "request,", resp.InputTokens, "tokens in,", resp.OutputTokens, "out")
	// Output:
	// sure
	// likely
	// likely
	// 1 request, 5 tokens in, 3 out
}
