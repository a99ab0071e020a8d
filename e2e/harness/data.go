//go:build e2e

package harness

import (
	"bufio"
	"strings"
	"sync"
	"testing"
)

// KillWhenRecorded runs tsbup, and kills it as soon as the record of an instance's data has a key.
func (c Cluster) KillWhenRecorded(t testing.TB, instance, key string, args ...string) {
	t.Helper()
	watch := c.Command("kubectl", "get", "serviceinstance", instance, "--watch", "-o", `jsonpath={.metadata.annotations.tsbup\.dev/data}{"\n"}`)
	out, err := watch.StdoutPipe()
	if err == nil {
		err = watch.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = watch.Process.Kill(), watch.Wait() }()
	records := bufio.NewScanner(out)
	records.Scan()

	cmd := c.Command("tsbup", args...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var ended sync.WaitGroup
	defer ended.Wait()
	ended.Go(func() {
		if cmd.Wait() != nil && cmd.ProcessState.Exited() {
			_ = watch.Process.Kill() // It has failed, so the key may never come.
		}
	})
	defer func() { _ = cmd.Process.Kill() }()
	for records.Scan() {
		if strings.Contains(records.Text(), `"`+key+`"`) {
			return
		}
	}
	t.Fatalf("tsbup %s ended before the record of %s had %s", args, instance, key)
}
