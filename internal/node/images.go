// Package node makes and looks after the containers that are a kind cluster's nodes.
package node

import (
	"context"
	"errors"
)

// ErrNoCluster means that the engine has no cluster of that name that tsbup made.
var ErrNoCluster = errors.New("no such cluster")

// EnsureImages makes sure that every node of the named cluster has the images
// as the engine has them, pulling into the engine those that neither has. It
// returns the ones that replaced another image of the same name.
func EnsureImages(_ context.Context, _ string, _ ...string) (replaced []string, err error) {
	return nil, errors.ErrUnsupported
}
