package podinit

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// lookupTimeout outlasts the time for which the cluster's DNS remembers that a name was missing.
const lookupTimeout = time.Minute

// Host is a line of the hosts file. Unlike a pod's hostAliases, its name need not be one that DNS allows.
type Host struct {
	Name string `json:"name"`
	// Address is an IP address, or a name to look up.
	Address string `json:"address"`
}

func writeHosts(ctx context.Context, original, store string, hosts []Host) error {
	text, err := os.ReadFile(original)
	if err != nil {
		return err
	}
	for _, host := range hosts {
		var addresses []string
		var cause error
		err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, lookupTimeout, true, func(ctx context.Context) (bool, error) {
			addresses, cause = net.DefaultResolver.LookupHost(ctx, host.Address)
			return cause == nil, nil
		})
		if err != nil {
			return cause
		}
		text = fmt.Appendf(text, "\n%s\t%s\n", addresses[0], host.Name)
	}
	if err := os.MkdirAll(store, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(store, Content), text, 0o644)
}
