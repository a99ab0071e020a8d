// Package cluster has the commands that make, look at and remove clusters.
package cluster

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
)

// Commands returns them all, in the order of a cluster's life.
func Commands(s *session.Session) []*cobra.Command {
	return []*cobra.Command{
		newStart(s), newStop(s), newDelete(s), newStatus(s), session.Standalone(newList(s)),
		newEnable(s), newDisable(s), newPull(s), newLoad(s), newLogs(s), newDoctor(s), newKubeconfig(s), newCA(s),
	}
}

// picked returns the options that name the session's cluster and ask nothing of it.
func picked(s *session.Session) cluster.Options {
	return cluster.Options{Settings: config.Settings{Name: s.Name()}, Kubeconfig: s.Kubeconfig, Context: s.Context}
}

// selector returns the flag with which a later command picks the same cluster, if it needs one.
func selector(s *session.Session) string {
	switch {
	case s.Context != "":
		return " --context " + s.Context
	case s.Name() != cmp.Or(os.Getenv("TSBUP_NAME"), s.Project().Name, config.DefaultName):
		return " --name " + s.Name()
	}
	return ""
}

// withNodes runs do on the session's cluster, which tsbup must have made and which must be running.
func withNodes(ctx context.Context, s *session.Session, do func(*node.Cluster) error) error {
	if s.Context != "" {
		return failure.Hint(failure.Usagef("this works only on a cluster that tsbup made"), "pick one with --name instead of --context")
	}
	nodes, err := node.Open(ctx, s.Name())
	if err != nil {
		return err
	}
	defer nodes.Engine().Close()
	if err := nodes.Settle(ctx); err != nil {
		return err
	}
	if err := nodes.RequireRunning(); err != nil {
		return err
	}
	return do(nodes)
}
