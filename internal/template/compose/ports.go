package compose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// port is a port of the container.
type port struct {
	number   uint32
	protocol string
}

func (p port) String() string { return fmt.Sprintf("%d/%s", p.number, p.protocol) }

// parsePorts reads such as 80, 53/udp and 8000-8010. What is none of these has no ports.
func parsePorts(text string) []port {
	numbers, protocol, _ := strings.Cut(strings.ToLower(text), "/")
	// Compose lets expose have the HOST:CONTAINER of ports.
	from, to, _ := strings.Cut(numbers[strings.LastIndex(numbers, ":")+1:], "-")
	first, _ := strconv.ParseUint(from, 10, 16)
	last, _ := strconv.ParseUint(cmp.Or(to, from), 10, 16)
	var ports []port
	for number := first; number <= last && number > 0; number++ {
		ports = append(ports, port{uint32(number), cmp.Or(protocol, "tcp")})
	}
	return ports
}

// declaredPorts returns those of ports and expose, in the file's order.
func (t *translator) declaredPorts() []port {
	var ports []port
	for _, p := range t.service.Ports {
		ports = append(ports, port{p.Target, strings.ToLower(cmp.Or(p.Protocol, "tcp"))})
	}
	for _, text := range t.service.Expose {
		ports = append(ports, parsePorts(text)...)
	}
	return ports
}

// ports returns every port that the service is known to have. The first is its binding's.
func (t *translator) ports() []port {
	all := append([]port{{t.serverPort(), "tcp"}}, t.declaredPorts()...)
	if t.lifetime() != oneShot {
		var exposed []port
		for _, text := range t.image.Ports {
			exposed = append(exposed, parsePorts(text)...)
		}
		slices.SortStableFunc(exposed, func(a, b port) int { return cmp.Compare(a.number, b.number) })
		all = append(all, exposed...)
	}
	seen := map[port]bool{}
	return slices.DeleteFunc(all, func(p port) bool {
		repeated := seen[p]
		seen[p] = true
		return repeated || p.number == 0
	})
}

func (t *translator) published() []Published {
	var all []Published
	for _, p := range t.service.Ports {
		if strings.EqualFold(p.Protocol, "sctp") || p.Target == 0 {
			t.warn(at("ports"), fmt.Sprintf("port %d/%s cannot be opened", p.Target, p.Protocol), "")
			continue
		}
		first, _, _ := strings.Cut(p.Published, "-")
		number, err := strconv.ParseUint(cmp.Or(first, "0"), 10, 16)
		if err != nil {
			t.refuse(at("ports", p.Published), fmt.Sprintf("there is no port %s", p.Published), "")
		}
		if slices.ContainsFunc(all, func(other Published) bool {
			return other.Port == int32(p.Target) && other.Protocol == protocol(p.Protocol)
		}) {
			t.warn(at("ports", p.Published), fmt.Sprintf("port %d is opened only once, as its first entry says", p.Target), "")
			continue
		}
		all = append(all, Published{int32(p.Target), protocol(p.Protocol), strings.Trim(p.HostIP, "[]"), int(number)})
	}
	return all
}
