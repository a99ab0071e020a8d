package compose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/types"
)

// Image is what a container engine knows of an image.
type Image struct {
	ID              string
	User            string
	Entrypoint, Cmd []string
	// Env has each variable as NAME=VALUE.
	Env []string
	// Ports are the exposed ones, each as 80/tcp, and Volumes the paths that it declares. Both are sorted.
	Ports, Volumes []string
	Healthcheck    Healthcheck
	// Passwd and Group are the text of its /etc/passwd and /etc/group. See [Need.Accounts].
	Passwd, Group string
}

// Healthcheck is a check in the engine's terms. A zero field has the engine's default.
type Healthcheck struct {
	Test                           []string
	Interval, Timeout, StartPeriod time.Duration
	Retries                        int
}

// Need is an image that a service runs, or is built from.
type Need struct {
	Service, Image string
	// Named is false for a built image whose name is made from the service's.
	Named bool
	// Build is nil for an image that is pulled. Secrets are those that it may refer to.
	Build   *types.BuildConfig
	Secrets types.Secrets
	// Base is true if no service runs it, and it is only for another's build.
	Base bool
	// Always is true if it is to be pulled even when the engine has it.
	Always bool
	// Accounts is true if the service names its user. An image that names its own needs them too.
	Accounts bool
}

// Needs lists the images of the services, each after those that it may be built from: its dependencies', and those that it names as contexts.
func (p *Project) Needs() []Need {
	var needs []Need
	all, seen := p.model.AllServices(), map[string]bool{}
	var add func(s types.ServiceConfig)
	add = func(s types.ServiceConfig) {
		if seen[s.Name] {
			return
		}
		seen[s.Name] = true
		need := Need{Service: s.Name, Image: p.imageOf(s), Named: s.Image != "", Always: s.PullPolicy == types.PullPolicyAlways}
		need.Accounts, need.Base = NamesAccount(s.User) || len(s.GroupAdd) > 0, p.instances[s.Name] == ""
		if s.Build != nil {
			need.Build, need.Secrets = new(*s.Build), p.model.Secrets
			contexts := maps.Clone(s.Build.AdditionalContexts)
			for _, name := range slices.Sorted(maps.Keys(contexts)) {
				// Only Compose knows this kind of context. Its service need not be one that runs.
				if service, ok := strings.CutPrefix(contexts[name], types.ServicePrefix); ok && all[service].Name != "" {
					add(all[service])
					contexts[name] = "docker-image://" + p.imageOf(all[service])
				}
			}
			need.Build.AdditionalContexts = contexts
		}
		needs = append(needs, need)
	}
	for _, t := range p.translators(Options{}) {
		add(t.service)
	}
	return needs
}

func (p *Project) imageOf(s types.ServiceConfig) string {
	return cmp.Or(s.Image, strings.ToLower(p.model.Name+"-"+s.Name))
}

// NamesAccount reports whether a USER[:GROUP] has a name in it, and not only numbers.
func NamesAccount(user string) bool { return strings.Trim(user, "0123456789:") != "" }

func (i Image) variable(name string) string {
	for _, pair := range i.Env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// account returns the IDs of a USER[:GROUP]. The group is nil where it is the user's own, which the runtime looks up.
func (i Image) account(spec string) (uid, gid *int64, err error) {
	user, group, _ := strings.Cut(spec, ":")
	if uid, err = lookUpID(cmp.Or(user, "0"), i.Passwd); err != nil {
		return nil, nil, fmt.Errorf("has no user %q", user)
	}
	if group == "" {
		return uid, nil, nil
	}
	if gid, err = lookUpID(group, i.Group); err != nil {
		return nil, nil, fmt.Errorf("has no group %q", group)
	}
	return uid, gid, nil
}

// lookUpID takes a number as it is, and finds a name in the text of /etc/passwd or /etc/group.
func lookUpID(name, accounts string) (*int64, error) {
	if name == "root" {
		name = "0"
	}
	for line := range strings.Lines(accounts) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) > 2 && fields[0] == name {
			name = fields[2]
			break
		}
	}
	id, err := strconv.ParseInt(name, 10, 32)
	return &id, err
}
