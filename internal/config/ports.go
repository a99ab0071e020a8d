package config

import (
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/tsbup/tsbup/internal/failure"
)

// Ports is a list of [KEY=][ADDRESS:]PORT, where PORT is a number, auto or none. The file may give it as a mapping instead.
type Ports []string

// PortRequest is an item of [Ports].
type PortRequest struct {
	// Key picks one of the service's ports, as [SERVICE:]NAME or [SERVICE:]NUMBER[/udp]. It may be empty.
	Key string
	// Address is where to listen. It is empty for loopback.
	Address string
	// HostPort is the port on this machine, or 0 for any.
	HostPort int
	// None asks for no port after all.
	None bool
}

// Parse reads the list.
func (p Ports) Parse() ([]PortRequest, error) {
	var requests []PortRequest
	for _, item := range p {
		request, ok := parsePort(item)
		if !ok {
			return nil, failure.Hint(failure.Usagef("%q is not a port", item),
				"give a number from 1 to 65535, auto or none; ADDRESS:PORT listens on another IP address than 127.0.0.1")
		}
		requests = append(requests, request)
	}
	return requests, nil
}

func parsePort(item string) (request PortRequest, ok bool) {
	if key, value, keyed := strings.Cut(item, "="); keyed {
		request.Key, item = key, value
	}
	if host, port, err := net.SplitHostPort(item); err == nil {
		address, err := netip.ParseAddr(host)
		if err != nil {
			return request, false
		}
		request.Address, item = address.String(), port
	}
	if request.None = item == "none"; request.None || item == "auto" {
		return request, true
	}
	number, err := strconv.ParseUint(item, 10, 16)
	request.HostPort = int(number)
	return request, err == nil && number > 0
}
