package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/system"
)

// troubles returns the checks that are not OK, each of which must have a fix.
func troubles(t *testing.T, findings ...Finding) string {
	t.Helper()
	var all []string
	for _, found := range findings {
		if found.Result != OK {
			all = append(all, found.Check+" "+string(found.Result))
		}
		if (found.Result == OK) != (found.Fix == "") {
			t.Errorf("%+v has the wrong fix", found)
		}
	}
	return strings.Join(all, ", ")
}

func TestAnEngineThatCannotRunANodeIsNamed(t *testing.T) {
	rootless := []string{"name=seccomp", "name=rootless"}
	for want, info := range map[string]system.Info{
		"":                                {OSType: "linux", MemTotal: 2 * gib, CgroupVersion: "2", CgroupDriver: "systemd", SecurityOptions: rootless},
		"platform failed, memory warning": {OSType: "windows", MemTotal: gib},
		"cgroups failed":                  {OSType: "linux", MemTotal: 4 * gib, CgroupVersion: "1", SecurityOptions: rootless},
	} {
		if got := troubles(t, Engine(info)...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFullDiskAndLowInotifyLimitsAreWarnedOf(t *testing.T) {
	for _, c := range []struct {
		probed string
		nodes  int
		want   string
	}{
		{"128\n65536\n50000000\n", 1, ""},
		{"128\n65536\n50000000\n", 3, "inotify warning"},
		{"512\n8192\n900000\n", 1, "disk warning, inotify warning"},
	} {
		if got := troubles(t, parseProbe(c.probed, c.nodes)...); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAProxyOnLoopbackIsExplainedWithoutItsPassword(t *testing.T) {
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY"} {
		t.Setenv(name, "")
	}
	for proxy, want := range map[string]string{
		"http://me:hunter2@localhost:3128":     "proxy warning",
		"me:hunter2@127.0.0.1:3128":            "proxy warning",
		"http://me:hunter2@[bad":               "proxy warning",
		"http://me:hunter2@proxy.invalid:3128": "",
	} {
		t.Setenv("https_proxy", proxy)
		if found := Proxy(); troubles(t, found) != want || strings.Contains(fmt.Sprint(found), "hunter2") {
			t.Errorf("%s: got %+v", proxy, found)
		}
	}
}
