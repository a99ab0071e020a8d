package diagnostics

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/internal/cluster"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/kube"
	"github.com/tsbup/tsbup/internal/safefile"
)

// maxLogLines is how much of the end of each container's log is saved.
const maxLogLines = 10000

// exportedKinds leaves out Secrets, and the Templates and ConfigMaps that often hold what belongs in one.
func exportedKinds() map[string][]string {
	return map[string][]string{
		"v1":                        {"Node", "Pod", "Event", "Service", "PersistentVolumeClaim"},
		"apps/v1":                   {"Deployment", "StatefulSet", "DaemonSet"},
		"batch/v1":                  {"Job"},
		"apiregistration.k8s.io/v1": {"APIService"},
		"tsbup.dev/v1alpha1":        {"TemplateBroker"},
		"template.openshift.io/v1":  {"TemplateInstance"},
		"servicecatalog.k8s.io/v1beta1": {
			"ClusterServiceBroker", "ServiceBroker", "ClusterServiceClass", "ServiceClass", "ServiceInstance", "ServiceBinding",
		},
	}
}

// export is one run of [Export].
type export struct {
	dir     string
	secrets *strings.Replacer
	// missed is what could not be read, which in a broken cluster is expected.
	missed   []error
	writeErr error
}

// Export saves in dir the status of the cluster that opts pick, its objects, and
// the logs of its nodes and pods. It gets what it can, and lists the rest in
// errors.txt. Secrets are left out, and their values are blanked wherever they appear.
func Export(ctx context.Context, opts cluster.Options, dir string) error {
	status, err := cluster.Status(ctx, opts)
	if err != nil {
		return err
	}
	if status.State != cluster.Running {
		return fmt.Errorf("export diagnostics: cluster %s is %s", status.Name, status.State)
	}
	e := &export{dir: dir, secrets: strings.NewReplacer()}
	if status.Config != nil {
		e.note(e.saveCluster(ctx, status.Config))
	}
	if opts.Context == "" {
		e.note(e.saveNodes(ctx, status.Name))
	}
	e.saveYAML("status.yaml", status)
	if len(e.missed) > 0 {
		e.save("errors.txt", []byte(errors.Join(e.missed...).Error()+"\n"))
	}
	if e.writeErr != nil {
		return fmt.Errorf("export diagnostics: %w", e.writeErr)
	}
	return ctx.Err()
}

func (e *export) saveCluster(ctx context.Context, config *rest.Config) error {
	c, err := kube.NewClient(config)
	if err != nil {
		return err
	}
	var secrets corev1.SecretList
	if err := c.List(ctx, &secrets, client.MatchingFieldsSelector{Selector: fields.OneTermNotEqualSelector("type", "helm.sh/release.v1")}); err != nil {
		return fmt.Errorf("objects and logs are left out, since the Secrets to blank in them cannot be read: %w", err)
	}
	e.secrets = secretReplacer(secrets.Items)

	for apiVersion, kinds := range exportedKinds() {
		for _, kind := range kinds {
			var list unstructured.UnstructuredList
			list.SetAPIVersion(apiVersion)
			list.SetKind(kind + "List")
			if err := c.List(ctx, &list); err == nil {
				e.saveYAML(filepath.Join("objects", strings.ToLower(kind)+".yaml"), list.UnstructuredContent())
			} else if !meta.IsNoMatchError(err) {
				e.note(fmt.Errorf("list %s: %w", kind, err))
			}
		}
	}

	var pods corev1.PodList
	if err := c.List(ctx, &pods); err != nil {
		return err
	}
	for _, pod := range pods.Items {
		for suffix, previous := range map[string]bool{".log": false, ".previous.log": true} {
			var log bytes.Buffer
			err := Stream(ctx, config, []corev1.Pod{pod}, corev1.PodLogOptions{Previous: previous, TailLines: new(int64(maxLogLines))}, &log)
			if log.Len() > 0 {
				e.save(filepath.Join("pods", pod.Namespace, pod.Name+suffix), log.Bytes())
			}
			if !previous { // Most have none.
				e.note(err)
			}
		}
	}
	return nil
}

// saveNodes needs no API server, and has the logs that tell why there is none.
func (e *export) saveNodes(ctx context.Context, cluster string) error {
	nodes, err := node.Open(ctx, cluster)
	if err != nil {
		return err
	}
	defer nodes.Engine().Close()
	for _, name := range nodes.Nodes() {
		for file, script := range map[string]string{
			"journal.log":       `journalctl --no-pager --lines "$1"`,
			"containers.txt":    `crictl ps --all; crictl images`,
			"control-plane.log": `shopt -s nullglob; tail -n "$1" /dev/null /var/log/pods/kube-system_{etcd,kube-apiserver}*/*/*.log`,
		} {
			out, err := nodes.Shell(ctx, name, script, strconv.Itoa(maxLogLines))
			e.note(err)
			e.save(filepath.Join("nodes", name, file), out)
		}
	}
	return nil
}

func (e *export) note(err error) {
	if err != nil {
		e.missed = append(e.missed, err)
	}
}

func (e *export) saveYAML(name string, value any) {
	data, err := yaml.Marshal(redactObject(value, e.secrets))
	e.note(err)
	e.save(name, data)
}

func (e *export) save(name string, data []byte) {
	path := filepath.Join(e.dir, name)
	if e.writeErr == nil {
		e.writeErr = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if e.writeErr == nil {
		e.writeErr = safefile.Write(path, []byte(e.secrets.Replace(string(data))), 0o600)
	}
}
