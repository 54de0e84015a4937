package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/ramify/ramify"
	"github.com/ramify/ramify/internal/base/download"
	"github.com/ramify/ramify/internal/provider/llamacpp"
	"github.com/ramify/ramify/model/local"
	"github.com/ramify/ramify/model/openai"
	"github.com/ramify/ramify/workspace"
)

var (
	localFlag      = flag.String("local", "", "a local `model`, as it would follow local: in --model")
	llamaBenchFlag = flag.String("llama-bench", "", "the `program` llama-bench, of the build to compare with")
)

// Tokens of one trial.
const tokensRead, tokensWritten = 128, 32

// tokenRates measures how fast the local model reads and writes, beside llama-bench on the same weights.
func tokenRates(ctx context.Context, o options) ([]row, error) {
	if *localFlag == "" || *llamaBenchFlag == "" {
		return nil, fmt.Errorf("%w: give -local and -llama-bench", errMissing)
	}
	m, err := local.Start(ctx, local.Options{Model: *localFlag})
	if err != nil {
		return nil, err
	}
	defer m.Close()

	var last *ramify.Response // llama-bench gets as many tokens, after as many cached ones
	// perToken leaves out the start of the prompt, which a first request puts in the server's cache.
	perToken := func(start, rest string, reply int) (time.Duration, error) {
		req := ramify.Prompt(start)
		req.MaxTokens = 1
		if _, err := m.Generate(ctx, &req); err != nil {
			return 0, err
		}
		req = ramify.Prompt(start + rest)
		req.MaxTokens = reply
		began := time.Now()
		var err error
		if last, err = m.Generate(ctx, &req); err != nil {
			return 0, err
		}
		// The first token of a reply comes with the prompt's last.
		return time.Since(began) / time.Duration(last.InputTokens-last.CachedTokens+last.OutputTokens-1), nil
	}
	theirs := func(read, written int) (time.Duration, error) {
		out, err := exec.CommandContext(ctx, *llamaBenchFlag, "-m", m.File(), "-t", strconv.Itoa(runtime.GOMAXPROCS(0)),
			"-d", strconv.Itoa(last.CachedTokens), "-p", strconv.Itoa(read), "-n", strconv.Itoa(written), "-r", "1", "-o", "jsonl").Output()
		var trial struct {
			Time time.Duration `json:"avg_ns"`
		}
		if err == nil {
			err = json.Unmarshal(out, &trial)
		}
		return trial.Time / time.Duration(read+written), err
	}
	round := 0
	times, err := medians(o.sized(3, 1),
		func() (time.Duration, error) {
			round++
			return perToken(fmt.Sprintf("List %d:", round), strings.Repeat(" word", tokensRead), 1)
		},
		func() (time.Duration, error) { return theirs(last.InputTokens-last.CachedTokens, 0) },
		func() (time.Duration, error) { return perToken("Tell a long story.", "", tokensWritten) },
		func() (time.Duration, error) { return theirs(0, last.OutputTokens) })
	if err != nil {
		return nil, err
	}
	rate := func(what string, ours, theirs time.Duration) row {
		return row{what, fmt.Sprintf("%.1f", 1/ours.Seconds()), fmt.Sprintf("llama-bench: %.1f", 1/theirs.Seconds()),
			theirs.Seconds() / ours.Seconds(), atLeast(0.9)}
	}
	return []row{rate("Prompt tokens a second", times[0], times[1]), rate("Output tokens a second", times[2], times[3])}, nil
}

// draftingGain measures the repair of the example, with and without drafts from the prompt.
func draftingGain(ctx context.Context, _ options) ([]row, error) {
	if *localFlag == "" {
		return nil, fmt.Errorf("%w: give -local", errMissing)
	}
	weights, err := local.Prepare(ctx, local.Options{Model: *localFlag})
	if err != nil {
		return nil, err
	}
	cache, err := download.CacheDir()
	if err != nil {
		return nil, err
	}
	drafting, err := llamacpp.Installer{
		Server: os.Getenv("RAMIFY_LLAMA_SERVER"), Dir: filepath.Join(cache, "runtime"), Notify: func(string) {},
	}.Find(ctx)
	if err != nil {
		return nil, err
	}
	if !drafting.Drafts {
		return nil, fmt.Errorf("%w: %s cannot draft", errMissing, drafting.Path)
	}
	plain := drafting
	plain.Drafts = false
	with, err1 := repairExample(ctx, drafting, weights)
	without, err2 := repairExample(ctx, plain, weights)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	return []row{
		{what: "Time for the example's repair", ours: with.String(), beside: "without drafts: " + without.String(),
			ratio: with.took.Seconds() / without.took.Seconds()},
	}, nil
}

// A repair is what one attempt at the example took.
type repair struct {
	took time.Duration
	*ramify.Result
}

func (r repair) String() string {
	return fmt.Sprintf("%.0f s for %d tokens in and %d out; verified is %v",
		r.took.Seconds(), r.Usage.InputTokens, r.Usage.OutputTokens, r.Verified)
}

// repairExample makes one attempt without sampling, on a server of its own.
func repairExample(ctx context.Context, on llamacpp.Runtime, weights *local.Weights) (repair, error) {
	folder, err := workspace.Open(ctx, "../examples/repair/shop", workspace.Options{Checks: []string{"go test ./..."}})
	if err != nil {
		return repair{}, err
	}
	defer folder.Close()
	server, err := on.Start(ctx, llamacpp.Config{Model: weights.File(), Slots: 1, Context: 4096})
	if err != nil {
		return repair{}, err
	}
	defer server.Close()
	client, err := openai.New(openai.Options{BaseURL: server.URL + "/v1", APIKey: server.Key, Model: weights.Name(), Grammar: true})
	if err != nil {
		return repair{}, err
	}
	runner := ramify.Runner{
		Model: client, Budget: ramify.Budget{Requests: 1}, Amend: func(req *ramify.Request) { req.Temperature = new(0.0) },
	}
	began := time.Now()
	result, err := runner.Run(ctx, folder.Strategy(), folder.Job("Make the failing tests pass."))
	return repair{time.Since(began), result}, err
}
