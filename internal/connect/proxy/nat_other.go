//go:build !linux

package proxy

import (
	"errors"
	"net/netip"
)

// nat needs Linux, which is all that the proxy container runs.
type nat struct{}

func newNAT() (*nat, error) { return nil, errors.ErrUnsupported }

func (*nat) lead(netip.Addr, []uint16) error { return errors.ErrUnsupported }
