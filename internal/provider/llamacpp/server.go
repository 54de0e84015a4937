package llamacpp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ramify/ramify/internal/proc/shell"
)

// Config says how to run a server.
type Config struct {
	Model   string // a GGUF file
	Slots   int    // requests that it serves at once, each with a prompt cache
	Context int    // tokens a slot
}

// A Server is a running llama-server on loopback. It never outlives this process.
type Server struct {
	URL string // without a path
	Key string

	proc *shell.Process
}

var errPortTaken = errors.New("another program took its port")

// private matches the variables that are none of the server's business:
// credentials, and settings that would change what its flags ask for.
var private = regexp.MustCompile(`(?i)^(LLAMA|RAMIFY|OPENAI|ANTHROPIC|HF)_|^[^=]*(KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL)`)

// serverCommand runs llama-server with the flags that it always gets, and then args. Prompts that
// lose their slot are kept in memory, by default up to 8 GiB, which a laptop cannot spare.
func serverCommand(path string, args ...string) shell.Command {
	fixed := []string{path, "--host", "127.0.0.1", "--offline", "--no-webui", "--cache-ram", "1024"}
	return shell.Command{Line: path, Args: append(fixed, args...), Withhold: private}
}

// drafting has the server guess that a reply goes on as the text did where its last 16 tokens stood before.
// It checks the guesses in one pass, which saves time when a file is written out again, and the reply is
// still the model's. A CPU pays for each wrong guess, and with a shorter match an agent makes many.
var drafting = []string{
	"--spec-type", "ngram-simple", "--spec-ngram-simple-size-n", "16", "--spec-ngram-simple-size-m", "19",
}

// Start runs the server and waits until it has loaded the model; ctx bounds
// only that. It uses a GPU only if r.GPU is set.
func (r Runtime) Start(ctx context.Context, cfg Config) (s *Server, err error) {
	for range 5 {
		if s, err = r.start(ctx, cfg); !errors.Is(err, errPortTaken) {
			break
		}
	}
	return s, err
}

func (r Runtime) start(ctx context.Context, cfg Config) (*Server, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://127.0.0.1:" + port, Key: rand.Text()}
	alias := "ramify-" + rand.Text()
	threads := strconv.Itoa(r.threads())
	cmd := serverCommand(r.Path, "--port", port, "-m", cfg.Model, "--alias", alias,
		"-np", strconv.Itoa(cfg.Slots), "-c", strconv.Itoa(cfg.Slots*cfg.Context), "-t", threads)
	if r.Drafts {
		cmd.Args = append(cmd.Args, drafting...)
	}
	cmd.Env = []string{
		"LLAMA_API_KEY=" + s.Key,
		"OMP_NUM_THREADS=" + threads, // a BLAS library counts the cores for itself unless it is told
		// OpenMP's threads spin for milliseconds while they wait for each other. If another program
		// takes a core, they then spend most of their time waiting for the one that cannot run.
		"GOMP_SPINCOUNT=1000",
		// Some templates think unless they are told not to, which takes minutes on a CPU.
		// A build that lacks the setting ignores the variable, where it would refuse the flag.
		"LLAMA_ARG_REASONING=off",
	}
	if r.GPU == "" {
		cmd.Args = append(cmd.Args, "--device", "none")
	}
	if s.proc, err = cmd.Start(); err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, s.proc.Stdout) }() // its log is on standard error

	poll := time.NewTicker(50 * time.Millisecond)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			s.Close()
			return nil, ctx.Err()
		case <-s.proc.Done():
			s.Close()
			if err = s.proc.Err(); strings.Contains(s.proc.Stderr(), "couldn't bind") {
				err = fmt.Errorf("%w: %w", errPortTaken, err)
			}
			return nil, fmt.Errorf("llama-server did not start: %w", err)
		case <-poll.C:
			// The alias tells this server from one that won the race for the port.
			if s.answers(ctx, "/health", "") && s.answers(ctx, "/v1/models", alias) {
				return s, nil
			}
		}
	}
}

func freePort() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("find a port for llama-server: %w", err)
	}
	defer l.Close()
	_, port, err := net.SplitHostPort(l.Addr().String())
	return port, err
}

// answers reports whether a GET of path succeeds with a body that contains text.
func (s *Server) answers(ctx context.Context, path, text string) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+path, nil)
	if err != nil {
		return false
	}
	req.Close = true
	req.Header.Set("Authorization", "Bearer "+s.Key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	return err == nil && resp.StatusCode == http.StatusOK && strings.Contains(string(body), text)
}

// Err returns nil while the server runs, and afterwards an error that quotes
// the end of its log.
func (s *Server) Err() error {
	select {
	case <-s.proc.Done():
		return fmt.Errorf("llama-server has stopped: %w", s.proc.Err())
	default:
		return nil
	}
}

// Diagnose is Err for after a failed request. A dying server drops its
// connections before it exits, so one that no longer answers is given a moment.
func (s *Server) Diagnose(ctx context.Context) error {
	if !s.answers(ctx, "/health", "") {
		select {
		case <-s.proc.Done():
		case <-ctx.Done():
		case <-time.After(3 * time.Second):
		}
	}
	return s.Err()
}

// Close kills the server and waits for it to go. It may be called again.
func (s *Server) Close() { s.proc.Kill() }
