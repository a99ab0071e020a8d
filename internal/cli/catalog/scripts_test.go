//go:build integration

package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/controller"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli"
	"github.com/tsbup/tsbup/internal/osb"
	"github.com/tsbup/tsbup/internal/testing/osbtest"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

// programs are the names under which the test's binary acts as tsbup.
var programs = []string{"tsbup", "kubectl-service_catalog", "kubectl_complete-service_catalog"}

var env *testenv.Env

func TestMain(m *testing.M) {
	if slices.Contains(programs, filepath.Base(os.Args[0])) {
		os.Exit(cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr))
	}
	testenv.Main(m, func(ctx context.Context, e *testenv.Env) error {
		env = e
		catalog, err := env.StartCatalog(ctx)
		if err == nil {
			go func() { _ = (&controller.Options{}).Run(ctx, catalog.ControllerConfig) }() // If it fails, so does every script.
		}
		return err
	})
}

// Each script has a namespace, and a broker at $BROKER that it registers itself.
func TestScripts(t *testing.T) {
	// Classes belong to the whole cluster, so the scripts take turns.
	var turn sync.Mutex
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/scripts",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"broker": scriptBroker},
		Setup: func(script *testscript.Env) error {
			turn.Lock()
			script.Defer(turn.Unlock)
			return setUp(t, script)
		},
	})
}

func setUp(t *testing.T, script *testscript.Env) error {
	var catalog osb.Catalog
	data, err := os.ReadFile("testdata/catalog.yaml")
	if err = errors.Join(err, yaml.Unmarshal(data, &catalog)); err != nil {
		return err
	}
	broker, namespace := osbtest.New(t, catalog.Services...), env.Namespace(t)
	script.Values["broker"] = broker
	script.Defer(func() { emptyCatalog(t, namespace) })

	self, err := os.Executable()
	for _, program := range programs {
		err = errors.Join(err, os.Symlink(self, filepath.Join(script.WorkDir, program)))
	}
	kubeconfig := testenv.Kubeconfig(t, env.Config)
	script.Setenv("PATH", script.WorkDir+string(os.PathListSeparator)+script.Getenv("PATH"))
	script.Setenv("HOME", script.WorkDir)
	script.Setenv("KUBECONFIG", kubeconfig)
	script.Setenv("TSBUP_CONTEXT", "testenv")
	script.Setenv("BROKER", broker.URL)
	return errors.Join(err, exec.Command("kubectl", "--kubeconfig", kubeconfig, "config", "set-context", "--current", "--namespace", namespace).Run())
}

func emptyCatalog(t *testing.T, namespace string) {
	c := &services.Client{Kube: env.Client, Namespace: namespace}
	testenv.Eventually(t, func(ctx context.Context) error {
		instances, err := c.Instances(ctx)
		for _, instance := range instances {
			err = errors.Join(err, c.Deprovision(ctx, instance.Name, services.Removal{Abandon: true}))
		}
		brokers, listErr := c.Brokers(ctx)
		for _, broker := range brokers {
			err = errors.Join(err, c.Deregister(ctx, broker.Name))
		}
		for _, kind := range []client.Object{&v1beta1.ClusterServicePlan{}, &v1beta1.ClusterServiceClass{}} {
			err = errors.Join(err, env.Client.DeleteAllOf(ctx, kind))
		}
		if classes, _ := c.Catalog(ctx, services.Filter{Removed: true}); len(classes) > 0 {
			return fmt.Errorf("class %s is still there", classes[0].Name)
		}
		return errors.Join(err, listErr)
	})
}

// scriptBroker is the scripts' command to steer their broker, and to look at it:
//
//	broker sent CALL            print the bodies of such requests
//	broker refuse CALL TEXT     answer the next with 400
//	broker break CALL TEXT      answer all with 500
//	broker poll STATE TEXT      provision asynchronously, with this answer to polls
//	broker offer NAME           replace the catalog with one service
func scriptBroker(script *testscript.TestScript, _ bool, args []string) {
	broker := script.Value("broker").(*osbtest.Broker)
	call := map[string]osbtest.Call{
		"catalog": osbtest.Catalog, "provision": osbtest.Provision, "update": osbtest.Update,
		"deprovision": osbtest.Deprovision, "bind": osbtest.Bind, "unbind": osbtest.Unbind,
	}[args[1]]
	text := strings.Join(args[2:], " ")
	switch args[0] {
	case "sent":
		fmt.Fprint(script.Stdout(), "")
		for _, request := range broker.Requests(call) {
			fmt.Fprintf(script.Stdout(), "%s %s\n", args[1], strings.TrimSpace(string(request.Body)))
		}
	case "refuse":
		broker.Next(call, osbtest.Refusal(http.StatusBadRequest, "", text))
	case "break":
		broker.Always(call, osbtest.Refusal(http.StatusInternalServerError, "", text))
	case "poll":
		broker.Always(osbtest.Provision, osbtest.Accepted("work"))
		broker.Always(osbtest.PollInstance, osbtest.Progress(osb.State(args[1]), text))
	case "offer":
		broker.SetServices(osbtest.Service(args[1]))
	default:
		script.Fatalf("unknown broker command %q", args[0])
	}
}
