// Package project has the commands with which a project uses its services from this machine.
package project

import (
	"github.com/tsbup/tsbup/internal/cli/session"
	"github.com/tsbup/tsbup/internal/connect"
)

func connectOptions(s *session.Session, target session.Target) connect.Options {
	return connect.Options{
		Config:    target.Config,
		Namespace: target.Namespace,
		Project:   s.Project(),
		Warn:      s.Warn,
	}
}
