package bootstrap

import (
	"cmp"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
)

// Fresh is "tsbup exec --fresh" for one test. It gives t a copy of its own of each service of
// a running cluster, at the baseline, and returns the variables that lead to them, such as DB_URI.
// The copies are removed when t ends, and a failure to make them fails t. It is safe under t.Parallel.
//
// Of opts, Name, Context, Kubeconfig, Namespace and File count. Those that are empty are
// found as the command finds them: in the TSBUP_ variables, and the nearest tsbup.yaml.
func Fresh(t testing.TB, opts Options) map[string]string {
	t.Helper()
	if opts.Name == "" && opts.Context == "" {
		opts.Name, opts.Context = os.Getenv("TSBUP_NAME"), os.Getenv("TSBUP_CONTEXT")
	}
	opts.Namespace, opts.File = cmp.Or(opts.Namespace, os.Getenv("TSBUP_NAMESPACE")), cmp.Or(opts.File, os.Getenv("TSBUP_FILE"))
	if opts.File == "" {
		var err error
		if opts.File, err = config.Find("."); err != nil {
			t.Fatal(err)
		}
	}
	return fresh(t, opts)
}

// Fresh is [Fresh] for a sandbox that has been started.
func (s *Sandbox) Fresh(t testing.TB) map[string]string {
	t.Helper()
	if s.Env == nil {
		t.Fatal("the sandbox has not been started")
	}
	return fresh(t, s.Options)
}

func fresh(t testing.TB, opts Options) map[string]string {
	t.Helper()
	// A forward may still report after t has ended, when logging would panic.
	var mu sync.Mutex
	var warnings []string
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		for _, warning := range warnings {
			t.Log("tsbup:", warning)
		}
	})
	variables, remove, err := cluster.Fresh(t.Context(), opts.convert(), func(warning string) {
		mu.Lock()
		defer mu.Unlock()
		warnings = append(warnings, warning)
	})
	if err != nil {
		t.Fatal(strings.Join(append([]string{"make fresh copies of the services: " + err.Error()}, failure.Hints(err)...), "\nhint: "))
	}
	t.Cleanup(remove)
	return variables
}
