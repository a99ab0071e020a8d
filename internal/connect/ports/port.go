// Package ports keeps ports of this machine open to Services in a cluster, with no
// process of tsbup's left running. Each port is a NodePort Service beside its
// target, which also records it. A [Proxy] in the engine leads to those node ports.
package ports

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/connect/forward"
)

// Loopback is where a port listens unless another address is asked for.
const Loopback = "127.0.0.1"

// Port says that a port of this machine leads to a port of a Service.
type Port struct {
	forward.Target
	// Protocol is TCP, the default, or UDP.
	Protocol corev1.Protocol `json:"protocol"`
	// Address is the IP address to listen on. The default is [Loopback].
	Address  string `json:"address"`
	HostPort int    `json:"hostPort"`
	// Auto lets any free port stand in for HostPort, if that is 0 or taken. The one that is picked is kept.
	Auto bool `json:"auto,omitempty"`

	// Instance and InstanceNamespace name the service instance that the target belongs to, if any.
	Instance          string `json:"instance,omitempty"`
	InstanceNamespace string `json:"instanceNamespace,omitempty"`

	// Owner is who asked for the port. It is set by [Publisher.Set], as the rest are.
	Owner string `json:"owner"`
	// StandIn is set for one that [Publisher.AnyPort] picked. It stays, whatever number is asked for later.
	StandIn bool `json:"standIn,omitempty"`
	// Message says why the port is closed. It is empty for an open one.
	Message string `json:"message,omitempty"`
	// NodePort is where the nodes take its traffic.
	NodePort int32 `json:"-"`

	// name is that of the Service that records it.
	name string
}

// ListenAddress returns such as "0.0.0.0:5432".
func (p Port) ListenAddress() string {
	return net.JoinHostPort(cmp.Or(p.Address, Loopback), strconv.Itoa(p.HostPort))
}

// DialAddress returns the address that a client on this machine connects to.
func (p Port) DialAddress() string {
	if address := p.ip(); address.IsUnspecified() && address.Is6() {
		p.Address = net.IPv6loopback.String()
	} else if address.IsUnspecified() {
		p.Address = Loopback
	}
	return p.ListenAddress()
}

// String returns the side that is on this machine, such as "127.0.0.1:53/udp".
func (p Port) String() string {
	if p.Protocol == corev1.ProtocolUDP {
		return p.ListenAddress() + "/udp"
	}
	return p.ListenAddress()
}

// Destination names what the port leads to, for a person.
func (p Port) Destination() string {
	if p.Instance != "" {
		return fmt.Sprintf("service %s in namespace %s", p.Instance, p.InstanceNamespace)
	}
	return "Service " + p.Target.String()
}

// Equal reports whether the two lead from the same place to the same place.
func (p Port) Equal(other Port) bool { return p.Target == other.Target && p.String() == other.String() }

// SatisfiedBy reports whether have is what p asks for. With no target yet, p takes any.
func (p Port) SatisfiedBy(have Port) bool {
	if p.Service == "" {
		p.Target = have.Target
	}
	if p.HostPort == 0 && have.Auto || have.StandIn {
		p.HostPort = have.HostPort
	}
	return p.Equal(have)
}

func (p Port) ip() netip.Addr {
	address, _ := netip.ParseAddr(cmp.Or(p.Address, Loopback))
	return address
}

// overlaps reports whether the two cannot listen at once.
func (p Port) overlaps(other Port) bool {
	return p.HostPort == other.HostPort && cmp.Or(p.Protocol, corev1.ProtocolTCP) == cmp.Or(other.Protocol, corev1.ProtocolTCP) &&
		(p.ip() == other.ip() || p.ip().IsUnspecified() || other.ip().IsUnspecified())
}
