package ports

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"os"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/failure"
)

// Picked ports lie below both Kubernetes' node ports and every system's ephemeral ones.
const (
	firstAutoPort = 20000
	autoPortCount = 10000
	maxAutoTries  = 100
)

// probeTimeout is for an address of this machine, which answers or refuses at once.
const probeTimeout = 200 * time.Millisecond

// allocator hands out ports of this machine.
type allocator struct {
	// seed makes the picks of two clusters differ.
	seed string
	// held are those that the cluster's own proxy has now, and can give up.
	held    []Port
	claimed []Port
	// probe tells why a port cannot be listened on.
	probe func(Port) error
}

func (a *allocator) claim(port Port) error {
	if i := slices.IndexFunc(a.claimed, port.overlaps); i >= 0 {
		return fmt.Errorf("port %s already leads to %s", port, a.claimed[i].Destination())
	}
	if !slices.ContainsFunc(a.held, port.overlaps) {
		if err := a.probe(port); err != nil {
			return err
		}
	}
	a.claimed = append(a.claimed, port)
	return nil
}

// pick claims a free port. Its search starts at one that follows from the names, so a cluster that is made anew gets the same.
func (a *allocator) pick(port *Port) (err error) {
	start := int(crc32.ChecksumIEEE([]byte(a.seed+"/"+port.name)) % autoPortCount)
	for i := range maxAutoTries {
		port.HostPort = firstAutoPort + (start+i)%autoPortCount
		if err = a.claim(*port); err == nil {
			break
		}
	}
	return err
}

// assign settles the numbers of the ports that others have and of those that are wanted.
// Only a wanted one is an error: another that has been taken meanwhile is marked as closed.
func (a *allocator) assign(others, wanted []Port) ([]Port, error) {
	all := slices.Concat(others, wanted)
	var unpicked []*Port
	var errs []error
	settle := func(port *Port, isWanted bool) {
		port.Message = ""
		if port.HostPort == 0 {
			unpicked = append(unpicked, port)
			return
		}
		switch err := a.claim(*port); {
		case err == nil:
		case port.Auto:
			unpicked = append(unpicked, port)
		case isWanted:
			errs = append(errs, refusal(*port, err))
		default:
			port.Message = err.Error()
		}
	}
	// A number that is insisted on goes before one that is only preferred.
	for _, preferred := range []bool{false, true} {
		for i := range all {
			if isWanted := i >= len(others); (isWanted && all[i].Auto) == preferred {
				settle(&all[i], isWanted)
			}
		}
	}
	for _, port := range unpicked {
		errs = append(errs, refusal(*port, a.pick(port)))
	}
	slices.SortStableFunc(all, byHostPort)
	return all, errors.Join(errs...)
}

func refusal(port Port, err error) error {
	if err == nil {
		return nil
	}
	return failure.Hint(fmt.Errorf("open %s: %w", port.Destination(), err),
		"free the port, or give another or auto; tsbup.local.yaml can set one for this checkout alone")
}

// probe tells why the engine could not listen on port.
func probe(port Port) error {
	var listener io.Closer
	var err error
	if port.Protocol == corev1.ProtocolUDP {
		listener, err = net.ListenPacket("udp", port.ListenAddress())
	} else if port.Answers(context.Background()) {
		// On macOS and Windows a listener on one address can be put in front of a server on all.
		return fmt.Errorf("port %s is taken by another program or cluster", port)
	} else {
		listener, err = net.Listen("tcp", port.ListenAddress())
	}
	switch {
	case err == nil:
		return listener.Close()
	case errors.Is(err, os.ErrPermission): // The engine may open a low port that we may not.
		return nil
	}
	return fmt.Errorf("port %s cannot be had: %w", port, errors.Unwrap(err))
}

// Answers reports whether something takes TCP connections at the port.
func (p Port) Answers(ctx context.Context) bool {
	conn, err := (&net.Dialer{Timeout: probeTimeout}).DialContext(ctx, "tcp", p.DialAddress())
	if err == nil {
		conn.Close()
	}
	return err == nil
}
