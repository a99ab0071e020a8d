package connect

import (
	"os"
	"testing"

	"github.com/tsbup/tsbup/internal/connect/forward"
)

func testStablePorts(t *testing.T, context string) *stablePorts {
	t.Helper()
	stable, err := loadStablePorts(context, "shop")
	if err != nil {
		t.Fatal(err)
	}
	return stable
}

func TestAPortStaysTheSameFromRunToRun(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	db := forward.Target{Namespace: "shop", Service: "db", Port: 5432}

	stable := testStablePorts(t, "kind-a")
	usual := stable.port(db)
	if again := testStablePorts(t, "kind-a").port(db); again != usual {
		t.Errorf("with nothing saved: %d, then %d", usual, again)
	}
	if other := testStablePorts(t, "kind-b").port(db); other == usual {
		t.Errorf("two clusters share port %d", usual)
	}

	moved := stable.move(db)
	if err := stable.save(); err != nil {
		t.Fatal(err)
	}
	if again := testStablePorts(t, "kind-a").port(db); again != moved || moved == usual {
		t.Errorf("moved from %d to %d, and then found on %d", usual, moved, again)
	}

	if err := os.WriteFile(stable.path, []byte("{rubbish"), 0o600); err != nil {
		t.Fatal(err)
	}
	if again := testStablePorts(t, "kind-a").port(db); again != usual {
		t.Errorf("with a damaged file: %d, want %d", again, usual)
	}
}

func TestNoTwoTargetsShareAPort(t *testing.T) {
	stable := &stablePorts{ports: map[string]int{}}
	seen := map[int]bool{}
	for i := range int32(500) {
		port := stable.port(forward.Target{Service: "db", Port: i})
		if seen[port] || port < firstStablePort || port >= firstStablePort+stablePortCount {
			t.Fatalf("target %d got port %d", i, port)
		}
		seen[port] = true
	}
}
