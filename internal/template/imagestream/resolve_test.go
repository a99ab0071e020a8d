package imagestream

import (
	"fmt"
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	own := Set{
		"app":        {"latest": {Alias: "app:1"}, "1": {Image: "example.com/app:1"}, "a": {Alias: "app:b"}, "b": {Alias: "app:a"}},
		"follower":   {anyTag: {Image: "example.com/follower"}},
		"postgresql": {"10": {Alias: "postgresql:10"}},
		"exported":   {"db": {Image: "172.30.1.1:5000/openshift/mysql:5.7"}},
		"pinned":     {"db": {Image: "registry.redhat.io/rhel9/postgresql-16@sha256:0123"}},
	}
	added := Set{
		"app":   {"1": {Image: "example.com/shadowed:1"}},
		"redis": {"7": {Image: "example.com/redis:7"}, "latest": {Image: "registry.redhat.io/rhel8/redis-6:latest"}},
		"paid":  {"1": {Image: "registry.redhat.io/paid/paid:1"}, "db": {Image: "registry.redhat.io/rhel9/mariadb-1011:latest"}},
	}
	for ref, want := range map[string]string{
		"app":               "{example.com/app:1 false}",
		"follower:v2":       "{example.com/follower:v2 false}",
		"redis:7":           "{example.com/redis:7 false}",
		"redis:latest":      "{quay.io/sclorg/redis-6-c9s:latest true}",
		"postgresql:10":     "{docker.io/centos/postgresql-10-centos7:latest false}",
		"postgresql:15-el9": "{quay.io/sclorg/postgresql-15-c9s:latest false}",
		"postgresql:15-el8": "{quay.io/sclorg/postgresql-15-c9s:latest true}",
		"paid:db":           "{quay.io/sclorg/mariadb-1011-c9s:latest true}",
		"exported:db":       "{docker.io/centos/mysql-57-centos7:latest false}",
		"pinned:db":         "{quay.io/sclorg/postgresql-16-c9s:latest true}",
		"paid:1":            "needs a login",
		"app:a":             "lead to no image",
		"app:2":             "has no tag 2, only 1, a, b, latest",
		"other:1":           "is not known",
	} {
		if got := fmt.Sprint(Resolve(ref, own, added)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", ref, got, want)
		}
	}
}

func TestAPublicImageWinsInWhicheverOrderStreamsAreAdded(t *testing.T) {
	public, private := Set{"s": {"1": {Image: "quay.io/s:1"}}}, Set{"s": {"1": {Image: "registry.redhat.io/s:1"}}}
	for _, order := range [][]Set{{public, private}, {private, public}} {
		merged := Set{}
		merged.Merge(order[0])
		merged.Merge(order[1])
		if got := merged["s"]["1"].Image; got != "quay.io/s:1" {
			t.Errorf("got %s", got)
		}
	}
}

func TestEveryBuiltInTagIsPublic(t *testing.T) {
	for name, stream := range builtin() {
		for _, tag := range append(stream.Tags(), "latest") {
			if image, err := Resolve(name + ":" + tag); err != nil || image.Substitute || NeedsLogin(image.Name) {
				t.Errorf("%s:%s: %v, %v", name, tag, image, err)
			}
		}
	}
}
