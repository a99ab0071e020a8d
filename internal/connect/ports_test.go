package connect

import (
	"os"
	"testing"

	"github.com/tsbup/tsbup/internal/connect/forward"
)

func testBook(t *testing.T, context string) *portBook {
	t.Helper()
	book, err := openPortBook(context, "shop")
	if err != nil {
		t.Fatal(err)
	}
	return book
}

func TestAPortStaysTheSameFromRunToRun(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	db := forward.Target{Namespace: "shop", Service: "db", Port: 5432}

	book := testBook(t, "kind-a")
	usual := book.port(db)
	if again := testBook(t, "kind-a").port(db); again != usual {
		t.Errorf("with nothing saved: %d, then %d", usual, again)
	}
	if other := testBook(t, "kind-b").port(db); other == usual {
		t.Errorf("two clusters share port %d", usual)
	}

	moved := book.move(db)
	if err := book.save(); err != nil {
		t.Fatal(err)
	}
	if again := testBook(t, "kind-a").port(db); again != moved || moved == usual {
		t.Errorf("moved from %d to %d, and then found on %d", usual, moved, again)
	}

	if err := os.WriteFile(book.path, []byte("{rubbish"), 0o600); err != nil {
		t.Fatal(err)
	}
	if again := testBook(t, "kind-a").port(db); again != usual {
		t.Errorf("with a damaged file: %d, want %d", again, usual)
	}
}

func TestNoTwoTargetsShareAPort(t *testing.T) {
	book := &portBook{ports: map[string]int{}}
	seen := map[int]bool{}
	for i := range int32(500) {
		port := book.port(forward.Target{Service: "db", Port: i})
		if seen[port] || port < firstStablePort || port >= firstStablePort+stablePorts {
			t.Fatalf("target %d got port %d", i, port)
		}
		seen[port] = true
	}
}
