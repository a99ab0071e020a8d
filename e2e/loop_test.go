//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

var (
	loopSeed   = flag.Uint64("seed", 1, "picks the daily loop's edits and accidents; the same seed replays them")
	loopRounds = flag.Int("rounds", 4, "how many edits and accidents the daily loop makes")
)

const rerunMigration = "rerun Job migrate"

// moves are the edits and accidents. Each returns the changes that the next start has to make.
var moves = []struct {
	name string
	make func(*testing.T, *shop) []string
}{
	{"rebuild the image", func(t *testing.T, s *shop) []string {
		s.rebuild(t)
		return append(s.each("restarted"), "loaded image "+s.Image, rerunMigration)
	}},
	{"rebuild and load the image", func(t *testing.T, s *shop) []string {
		s.rebuild(t)
		s.Tsbup(t, "load", s.Image)
		return append(s.each("restarted"), rerunMigration)
	}},
	{"edit the ConfigMap", func(_ *testing.T, s *shop) []string {
		s.Colour++
		return append(s.each("restarted"), "updated ConfigMap settings")
	}},
	{"edit a Deployment", func(_ *testing.T, s *shop) []string {
		s.Period = 3 - s.Period
		return []string{"updated Deployment api"}
	}},
	{"change the cache's password", func(_ *testing.T, s *shop) []string {
		s.Password++
		return append(s.each("restarted"), "updated service cache")
	}},
	{"edit the Job and the database at once", func(_ *testing.T, s *shop) []string {
		s.Migration++
		s.Memory++
		return []string{"updated service db", rerunMigration}
	}},
	{"switch to a branch and back", func(t *testing.T, s *shop) []string {
		s.Servers = append(s.Servers, "mailer")
		expect(t, s.start(t), []string{"created Deployment mailer", "created Service mailer"})
		s.Servers = s.Servers[:2]
		s.rebuild(t)
		expect(t, s.start(t, "--prune"), slices.Concat([]string{"loaded image " + s.Image, rerunMigration}, s.each("restarted")))
		mentions(t, s.Try("tsbup", "start").Stderr, "no longer has Deployment mailer, Service mailer")
		expect(t, s.start(t, "--prune-all"), []string{"removed Deployment mailer", "removed Service mailer"})
		return nil
	}},
	{"build an image that panics", func(t *testing.T, s *shop) []string {
		s.build(t, "broken")
		mentions(t, s.startFails(t), "the build of api is broken", "the build of worker is broken", "the build of migrate is broken", "Job migrate is not ready")
		mentions(t, s.Tsbup(t, "logs", "api"), "the build of api is broken")
		mentions(t, s.Tsbup(t, "logs", "job/migrate"), "the build of migrate is broken")
		s.rebuild(t)
		return append(s.each("restarted"), "loaded image "+s.Image, rerunMigration)
	}},
	{"kill a start after its load", func(t *testing.T, s *shop) []string {
		s.rebuild(t)
		s.Colour++
		s.save(t)
		lines, stop := background(t, s.Command("sh", "-c", "exec tsbup start --progress json 2>&1"))
		for lines.Scan() {
			if strings.Contains(lines.Text(), `"step":"project/images","type":"done"`) {
				break
			}
		}
		stop(syscall.SIGKILL)
		s.start(t) // What is left to do depends on where the signal struck.
		return nil
	}},
	{"delete the database's StatefulSet", func(t *testing.T, s *shop) []string {
		s.Kubectl(t, "delete", "statefulset", "db")
		if status := s.Try("tsbup", "status"); status.Status != 1 || !strings.Contains(status.Stdout, "StatefulSet db") {
			t.Error(status)
		}
		return []string{"repaired service db"}
	}},
	{"scale the cache to nothing", func(t *testing.T, s *shop) []string {
		s.Kubectl(t, "scale", "statefulset", "cache", "--replicas=0")
		return []string{"repaired service cache"}
	}},
	{"delete a Deployment", func(t *testing.T, s *shop) []string {
		s.Kubectl(t, "delete", "deployment", "api", "--cascade=foreground")
		return []string{"created Deployment api"}
	}},
	{"delete every pod", func(t *testing.T, s *shop) []string {
		s.Kubectl(t, "delete", "pods", "--all")
		return nil
	}},
	{"delete a binding's Secret", func(t *testing.T, s *shop) []string {
		s.Kubectl(t, "delete", "secret", "db")
		return nil
	}},
	{"edit the ConfigMap by hand", func(t *testing.T, s *shop) []string {
		s.Kubectl(t, "patch", "configmap", "settings", "--patch", `{"data": {"COLOUR": "mauve"}}`)
		s.Kubectl(t, "delete", "pods", "--selector", "app=worker")
		return append(s.each("restarted"), "updated ConfigMap settings")
	}},
	{"update the database by hand", func(t *testing.T, s *shop) []string {
		s.Tsbup(t, "update", "db", "-p", "MEMORY_LIMIT=1Gi")
		return []string{"updated service db"}
	}},
	{"unbind the cache", func(t *testing.T, s *shop) []string {
		s.Tsbup(t, "unbind", "cache")
		return []string{"created binding cache"}
	}},
	{"deprovision the database", func(t *testing.T, s *shop) []string {
		s.Tsbup(t, "deprovision", "db", "--unbind", "--yes")
		s.orders = 0
		return append(s.each("restarted"), "created service db", rerunMigration)
	}},
	{"delete every Secret", func(t *testing.T, s *shop) []string {
		s.Kubectl(t, "delete", "secrets", "--all")
		// No diff can tell that the database's generated password is lost with them.
		expect(t, s.start(t), append([]string{"repaired service cache", "repaired service db"}, s.each("restarted")...))
		return nil
	}},
}

func TestTheDailyLoopEndsWhereAFirstStartWould(t *testing.T) {
	s := openShop(t)
	random := rand.New(rand.NewPCG(*loopSeed, 0))
	var deck []int // No move comes again before all have come.
	for round := range *loopRounds {
		if len(deck) == 0 {
			deck = random.Perm(len(moves))
		}
		move := moves[deck[0]]
		deck = deck[1:]
		passed := t.Run(fmt.Sprint(round+1, " ", move.name), func(t *testing.T) {
			s.ask(t, "api", "order")
			s.orders++
			want := move.make(t, s)
			slices.Sort(want)
			expect(t, s.start(t, "--diff"), want)
			expect(t, s.start(t), want)
			s.expectAnswers(t)
			expect(t, s.start(t), nil)
			s.Tsbup(t, "status")
		})
		if !passed {
			t.Fatalf("replay with: make daily-loop SEED=%d LOOP_ROUNDS=%d", *loopSeed, round+1)
		}
	}
}

func TestAWorkerThatKeepsCrashingFailsStartEvenWhileItRuns(t *testing.T) {
	s := openShop(t)
	s.Lifespan = "4s"
	s.save(t)
	s.Try("tsbup", "start") // It may be over before the first crash.
	harness.Eventually(t, func() error {
		return s.Try("sh", "-c", "tsbup status | grep 'worker .*NotReady.*exited with status 1'").Err()
	})
	mentions(t, s.startFails(t), "Deployment worker is not ready: it keeps crashing", "the queue is gone", "tsbup logs deployment/worker")

	s.Lifespan = ""
	expect(t, s.start(t), []string{"updated Deployment worker"})
	s.expectAnswers(t)
}
