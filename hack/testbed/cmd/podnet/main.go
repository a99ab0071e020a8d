// Command podnet does for the test node what kindnetd does for kindest/node: it
// writes the CNI configuration once the node has a pod range, and keeps a route
// to the range of every other node. It runs from kindnet's manifest, and is as
// slow to act.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	clientv1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

const (
	cniConfigPath = "/etc/cni/net.d/10-kindnet.conflist"
	// kindnetd looks at the nodes this often, and at no event.
	period = 10 * time.Second
)

//go:embed conflist.json
var cniConfig string

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()

	config, err := rest.InClusterConfig()
	if err != nil {
		return err
	}
	// The kubernetes Service works only once kube-proxy does.
	config.Host = "https://" + os.Getenv("CONTROL_PLANE_ENDPOINT")
	client, err := clientv1.NewForConfig(config)
	if err != nil {
		return err
	}
	if err := masquerade(os.Getenv("POD_SUBNET")); err != nil {
		return err
	}

	nodes, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(client.RESTClient(), "nodes", "", fields.Everything()),
		ObjectType:    &corev1.Node{},
		Handler:       cache.ResourceEventHandlerFuncs{},
	})
	go informer.RunWithContext(ctx)

	// kindnetd's first pass finds its cache still empty, so nothing happens for a whole period.
	for tick := time.Tick(period); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
		for _, node := range nodes.List() {
			if err := connect(node.(*corev1.Node)); err != nil {
				log.Print(err) // The next pass tries again.
			}
		}
	}
}

// masquerade gives what pods send beyond the cluster the node's address.
func masquerade(pods string) error {
	rule := []string{"POSTROUTING", "-t", "nat", "-s", pods, "!", "-d", pods, "-j", "MASQUERADE"}
	if command("iptables", append([]string{"-C"}, rule...)...) == nil {
		return nil
	}
	return command("iptables", append([]string{"-A"}, rule...)...)
}

// connect makes the pods of node reachable from this one.
func connect(node *corev1.Node) error {
	if node.Spec.PodCIDR == "" {
		return nil
	}
	for _, address := range node.Status.Addresses {
		if address.Type != corev1.NodeInternalIP {
			continue
		}
		if address.Address == os.Getenv("HOST_IP") {
			return writeCNIConfig(node.Spec.PodCIDR)
		}
		return command("ip", "route", "replace", node.Spec.PodCIDR, "via", address.Address)
	}
	return nil
}

func writeCNIConfig(pods string) error {
	want := []byte(strings.ReplaceAll(cniConfig, "POD_RANGE", pods))
	if have, err := os.ReadFile(cniConfigPath); err == nil && bytes.Equal(have, want) {
		return nil
	}
	// containerd watches the folder, and must not see half a file.
	if err := os.WriteFile(cniConfigPath+".tmp", want, 0o644); err != nil {
		return err
	}
	return os.Rename(cniConfigPath+".tmp", cniConfigPath)
}

func command(name string, args ...string) error {
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w: %s", name, strings.Join(args, " "), err, out)
	}
	return nil
}
