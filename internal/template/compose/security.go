package compose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/tsbup/tsbup/internal/template/compose/podinit"
)

// safeSysctls are those that a kubelet lets any pod set.
var safeSysctls = []string{
	"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.ip_local_reserved_ports", "net.ipv4.ip_unprivileged_port_start",
	"net.ipv4.ping_group_range", "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes",
	"net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_syncookies",
}

const unprivilegedPortStart = "net.ipv4.ip_unprivileged_port_start"

func (t *translator) security(pod *corev1.PodSpec) {
	s := t.service
	own, shared := &corev1.SecurityContext{Privileged: orNil(s.Privileged), ReadOnlyRootFilesystem: orNil(s.ReadOnly)}, &corev1.PodSecurityContext{}
	pod.Containers[0].SecurityContext, pod.SecurityContext = own, shared

	if s.User != "" {
		var err error
		own.RunAsUser, own.RunAsGroup, err = t.image.account(s.User)
		t.reportAccount("user", err)
	}
	for _, group := range s.GroupAdd {
		_, id, err := t.image.account(":" + group)
		if t.reportAccount("group_add", err); id != nil {
			shared.SupplementalGroups = append(shared.SupplementalGroups, *id)
		}
	}
	if len(s.CapAdd)+len(s.CapDrop) > 0 {
		own.Capabilities = &corev1.Capabilities{Add: capabilities(s.CapAdd), Drop: capabilities(s.CapDrop)}
	}
	for _, option := range s.SecurityOpt {
		switch strings.Replace(option, "=", ":", 1) {
		case "no-new-privileges", "no-new-privileges:true":
			// Kubernetes refuses it beside rights that make it pointless.
			if !s.Privileged && !slices.Contains(capabilities(s.CapAdd), "SYS_ADMIN") {
				own.AllowPrivilegeEscalation = new(false)
			}
		case "seccomp:unconfined":
			own.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeUnconfined}
		default:
			t.warn(at("security_opt", option), option+" is left out", "")
		}
	}

	// The engine lets any user listen on port 80.
	sysctls := map[string]string{unprivilegedPortStart: "0"}
	maps.Copy(sysctls, s.Sysctls)
	for _, name := range slices.Sorted(maps.Keys(sysctls)) {
		if slices.Contains(safeSysctls, name) {
			shared.Sysctls = append(shared.Sysctls, corev1.Sysctl{Name: name, Value: sysctls[name]})
		} else {
			t.warn(at("sysctls", name), name+" is left out: a node refuses a pod that sets it", "")
		}
	}
}

func (t *translator) reportAccount(key string, err error) {
	switch {
	case err == nil:
	case t.known:
		t.refuse(at(key), fmt.Sprintf("image %s %v", t.Image, err), "")
	default:
		t.warn(at(key), "a name is looked up in the image when the service starts, and is left out until then", "")
	}
}

// owner returns whom the service runs as, or nil if that is root.
func (t *translator) owner() *podinit.Owner {
	uid, gid, err := t.image.account(cmp.Or(t.service.User, t.image.User))
	if err != nil || *uid == 0 {
		return nil
	}
	return &podinit.Owner{UID: int(*uid), GID: int(ptr.Deref(gid, *uid))}
}

func capabilities(names []string) []corev1.Capability {
	var all []corev1.Capability
	for _, name := range names {
		all = append(all, corev1.Capability(strings.TrimPrefix(strings.ToUpper(name), "CAP_")))
	}
	return all
}
