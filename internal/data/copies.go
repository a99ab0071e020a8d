package data

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/data/driver"
	"github.com/tsbup/tsbup/internal/failure"
)

// CopiesVariable tells a tsbup that a command starts which copies that command works on.
const CopiesVariable = "TSBUP_COPIES"

// place is where a copy of a service is.
type place struct {
	// Name is that of a copy within the live server, and Pod that of a server of its own.
	Name string `json:"name,omitempty"`
	Pod  string `json:"pod,omitempty"`
	// Database replaces the live one, if set.
	Database string `json:"database,omitempty"`
	// Services maps Kubernetes Services to those that stand in for them.
	Services map[string]string `json:"services,omitempty"`
	// Live is for a service that is not copied, such as one that is part of the app.
	Live bool `json:"live,omitempty"`

	// Only the session that made it knows its pod, and the copy of the volumes that this runs on.
	pod    *corev1.Pod
	claims string
}

// copies are those that one command works on. The other services of the namespace are out of its reach.
type copies struct {
	all    []*service
	mu     sync.Mutex
	places map[types.UID]place
}

func newCopies(all []*service) *copies { return &copies{all: all, places: map[types.UID]place{}} }

func (c *copies) set(s *service, p place) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.places[s.instance.UID] = p
}

func (c *copies) of(s *service) (place, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p, ok := c.places[s.instance.UID]
	return p, ok
}

func (c *copies) String() string {
	text, _ := json.Marshal(c.places) // It is all text.
	return string(text)
}

// inherited returns the copies of [Options.Copies], unless those are of another namespace or cluster.
func (c *Client) inherited(all []*service) map[types.UID]place {
	var places map[types.UID]place
	_ = json.Unmarshal([]byte(c.Copies), &places) // Mostly it is empty.
	for _, s := range all {
		if _, ok := places[s.instance.UID]; ok {
			return places
		}
	}
	return nil
}

// credentials returns a binding's as they are for the copy of its service, or nil if there is none.
func (c *copies) credentials(s *service, b binding) (map[string]string, error) {
	p, ok := c.of(s)
	if !ok {
		return nil, nil
	}
	credentials := p.redirect(b.credentials, s.credentials()["database"], b.Namespace)
	switch uri := b.credentials["uri"]; {
	case p.Live:
	case maps.Equal(credentials, b.credentials):
		return nil, failure.Usagef("binding %s cannot be pointed at a copy: no key of it names the service's host or database", b.Name)
	case uri != "" && credentials["uri"] == uri:
		return nil, failure.Usagef("binding %s cannot be pointed at a copy: its uri would still lead to the live data", b.Name)
	}
	return credentials, nil
}

func (c *copies) forConnect(app bool) (*connect.Copies, error) {
	result := &connect.Copies{Credentials: map[string]map[string]string{}, Services: map[string]string{}, App: app}
	for _, s := range c.all {
		p, _ := c.of(s)
		for _, ref := range s.objects("Service") {
			if !p.Live {
				result.Services[ref.Name] = p.Services[ref.Name]
			}
		}
		for _, b := range s.bindings {
			credentials, err := c.credentials(s, b)
			if err != nil {
				return nil, err
			} else if credentials != nil {
				result.Credentials[b.Name] = credentials
			}
		}
	}
	return result, nil
}

var (
	databaseKey = regexp.MustCompile(`(?i)(database|db|schema)([-_]?name)?$`)
	hostKey     = regexp.MustCompile(`(?i)(host|host[-_]?name|address|server|endpoint)$`)
	secretKey   = regexp.MustCompile(`(?i)(password|passwd|secret|token)$`)
)

// redirect finds the live database and hosts by what stands around them, since a user or a password may be spelled alike.
func (p place) redirect(credentials map[string]string, database, namespace string) map[string]string {
	result := maps.Clone(credentials)
	for key, value := range credentials {
		if secretKey.MatchString(key) {
			continue
		}
		if p.Database != "" && database != "" {
			if value == database && databaseKey.MatchString(key) {
				value = p.Database
			}
			spellings := regexp.QuoteMeta(database) + "|" + regexp.QuoteMeta(url.PathEscape(database)) + "|" + regexp.QuoteMeta(url.QueryEscape(database))
			value = regexp.MustCompile(`((?:(?:://|@)[^/\s]*|\))/|(?i:dbname|database)=)(?:`+spellings+`)([?;&\s]|$)`).ReplaceAllString(value, "${1}"+p.Database+"${2}")
		}
		for live, other := range p.Services {
			if value == live && hostKey.MatchString(key) {
				value = other
			}
			value = regexp.MustCompile(`(^|[@/=,(])`+live+`(\.`+namespace+`\b|:\d+(?:[/?,)]|$))`).ReplaceAllString(value, "${1}"+other+"${2}")
			value = regexp.MustCompile(`(://(?:[^/@]*@)?)`+live+`(/|$)`).ReplaceAllString(value, "${1}"+other+"${2}")
		}
		result[key] = value
	}
	return result
}

// placeAt returns the place of a copy within the live server.
func (s *session) placeAt(ctx context.Context, of *service, name string, address driver.Address) (p place, err error) {
	p = place{Name: name, Database: address.Database}
	if address.Port == "" {
		return p, nil
	}
	port, err := strconv.ParseUint(address.Port, 10, 16)
	if err != nil {
		return p, fmt.Errorf("its open script printed the port %q", address.Port)
	}
	p.Services, err = s.copyServices(ctx, of, func(spec *corev1.ServiceSpec) {
		for i := range spec.Ports {
			spec.Ports[i].TargetPort = intstr.FromInt32(int32(port))
		}
	})
	return p, err
}

// copyServices makes a Service like each of the instance's, as edit has it.
func (s *session) copyServices(ctx context.Context, of *service, edit func(*corev1.ServiceSpec)) (map[string]string, error) {
	standIns := map[string]string{}
	for _, ref := range of.objects("Service") {
		var live corev1.Service
		if err := s.get(ctx, ref.Name, &live); err != nil {
			return nil, err
		}
		if len(live.Spec.Selector) == 0 || len(live.Spec.Ports) == 0 {
			continue
		}
		standIn := &corev1.Service{ObjectMeta: s.newObject(), Spec: corev1.ServiceSpec{Selector: live.Spec.Selector, Ports: live.Spec.Ports}}
		for i := range standIn.Spec.Ports {
			standIn.Spec.Ports[i].NodePort = 0
		}
		edit(&standIn.Spec)
		if err := s.kube.Create(ctx, standIn); err != nil {
			return nil, fmt.Errorf("create a Service for its copy: %w", err)
		}
		standIns[ref.Name] = standIn.Name
	}
	return standIns, nil
}

// mentions reports whether a pod's own settings lead to a service: they name one of its hosts, or its binding.
func mentions(pod *corev1.PodSpec, s *service) bool {
	for _, use := range secretUses(pod) {
		for _, b := range s.bindings {
			if *use.name == b.Secret {
				return true
			}
		}
	}
	var words []string
	for _, container := range pod.Containers {
		words = append(append(words, container.Command...), container.Args...)
		for _, variable := range container.Env {
			if strings.Contains(variable.Name, "HOST") {
				words = append(words, "@"+variable.Value)
			}
			words = append(words, variable.Value)
		}
	}
	for _, ref := range s.objects("Service") {
		if regexp.MustCompile(`(?:@|://|(?:-h|host)[= ]?)` + ref.Name + `(?:[:./ ]|$)|(?:^|[ =,])` + ref.Name + `:\d`).MatchString(strings.Join(words, " ")) {
			return true
		}
	}
	return false
}
