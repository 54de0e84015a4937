package ollama

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// baseURL reads a host as Ollama reads OLLAMA_HOST: the scheme, the name, the
// port and a path are each optional. A scheme brings its own default port.
func baseURL(host string) (string, error) {
	host = strings.TrimSpace(strings.Trim(strings.TrimSpace(host), `"'`))
	port := ""
	switch {
	case host == "ollama.com":
		host = "https://" + host
	case !strings.Contains(host, "://"):
		host, port = "http://"+host, "11434"
	}
	scheme, rest, _ := strings.Cut(host, "://")
	if name, _, _ := strings.Cut(rest, "/"); strings.Contains(name, ":") && net.ParseIP(name) != nil {
		rest = "[" + name + "]" + rest[len(name):]
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("the host is not an address")
	}
	port = cmp.Or(u.Port(), port, map[string]string{"http": "80", "https": "443"}[u.Scheme])
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", errors.New("the host's port is out of range")
	}

	// The variable is also the address that the server listens on.
	name := u.Hostname()
	switch ip := net.ParseIP(name); {
	case name == "" || ip.Equal(net.IPv4zero):
		name = "127.0.0.1"
	case ip.IsUnspecified():
		name = "::1"
	}
	u.Host = net.JoinHostPort(name, port)
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/v1") // as given to clients of OpenAI's API
	return u.String(), nil
}
