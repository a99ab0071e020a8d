// Package testenv is the integration tier's cluster: a real etcd,
// kube-apiserver and kube-controller-manager on loopback, with no nodes. Our
// servers run in the test's process, with the rights that their charts give them.
//
// It needs kube-apiserver, kube-controller-manager, helm and kubectl on PATH.
// A package starts one environment, in TestMain:
//
//	func TestMain(m *testing.M) {
//		testenv.Main(m, func(ctx context.Context, e *testenv.Env) error {
//			env = e
//			return env.Install(ctx, "template-service-broker")
//		})
//	}
package testenv

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Env is a running control plane.
type Env struct {
	// Config and Client have every right.
	Config *rest.Config
	Client client.WithWatch

	dir string
	// ca signs the certificates of servers and users, and frontProxyCA the aggregator's.
	ca, frontProxyCA *authority
	cleanups         []func()
}

// Main starts an environment, calls setup, runs the tests and exits. The
// context ends after the last test, so servers can run on it. Logs go to
// files, which are kept if anything fails.
func Main(m *testing.M, setup func(context.Context, *Env) error) {
	flag.Parse()
	dir, err := os.MkdirTemp("", "testenv")
	if err != nil {
		fmt.Fprintln(os.Stderr, "testenv:", err)
		os.Exit(1)
	}
	status, err := (&Env{dir: dir}).run(m, setup)
	if err != nil {
		fmt.Fprintln(os.Stderr, "testenv:", err)
	}
	if status == 0 {
		_ = os.RemoveAll(dir)
	} else {
		_ = os.RemoveAll(filepath.Join(dir, stateDir))
		fmt.Fprintln(os.Stderr, "testenv: the servers' logs are in", dir)
	}
	os.Exit(status)
}

func (e *Env) run(m *testing.M, setup func(context.Context, *Env) error) (status int, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer func() {
		cancel()
		for _, cleanup := range slices.Backward(e.cleanups) {
			cleanup()
		}
	}()
	if err := os.Mkdir(e.path(), 0o700); err != nil {
		return 1, err
	}
	log, err := os.Create(e.LogFile())
	if err != nil {
		return 1, err
	}
	logTo(log)
	if err := e.startControlPlane(ctx); err != nil {
		return 1, err
	}
	if err := setup(ctx, e); err != nil {
		return 1, err
	}
	return m.Run(), nil
}

// LogFile is where the servers in this process log.
func (e *Env) LogFile() string { return filepath.Join(e.dir, "tsbup.log") }

// stateDir holds everything but the logs.
const stateDir = "state"

func (e *Env) path(elements ...string) string {
	return filepath.Join(e.dir, stateDir, filepath.Join(elements...))
}

func logTo(w io.Writer) {
	klog.SetLogger(textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(w))))
	ctrllog.SetLogger(klog.Background())
}
