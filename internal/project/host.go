package project

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tsbup/tsbup/internal/failure"
)

// fromCluster returns a broker's URL as pods must use it: to them, localhost is themselves.
func (o *observer) fromCluster(ctx context.Context, address string) (string, error) {
	u, err := url.Parse(address)
	if err != nil || !isThisMachine(u.Hostname()) {
		return address, nil // The catalog says what is wrong with it.
	}
	if o.HostAddress == nil {
		return "", failure.Hint(failure.Usagef("this cluster cannot reach %s on this machine", u.Host), "give a URL that its pods can reach")
	}
	host, err := o.HostAddress(ctx)
	if err != nil {
		return "", err
	}
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	local, remote := net.JoinHostPort(u.Hostname(), port), net.JoinHostPort(host, port)
	// An engine in a VM has a name for this machine, and relays to its loopback. On Linux, nothing does.
	if isOwnAddress(host) && !answers(ctx, remote) && answers(ctx, local) {
		return "", failure.Hint(fmt.Errorf("it listens on %s only, where pods cannot reach it", local), "have it listen on %s, or on :%s", remote, port)
	}
	u.Host = remote
	return u.String(), nil
}

func isThisMachine(host string) bool {
	ip := net.ParseIP(host)
	return strings.EqualFold(host, "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

func isOwnAddress(host string) bool {
	own, _ := net.InterfaceAddrs() // Without them, there is only no early warning.
	return slices.ContainsFunc(own, func(address net.Addr) bool { return strings.HasPrefix(address.String(), host+"/") })
}

func answers(ctx context.Context, address string) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address)
	return err == nil && conn.Close() == nil
}
