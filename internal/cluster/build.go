package cluster

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/steps"
)

func (s *startState) hasBuilds() bool { return len(s.project.Builds()) > 0 }

// buildImages goes in the file's order, since one image may be the base of the next. It builds
// every time: only the engine's cache, or the user's tool, knows what an image depends on.
func (s *startState) buildImages(ctx context.Context, r steps.Reporter) (err error) {
	for _, image := range s.project.Builds() {
		progress := func(line string) { r.Progress(image.Name + ": " + line) }
		if b := image.Build; b != nil {
			_, err = s.nodes.Engine().Build(ctx, engine.Build{
				Tags: []string{image.Name}, Context: b.Context, Dockerfile: b.Dockerfile, Target: b.Target, Args: b.Args, Platform: b.Platform,
			}, progress)
		} else {
			_, err = s.nodes.Engine().BuildWith(ctx, image.Name, filepath.Dir(s.env.Path), image.Command, progress)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// warnOfBuilds is for a diff, which builds nothing.
func (s *startState) warnOfBuilds(r steps.Reporter) {
	for _, image := range s.project.Builds() {
		if s.own() && !s.isNew {
			r.Warning(fmt.Sprintf("start would build image %s first; the changes are those of its last build", image.Name))
		}
	}
}
