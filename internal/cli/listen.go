package cli

import (
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/ramify/ramify/internal/spec"
)

// listen opens an address, and returns the token that guards it. One that other machines can reach must have a token.
func listen(addr string) (l *net.TCPListener, token string, err error) {
	token = strings.TrimSpace(os.Getenv("RAMIFY_TOKEN"))
	at, err := net.ResolveTCPAddr("tcp", addr)
	switch {
	case err != nil:
		return nil, "", spec.Invalid("cannot listen on %q (%w): give --addr as HOST:PORT, such as 127.0.0.1:8024", addr, err)
	case token == "" && !at.IP.IsLoopback():
		return nil, "", spec.Invalid("other machines could reach %s: set RAMIFY_TOKEN to a long secret, or listen on 127.0.0.1", addr)
	}
	if l, err = net.ListenTCP("tcp", at); err != nil {
		return nil, "", spec.Invalid("%w; choose another port with --addr", err)
	}
	return l, token, nil
}

// urlOf returns the URL at which this machine reaches a listener.
func urlOf(l *net.TCPListener) string {
	at := l.Addr().(*net.TCPAddr)
	name := at.IP.String()
	if at.IP.IsUnspecified() {
		name = "localhost"
	}
	return "http://" + net.JoinHostPort(name, strconv.Itoa(at.Port))
}
