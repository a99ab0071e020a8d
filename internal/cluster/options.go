package cluster

import (
	"time"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/steps"
)

// Options pick a cluster and say how to act on it. bootstrap.Options documents each field.
type Options struct {
	// Settings are the caller's own. They win over those of File.
	config.Settings
	File string

	Kubeconfig, Context string

	Skip                                        []string
	Force, Prune, PruneAll, KeepContext, Retain bool
	Timeout                                     time.Duration
	OnEvent                                     func(steps.Event)
}
