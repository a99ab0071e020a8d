//go:build e2e

package e2e

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	certutil "k8s.io/client-go/util/cert"

	"github.com/tsbup/tsbup/e2e/harness"
)

func TestANodePullsThroughAMirrorOfAPrivateAuthority(t *testing.T) {
	c := harness.SharedAlone(t)
	host := gateway(t, c)
	chain, key, err := certutil.GenerateSelfSignedCertKey(host, nil, nil)
	must(t, err)
	certificate, err := tls.X509KeyPair(chain, key)
	must(t, err)
	authority := filepath.Join(c.Dir, "ca.pem")
	writeTestFile(t, authority, string(chain))

	origin, mirror := tlsRegistry(t, host, certificate), tlsRegistry(t, host, certificate)
	direct := pushImage(t, origin, "direct")
	pushImage(t, mirror, "mirrored")
	mirrored := origin.Listener.Addr().String() + "/mirrored" // Which the origin lacks.
	pull := func(image string) harness.Result {
		return c.Try("docker", "exec", c.Name+"-control-plane", "crictl", "pull", image)
	}

	refused(t, pull(direct), 1, "unknown authority")
	c.Tsbup(t, "start", "--ca-cert", authority)
	must(t, pull(direct).Err())

	// The authority stays from the earlier start.
	refused(t, pull(mirrored), 1, "not found")
	c.Tsbup(t, "start", "--registry-mirror", origin.Listener.Addr().String()+"="+mirror.URL)
	must(t, pull(mirrored).Err())
}

// gateway returns the address at which c's nodes reach this machine.
func gateway(t *testing.T, c harness.Cluster) string {
	t.Helper()
	harness.NeedLinux(t, "elsewhere the gateway is inside the engine's virtual machine")
	return c.Run(t, "docker", "inspect", c.Name+"-control-plane", "--format", "{{.NetworkSettings.Networks.kind.Gateway}}")
}

func tlsRegistry(t *testing.T, host string, certificate tls.Certificate) *httptest.Server {
	t.Helper()
	quiet := log.New(io.Discard, "", 0)
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	must(t, err)
	server := httptest.NewUnstartedServer(registry.New(registry.Logger(quiet)))
	must(t, server.Listener.Close())
	server.Listener, server.Config.ErrorLog = listener, quiet
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

// pushImage puts a new image in a registry, and returns its name.
func pushImage(t *testing.T, server *httptest.Server, repository string) string {
	t.Helper()
	layer, err := random.Layer(64, types.DockerLayer)
	must(t, err)
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"}})
	must(t, err)
	image, err = mutate.AppendLayers(image, layer)
	must(t, err)
	tag, err := name.NewTag(server.Listener.Addr().String() + "/" + repository)
	must(t, err)
	must(t, remote.Write(tag, image, remote.WithTransport(server.Client().Transport)))
	return tag.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
