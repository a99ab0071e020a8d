package project

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/connect/forward"
	"github.com/tsbup/tsbup/internal/connect/ports"
)

func TestThePlanTellsOfEachPortThatChanges(t *testing.T) {
	port := func(service string, hostPort int) ports.Port {
		return ports.Port{
			Target:   forward.Target{Namespace: "dev", Service: service, Port: 1},
			Protocol: corev1.ProtocolTCP, Address: ports.Loopback, HostPort: hostPort, Instance: service, InstanceNamespace: "dev",
		}
	}
	ask := func(w world, service string, wanted ...ports.Port) {
		w.have.ports.resolved[service] = resolvedPorts{ports: wanted}
	}
	for name, test := range map[string]struct {
		edit func(world)
		want []string
	}{
		"nothing":    {func(world) {}, nil},
		"a number":   {func(w world) { ask(w, "db", port("db", 5433)) }, []string{"updated port db: from 127.0.0.1:5432 to 127.0.0.1:5433"}},
		"to auto":    {func(w world) { ask(w, "db", port("db", 0)) }, []string{"updated port db: from 127.0.0.1:5432 to 127.0.0.1:auto"}},
		"no more":    {func(w world) { ask(w, "cache") }, []string{"removed port cache: 127.0.0.1:20001"}},
		"proxy lost": {func(w world) { w.have.ports.served = w.have.ports.served[1:] }, []string{"repaired port db: it was closed"}},
		"a new service": {
			func(w world) {
				w.want.services["mq"] = wantedService{Service: config.Service{Port: config.Ports{"5672"}}, inFile: true}
			},
			[]string{"created port mq: 127.0.0.1:5672"},
		},
		"one from provision": {func(w world) { ask(w, "db"); w.have.ports.recorded[0].Owner = "instance/dev/db" }, nil},
		"another checkout's": {func(w world) {
			ask(w, "db", port("db", 5433))
			w.service("db", func(live *liveService) { live.mark = ownMark(hotfixFile) })
			w.have.files[hotfixFile], w.have.ports.recorded[0].Owner = elsewhere, portOwner(hotfixFile, "dev")
		}, nil},
	} {
		w := startedShop(t)
		w.want.portOwner = portOwner(shopFile, "dev")
		db, cache := port("db", 5432), port("cache", 20001)
		db.Owner, cache.Owner, cache.Auto = w.want.portOwner, w.want.portOwner, true
		w.have.ports = livePorts{[]ports.Port{db, cache}, []ports.Port{db, cache}, map[string]resolvedPorts{}}
		ask(w, "db", port("db", 5432))
		ask(w, "cache", port("cache", 0))

		test.edit(w)
		var got []string
		for _, change := range makePlan(w.want, w.have).changes() {
			if change.Kind == kindPort {
				got = append(got, change.String())
			}
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
