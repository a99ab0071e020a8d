package bootstrap

import (
	"flag"
	"log"
	"strings"
	"testing"
)

// TestMain runs an example, which makes a real cluster, only when -run asks for one.
func TestMain(m *testing.M) {
	flag.Parse()
	if !strings.Contains(flag.Lookup("test.run").Value.String(), "Example") && flag.Lookup("test.skip").Value.String() == "" {
		if err := flag.Set("test.skip", "^Example"); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
