package compose

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/template/compose/podinit"
	"github.com/tsbup/tsbup/internal/template/translate"
)

// maxName leaves room for the suffixes that controllers add to the name of a workload.
const maxName = 52

// nameInstances names each instance as near to its service as Kubernetes allows.
func (p *Project) nameInstances() {
	p.instances = map[string]string{}
	for _, service := range p.model.ServiceNames() {
		name := translate.Label(strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(service)), maxName)
		_, isAnother := p.model.Services[name]
		if name != service && (isAnother || slices.Contains(p.Names(), name)) {
			name = translate.Label(service, maxName)
		}
		p.instances[service] = name
	}
}

// alias is a name by which other services reach one.
type alias struct {
	name string
	// key gave the name. It is empty for the service's own.
	key string
}

// resolvable reports whether the cluster's DNS can answer to the name, in which it ignores case.
func (a alias) resolvable() bool { return len(validation.IsDNS1035Label(a.name)) == 0 }

// aliases returns all names of the service but that of its instance.
func (t *translator) aliases() []alias {
	var all []alias
	add := func(key string, names ...string) {
		for _, name := range names {
			name = strings.ToLower(name)
			if name != "" && name != t.Name && !slices.ContainsFunc(all, func(a alias) bool { return a.name == name }) {
				all = append(all, alias{name, key})
			}
		}
	}
	add("", t.Source)
	for _, name := range slices.Sorted(maps.Keys(t.service.Networks)) {
		if network := t.service.Networks[name]; network != nil {
			add("networks", network.Aliases...)
		}
	}
	add("container_name", t.service.ContainerName)
	if t.service.Hostname != "localhost" {
		add("hostname", t.service.Hostname)
	}
	for _, peer := range t.model.ServiceNames() {
		for _, link := range t.model.Services[peer].Links {
			if name, ok := strings.CutPrefix(link, t.Source+":"); ok {
				add("links", name)
			}
		}
	}
	return all
}

// bearer returns the one service that a name leads to.
func (t *translator) bearer(name string) *translator {
	var first *translator
	for _, service := range t.model.ServiceNames() {
		peer := t.peers[service]
		if peer.Name == name {
			return peer
		}
		if first == nil && slices.ContainsFunc(peer.aliases(), func(a alias) bool { return a.name == name }) {
			first = peer
		}
	}
	return first
}

// services returns a Service for each name. They are headless, so a name leads to the
// pod itself, on any port, and they do so before it is ready, as the engine's DNS does.
func (t *translator) services() []client.Object {
	headless := func(name string) *corev1.Service {
		if name == "kubernetes" && t.Namespace == metav1.NamespaceDefault {
			t.refuse(nil, "the name kubernetes is the cluster's own in this namespace", "rename it, or use another namespace")
		}
		service := t.newService(name)
		service.Spec.ClusterIP = corev1.ClusterIPNone
		return service
	}
	own := headless(t.Name)
	own.Annotations = map[string]string{exposePrefix + "host": "{.metadata.name}.{.metadata.namespace}.svc"}
	objects := []client.Object{own}

	for _, a := range t.aliases() {
		var key []string
		if a.key != "" {
			key = at(a.key)
		}
		switch bearer := t.bearer(a.name); {
		case bearer != t:
			t.warn(key, fmt.Sprintf("the name %s leads only to service %s", a.name, bearer.Source), "")
		case a.resolvable():
			objects = append(objects, headless(a.name))
		case len(t.ports()) > 0:
			t.warn(key, fmt.Sprintf("DNS refuses the name %s, so it works only from the other services and on the ports that are declared or exposed", a.name),
				fmt.Sprintf("%s works on any port", t.Name))
		case t.lifetime() == serving || a.key != "":
			t.warn(key, fmt.Sprintf("DNS refuses the name %s, and it works only for ports that are declared or exposed", a.name),
				fmt.Sprintf("add them to expose, or use %s", t.Name))
		default:
			t.warn(key, fmt.Sprintf("DNS refuses the name %s, so the service is called %s", a.name, t.Name), "")
		}
	}
	return objects
}

func (t *translator) newService(name string) *corev1.Service {
	service := &corev1.Service{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Service"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       corev1.ServiceSpec{Selector: t.selector(), PublishNotReadyAddresses: true},
	}
	for _, p := range t.ports() {
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{
			Name: p.protocol + "-" + strconv.Itoa(int(p.number)), Port: int32(p.number), Protocol: protocol(p.protocol),
		})
	}
	return service
}

// hosts returns the lines to add to the hosts file: extra_hosts, and the names that DNS refuses.
// Such a line needs an address that lasts, so its service gets a Service that has one.
func (t *translator) hosts() []podinit.Host {
	var hosts []podinit.Host
	for _, name := range slices.Sorted(maps.Keys(t.service.ExtraHosts)) {
		for _, address := range t.service.ExtraHosts[name] {
			if address == "host-gateway" {
				address = t.HostAddress
			}
			if address == "" {
				t.warn(at("extra_hosts"), "host-gateway is known only on a cluster that tsbup made", "")
			} else {
				hosts = append(hosts, podinit.Host{Name: name, Address: address})
			}
		}
	}
	for _, service := range t.model.ServiceNames() {
		peer := t.peers[service]
		refused := slices.DeleteFunc(peer.aliases(), func(a alias) bool { return a.resolvable() || t.bearer(a.name) != peer })
		if len(refused) == 0 || len(peer.ports()) == 0 {
			continue
		}
		address := peer.newService(peer.Name + "-address")
		t.attach(address)
		for _, a := range refused {
			hosts = append(hosts, podinit.Host{Name: a.name, Address: address.Name})
		}
	}
	return hosts
}

// WantsHostAddress reports whether [Options.HostAddress] is of use.
func (p *Project) WantsHostAddress() bool {
	for _, service := range p.model.Services {
		for _, addresses := range service.ExtraHosts {
			if slices.Contains(addresses, "host-gateway") {
				return true
			}
		}
	}
	return false
}

// network sets the pod's host name and resolver.
func (t *translator) network(pod *corev1.PodSpec) {
	switch mode := t.service.NetworkMode; {
	case mode == "host":
		t.refuse(at("network_mode"), "a pod cannot have this machine's network", "remove it, and publish its ports")
	case strings.HasPrefix(mode, types.ServicePrefix), strings.HasPrefix(mode, types.ContainerPrefix):
		t.refuse(at("network_mode"), "a pod cannot have another's network", "remove it, and reach the other by its name")
	case mode == "none":
		t.warn(at("network_mode"), "left out: every pod has a network", "")
	}
	for _, name := range slices.Sorted(maps.Keys(t.service.Networks)) {
		if network := t.model.Networks[name]; network.External {
			t.warn(at("networks", name), "a pod cannot join the engine's network "+network.Name+", so it reaches only the other services by name", "")
		} else if network.Internal || t.keptApart() {
			t.warn(at("networks"), "networks keep nothing apart: every service reaches every other, and the outside", "")
		}
	}

	if name := t.service.Hostname; name != "" {
		pod.Hostname = name
		if len(validation.IsDNS1123Label(name)) > 0 {
			first, _, _ := strings.Cut(strings.ToLower(name), ".")
			pod.Hostname = objectName(first)
			t.warn(at("hostname"), "a pod's host name is one lower-case word of DNS, so it is "+pod.Hostname, "")
		}
	}
	for _, server := range t.service.DNS {
		if _, err := netip.ParseAddr(server); err != nil {
			t.refuse(at("dns", server), server+" is not an IP address", "")
		}
	}
	if len(t.service.DNS) > 0 {
		t.warn(at("dns"), "these servers are asked only if the cluster's does not answer", "")
	}
	if len(t.service.DNS)+len(t.service.DNSSearch)+len(t.service.DNSOpts) > 0 {
		// A resolver takes three servers, and the first is the cluster's.
		pod.DNSConfig = &corev1.PodDNSConfig{Nameservers: t.service.DNS[:min(len(t.service.DNS), 2)]}
		for _, domain := range t.service.DNSSearch {
			pod.DNSConfig.Searches = append(pod.DNSConfig.Searches, strings.ToLower(domain))
		}
		for _, option := range t.service.DNSOpts {
			name, value, _ := strings.Cut(option, ":")
			pod.DNSConfig.Options = append(pod.DNSConfig.Options, corev1.PodDNSConfigOption{Name: name, Value: orNil(value)})
		}
	}
}

// keptApart reports whether the service shares no network with a later one, so that a pair is told of once.
func (t *translator) keptApart() bool {
	for name, peer := range t.model.Services {
		shared := func(network string) bool { _, ok := peer.Networks[network]; return ok }
		if name > t.Source && len(peer.Networks) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(t.service.Networks)), shared) {
			return true
		}
	}
	return false
}

func orNil[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func protocol(name string) corev1.Protocol {
	return corev1.Protocol(strings.ToUpper(cmp.Or(name, "tcp")))
}
