package tool_test

import (
	"context"
	"fmt"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/tool"
)

func ExampleCalculator() {
	calculator := tool.Calculator()
	for _, expr := range []string{"8 / (3 - 8/3)", "1,200 / 7", "1 / (2 - 2)"} {
		result, err := calculator.Call(context.Background(), ramify.ToolCall{Input: expr})
		if err != nil {
			fmt.Println("error:", err)
			continue
		}
		fmt.Println(result.Text)
	}
	// Output:
	// 24
	// 1200/7 ≈ 171.428571429
	// error: at character 3: division by zero
}

func ExampleFunc() {
	shelves := map[string]int{"bolts": 120, "nuts": 85}
	stock := tool.Func(ramify.ToolSpec{
		Name:        "stock",
		Input:       "item",
		Description: "Counts an item in the warehouse.",
		ReadOnly:    true,
	}, func(_ context.Context, item string) (string, error) {
		count, ok := shelves[item]
		if !ok {
			return "", fmt.Errorf("no item is called %q; try bolts or nuts", item)
		}
		return fmt.Sprint(count, " in stock"), nil
	})

	result, err := stock.Call(context.Background(), ramify.ToolCall{Input: "bolts"})
	fmt.Println(result.Text, err)
	// Output: 120 in stock <nil>
}

func ExampleTyped() {
	type order struct {
		Item  string `json:"item" jsonschema:"what to price"`
		Count int    `json:"count"`
	}
	quote := tool.Typed(ramify.ToolSpec{Name: "quote", Description: "Prices an order.", ReadOnly: true},
		func(_ context.Context, o order) (string, error) {
			return fmt.Sprintf("%d %s cost %d cents", o.Count, o.Item, 15*o.Count), nil
		})

	for _, input := range []string{`{"item": "bolts", "count": "4"}`, `{"item": "bolts"}`} {
		result, err := quote.Call(context.Background(), ramify.ToolCall{Input: input})
		if err != nil {
			fmt.Println("error:", err)
			continue
		}
		fmt.Println(result.Text)
	}
	// Output:
	// 4 bolts cost 60 cents
	// error: "count" is missing. The input is a JSON object with "item" (a string), "count" (a whole number).
}

func ExampleCommand() {
	spec := ramify.ToolSpec{Name: "sort", Input: "lines", Description: "Sorts lines.", ReadOnly: true}
	sorter, err := tool.Command(spec, "sort", tool.CommandOptions{})
	if err != nil {
		fmt.Println(err)
		return
	}
	result, err := sorter.Call(context.Background(), ramify.ToolCall{Input: "nuts\nbolts\n"})
	fmt.Printf("%q %v\n", result.Text, err)
	// Output: "bolts\nnuts" <nil>
}
