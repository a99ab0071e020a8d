//go:build e2e

package bench

import (
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

// R is tsbup's first release.
var (
	releasedStart     = &series{name: "R", unit: "s"}
	releasedAgain     = &series{name: "R", unit: "s"}
	releasedWith      = &series{name: "R", unit: "s"}
	releasedProvision = &series{name: "R", unit: "s"}
	releasedThousand  = &series{name: "R", unit: "s"}
)

func measureRelease(b *testing.B, c harness.Cluster) {
	if !wanted("release") {
		return
	}
	c = c.FirstRelease()
	if wanted("start") {
		releasedStart.add(startWithFlags(b, c, nil))
		requireUsable(b, c)
		releasedAgain.add(seconds(func() { c.Tsbup(b, "start") }))
		if wanted("provision") {
			c.Tsbup(b, "load", postgresImage)
			releasedProvision.add(provisionOne(b, c))
		}
		c.Tsbup(b, "delete", "--yes")
	}
	if wanted("services") {
		releasedWith.add(startWithFlags(b, c, bothServices))
		c.Tsbup(b, "delete", "--yes")
	}
}
