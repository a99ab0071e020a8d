//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

var restarts = flag.Int("restarts", 1, "how many times to stop, start and update the database's cluster")

// No command is tried twice, and nothing waits between them: each has to leave the database usable.
func TestADatabaseAnswersThisMachineThroughRestartsAndUpdates(t *testing.T) {
	c, second := harness.Own(t), harness.Second(t)
	query := func(t *testing.T, sql string) string {
		t.Helper()
		const wrongPassword = `PGPASSWORD=wrong psql -h "$POSTGRESQL_HOST" -p "$POSTGRESQL_PORT" -U "$POSTGRESQL_USERNAME" "$POSTGRESQL_DATABASE" -c 'SELECT 1'`
		answer := c.Tsbup(t, "exec", "--", "sh", "-c", `psql "$POSTGRESQL_URI" -Atqc "$0"`, sql)
		refused(t, c.Try("tsbup", "exec", "--", "sh", "-c", wrongPassword), 2, "password authentication failed")
		return answer
	}
	c.Tsbup(t, "start", "--with", "postgresql")
	expect(t, query(t, "CREATE TABLE rounds AS SELECT 0 AS n; TABLE rounds"), "0")

	for round := 1; round <= *restarts && !t.Failed(); round++ {
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) {
			var starting sync.WaitGroup
			defer starting.Wait()
			starting.Go(func() {
				if err := second.Try("sh", "-c", "tsbup delete --yes && tsbup start").Err(); err != nil {
					t.Error(err)
				}
			})

			c.Tsbup(t, "stop")
			c.Tsbup(t, "start")
			node := c.Name + "-control-plane"
			mentions(t, c.Run(t, "docker", "exec", node, "systemctl", "show", "--property=After", "kubelet"), "containerd.service")
			mentions(t, c.Run(t, "docker", "exec", node, "ip", "route", "show", "type", "unreachable"), "10.244.0.0/24")
			log := c.Run(t, "docker", "exec", node, "sh", "-c", "journalctl _SYSTEMD_INVOCATION_ID=$(systemctl show --property=InvocationID --value kubelet)")
			mentions(t, log, "Kubelet version")
			if strings.Contains(log, "services have not yet been read") {
				t.Error("the kubelet got its pods before the Services, and backed off")
			}
			// A query would give the old pod time to come up, which the update must not depend on.
			if round%2 == 0 {
				expect(t, query(t, "TABLE rounds"), strconv.Itoa(round-1))
			}
			limit := fmt.Sprintf("%dMi", 300+round)
			c.Tsbup(t, "update", "postgresql", "-p", "MEMORY_LIMIT="+limit)
			expect(t, query(t, "UPDATE rounds SET n = n + 1 RETURNING n"), strconv.Itoa(round))
			expect(t, c.Kubectl(t, "get", "pod", "postgresql-0", "-o", "jsonpath={.spec.containers[0].resources.limits.memory}"), limit)
		})
	}
}
