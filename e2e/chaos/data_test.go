//go:build e2e

package chaos

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tsbup/tsbup/e2e/harness"
)

func TestAKilledRestoreOrResetLeavesTheOldDataOrTheNew(t *testing.T) {
	random := seeded(t)
	c := harness.Own(t)
	for name, content := range map[string]string{
		"tsbup.yaml": "services: {pg: {class: postgresql, seed: seed.sql}, maria: {class: mariadb, seed: seed.sql}, cache: {class: redis, seed: seed.redis}}",
		"seed.sql":   "CREATE TABLE a (v text); INSERT INTO a VALUES ('baseline'); CREATE TABLE b AS SELECT * FROM a; CREATE VIEW c AS SELECT * FROM b;",
		"seed.redis": "MSET a baseline b baseline",
	} {
		if err := os.WriteFile(filepath.Join(c.Dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write := func(value string) {
		c.Run(t, "sh", "-ec", `sql="UPDATE a SET v = '$0'; UPDATE b SET v = '$0'"
			tsbup shell pg -- -c "$sql"; tsbup shell maria -- -e "$sql"; tsbup shell cache -- mset a "$0" b "$0"`, value)
	}
	read := func() string {
		return c.Run(t, "sh", "-ec", `sql="SELECT v FROM a UNION ALL SELECT v FROM c"
			tsbup shell pg -- -Atc "$sql"; tsbup shell maria -- -Ne "$sql"; tsbup shell cache -- mget a b`)
	}
	everywhere := func(value string) string { return strings.TrimSpace(strings.Repeat(value+"\n", 6)) }
	c.Tsbup(t, "start")
	c.Tsbup(t, "reset")
	write("saved")
	c.Tsbup(t, "snapshot", "save", "mine")
	began := time.Now()
	c.Tsbup(t, "snapshot", "restore", "mine")
	whole := time.Since(began)

	for round := range 2 * *cliFaults {
		args, want := []string{"reset"}, "baseline"
		if round%2 == 1 {
			args, want = []string{"snapshot", "restore", "mine"}, "saved"
		}
		write("old")
		// Most of the time goes into making the copies, so a kill by the clock seldom finds the swap.
		when := "as its swap began"
		if round%4 < 2 {
			c.KillWhenRecorded(t, "pg", "pending", args...)
		} else {
			cmd := c.Command("tsbup", args...)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			delay := time.Duration(random.Float64() * float64(whole))
			time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
			_ = cmd.Wait()
			when = fmt.Sprintf("after %s of %s", delay, whole)
		}
		got := read()
		t.Logf("%s, killed %s, left %s", args, when, strings.Fields(got))
		if got != everywhere("old") && got != everywhere(want) {
			t.Fatal("that is a mix")
		}
	}

	c.Tsbup(t, "snapshot", "delete", "mine")
	if got := c.Tsbup(t, "shell", "pg", "--", "-Atc", "SELECT count(*) FROM pg_database WHERE datname LIKE 'tsbup%'"); got != "1" {
		t.Errorf("%s copies are left, want only the baseline", got)
	}
	if got := c.Kubectl(t, "get", "leases", "-o", "name"); got != "" {
		t.Errorf("leases are left: %s", got)
	}
}
