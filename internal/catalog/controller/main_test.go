//go:build integration

package controller_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/internal/catalog/controller"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

var (
	env     *testenv.Env
	catalog *testenv.Catalog

	// lifetime outlasts the tests that replace the shared controller.
	lifetime   context.Context
	stopShared func()
)

// sharedOptions let tests of a silent broker end soon.
var sharedOptions = controller.Options{RequestTimeout: 5 * time.Second}

func TestMain(m *testing.M) {
	testenv.Main(m, func(ctx context.Context, e *testenv.Env) (err error) {
		env, lifetime = e, ctx
		if catalog, err = env.StartCatalog(ctx); err == nil {
			stopShared = run(sharedOptions, catalog.ControllerConfig)
		}
		return err
	})
}

// run starts a controller, and returns a function that ends it and waits for that.
func run(options controller.Options, config *rest.Config) (stop func()) {
	ctx, cancel := context.WithCancel(lifetime)
	var running sync.WaitGroup
	running.Go(func() {
		if err := options.Run(ctx, config); err != nil && ctx.Err() == nil {
			fmt.Fprintln(os.Stderr, "the controller ended:", err)
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// alone stops the shared controller for a test that is not parallel, and that
// runs its own with the function returned.
func alone(t *testing.T) (start func(controller.Options, *rest.Config) (stop func())) {
	stopShared()
	t.Cleanup(func() { stopShared = run(sharedOptions, catalog.ControllerConfig) })
	return func(options controller.Options, config *rest.Config) func() {
		stop := run(options, config)
		t.Cleanup(stop)
		return stop
	}
}
