package testenv

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/keyutil"

	"github.com/tsbup/tsbup/internal/catalog/apiserver/etcd"
	"github.com/tsbup/tsbup/internal/kube"
)

func (e *Env) startControlPlane(ctx context.Context) error {
	if err := e.writeKeys(); err != nil {
		return fmt.Errorf("make keys: %w", err)
	}
	store, err := etcd.Start(ctx, etcd.Config{DataDir: e.path(), SocketDir: e.path()})
	if err != nil {
		return err
	}
	e.cleanups = append(e.cleanups, store.Stop)

	port, err := FreePort()
	if err != nil {
		return err
	}
	e.Config = &rest.Config{Host: "https://127.0.0.1:" + strconv.Itoa(port)}
	e.Config = e.User("admin", "system:masters")
	if e.Client, err = kube.NewClient(e.Config); err != nil {
		return err
	}
	if err := e.startAPIServer(ctx, store.Endpoint, port); err != nil {
		return err
	}
	return e.startControllerManager(ctx)
}

func (e *Env) writeKeys() error {
	e.ca, e.frontProxyCA = newAuthority("cluster"), newAuthority("front-proxy")
	if err := e.ServingCertificate(e.path("serving")); err != nil {
		return err
	}
	if err := e.frontProxyCA.issue("aggregator", nil, nil).write(e.path("front-proxy")); err != nil {
		return err
	}
	key, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	return keyutil.WriteKey(e.path("tokens.key"), key)
}

func (e *Env) startAPIServer(ctx context.Context, etcdEndpoint string, port int) error {
	running, err := e.startProcess(ctx, "kube-apiserver",
		"--etcd-servers="+etcdEndpoint,
		"--bind-address=127.0.0.1",
		"--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none",
		"--secure-port="+strconv.Itoa(port),
		"--tls-cert-file="+e.path("serving", "tls.crt"),
		"--tls-private-key-file="+e.path("serving", "tls.key"),
		"--client-ca-file="+e.path("serving", "ca.crt"),
		"--authorization-mode=RBAC",
		"--service-cluster-ip-range=10.96.0.0/16",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+e.path("tokens.key"),
		"--service-account-signing-key-file="+e.path("tokens.key"),
		"--proxy-client-cert-file="+e.path("front-proxy", "tls.crt"),
		"--proxy-client-key-file="+e.path("front-proxy", "tls.key"),
		"--requestheader-client-ca-file="+e.path("front-proxy", "ca.crt"),
		"--requestheader-allowed-names=aggregator",
		"--requestheader-username-headers=X-Remote-User",
		"--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-",
		"--enable-priority-and-fairness=false",
	)
	if err != nil {
		return err
	}
	return awaitReady(running, e.Config)
}

func awaitReady(ctx context.Context, config *rest.Config) error {
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	return Await(ctx, func(ctx context.Context) error {
		return server.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

// startControllerManager returns once the roles admin, edit and view have their rules.
func (e *Env) startControllerManager(ctx context.Context) error {
	if err := writeKubeconfig(e.Config, e.path("kubeconfig")); err != nil {
		return err
	}
	running, err := e.startProcess(ctx, "kube-controller-manager",
		"--kubeconfig="+e.path("kubeconfig"),
		"--controllers=namespace,garbagecollector,serviceaccount,serviceaccount-token,clusterrole-aggregation,resourcequota,pvc-protection",
		"--service-account-private-key-file="+e.path("tokens.key"),
		"--root-ca-file="+e.path("serving", "ca.crt"),
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=1000",
		"--kube-api-burst=1000",
	)
	if err != nil {
		return err
	}
	return Await(running, e.rolesAggregated)
}

// startProcess runs a program until the environment stops. The context that
// it returns ends, with the cause, if the program does.
func (e *Env) startProcess(ctx context.Context, name string, args ...string) (context.Context, error) {
	log, err := os.Create(filepath.Join(e.dir, name+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = dieWithParent()

	running, exited := context.WithCancelCause(ctx)
	started, done := make(chan error), make(chan struct{})
	go func() {
		// The kernel ties the child to the thread that started it, so that thread must live on.
		runtime.LockOSThread()
		defer close(done)
		err := cmd.Start()
		started <- err
		if err == nil {
			err = cmd.Wait()
		}
		exited(fmt.Errorf("%s ended (see %s): %w", name, log.Name(), err))
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s (`make test` installs it): %w", name, err)
	}
	e.cleanups = append(e.cleanups, func() {
		_ = cmd.Process.Kill()
		<-done
	})
	return running, nil
}

// FreePort returns a port of the loopback interface on which nothing listens.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
