package config

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAPortIsANumberAutoOrAMappingAndCanBeOverridden(t *testing.T) {
	for _, test := range []struct {
		port, local string
		want        []PortRequest
	}{
		{"5432", "", []PortRequest{{HostPort: 5432}}},
		{"auto", "", []PortRequest{{}}},
		{`"0.0.0.0:5432"`, "", []PortRequest{{Address: "0.0.0.0", HostPort: 5432}}},
		{`{web: auto, 53/udp: "[::1]:5353"}`, "", []PortRequest{{Key: "web"}, {Key: "53/udp", Address: "::1", HostPort: 5353}}},
		{"5432", "5433", []PortRequest{{HostPort: 5433}}},
		{"5432", "null", nil},
		{"{a: 1, b: 2}", "auto", []PortRequest{{}}},
		{"{a: 1}", "{b: none}", []PortRequest{{Key: "a", HostPort: 1}, {Key: "b", None: true}}},
	} {
		local := ""
		if test.local != "" {
			local = "services: {db: {port: " + test.local + "}}"
		}
		env, err := resolveWithLocal(t, "services: {db: {port: "+test.port+"}}", local)
		if err != nil {
			t.Fatal(err)
		}
		got, err := env.Services["db"].Port.Parse()
		if diff := cmp.Diff(test.want, got); diff != "" || err != nil {
			t.Errorf("%s under %q: %s %v", test.port, test.local, diff, err)
		}
	}
}

func TestABadPortIsRefusedWithItsLine(t *testing.T) {
	for _, port := range []string{"0", "65536", "-1", "http", "true", `"5432:5432"`, `"localhost:80"`, "{web: }", "[[1]]"} {
		if _, err := resolveWithLocal(t, "services:\n  db:\n    port: "+port, ""); err == nil || !strings.Contains(err.Error(), FileName+":3") {
			t.Errorf("%s: got %v", port, err)
		}
	}
}
