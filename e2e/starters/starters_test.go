//go:build e2e

// Package starters uses the starters whose images are too large for the e2e tier. Run it by "make test-starters".
package starters

import (
	"os"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/e2e/harness"
)

// awkward has what a URI or SQL must escape, and what a shell or the kubelet might expand.
const awkward = `p@ss:/?#% "'\n$(HOME)`

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func TestEachStarterServesItsClient(t *testing.T) {
	for _, starter := range []struct {
		class string
		// secrets are its generated parameters, and refusal what the client says of a wrong one.
		secrets   []string
		refusal   string
		renewable bool
	}{
		{"mysql", []string{"PASSWORD", "ROOT_PASSWORD"}, "Access denied", true},
		{"mongodb", []string{"PASSWORD"}, "Authentication failed", false},
		{"rabbitmq", []string{"PASSWORD"}, "ACCESS_REFUSED", false},
		{"s3", []string{"SECRET_ACCESS_KEY"}, "SignatureDoesNotMatch", true},
		{"pgvector", []string{"PASSWORD"}, "password authentication failed", true},
		{"valkey", []string{"PASSWORD"}, "invalid username-password", true},
		{"nats", []string{"PASSWORD"}, "Authorization Violation", true},
		{class: "mailpit"},
	} {
		t.Run(starter.class, func(t *testing.T) {
			c := harness.Shared(t)
			client := func(verb string) harness.Result {
				return c.Try("tsbup", "exec", "--", "python", harness.Path("e2e", "starters", "testdata", "client.py"), starter.class, verb)
			}
			expectData := func(verb, when string) {
				t.Helper()
				if result := client(verb); result.Err() != nil || strings.TrimSpace(result.Stdout) != "kept" {
					t.Fatalf("%s: %s", when, result)
				}
			}
			provision, renew := []string{"provision", "it", "--class", starter.class, "--bind"}, []string{"update", "it"}
			for _, name := range starter.secrets {
				provision, renew = append(provision, "-p", name+"="+awkward), append(renew, "--unset", name)
			}

			c.Tsbup(t, provision...)
			expectData("write", "when it is new")
			if starter.refusal != "" {
				if result := client("intrude"); !strings.Contains(result.Stderr, starter.refusal) {
					t.Errorf("with a wrong password: %s", result)
				}
			}

			c.Kubectl(t, "delete", "pod", "it-0")
			c.Kubectl(t, "wait", "--for=create", "pod/it-0")
			c.Kubectl(t, "wait", "--for=condition=Ready", "pod/it-0", "--timeout=3m")
			expectData("read", "in a new pod")

			if starter.renewable {
				c.Kubectl(t, "delete", "secrets,statefulsets", "--all")
				c.Tsbup(t, renew...)
				expectData("read", "with new secrets")
			}
		})
	}
}
