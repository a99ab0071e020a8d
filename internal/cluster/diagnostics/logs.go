// Package diagnostics reads the logs of a cluster, and saves what it takes to find out why something failed.
package diagnostics

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/component"
	"github.com/tsbup/tsbup/internal/failure"
)

// Sources returns the names of the components that have pods, and of the servers in them.
func Sources() []string {
	names := component.Names(component.Charted())
	for _, c := range component.Charted() {
		names = append(names, c.Servers...)
	}
	return names
}

// Pods returns those of one of [Sources], or else of the instance of that name in namespace, or else of
// its workloads of that name, which may be given as KIND/NAME. With no name it returns those of all components.
func Pods(ctx context.Context, config *rest.Config, namespace, name string) ([]corev1.Pod, error) {
	catalog, err := services.New(config, namespace)
	if err != nil {
		return nil, err
	}
	// The optional components have everyday names, and what the user has named so comes first.
	if slices.ContainsFunc(component.Charted(), func(c component.Component) bool { return c.Name == name && !c.Default }) {
		if pods, err := namespacePods(ctx, catalog, name); err == nil {
			return pods, nil
		}
	}
	labels := client.MatchingLabels{"app.kubernetes.io/part-of": "tsbup"}
	switch {
	case slices.Contains(component.Names(component.Charted()), name):
		labels["app.kubernetes.io/name"] = name
	case slices.Contains(Sources(), name):
		labels["app.kubernetes.io/component"] = name
	case name != "":
		return namespacePods(ctx, catalog, name)
	}
	var pods corev1.PodList
	err = catalog.Kube.List(ctx, &pods, labels)
	return pods.Items, services.Explain(err)
}

func namespacePods(ctx context.Context, catalog *services.Client, name string) ([]corev1.Pod, error) {
	workloads, err := listWorkloadPods(ctx, catalog.Kube, catalog.Namespace)
	if err != nil {
		return nil, services.Explain(err)
	}
	parts, err := catalog.Parts(ctx, name)
	if err == nil {
		return workloads.of(func(key string) bool {
			return slices.ContainsFunc(parts, func(part services.Part) bool { return workloadKey(part.Kind, part.Name) == key })
		}), nil
	}
	if pods := workloads.named(name); len(pods) > 0 {
		return pods, nil
	}
	return nil, failure.Suggest(services.Explain(err), name, append(workloads.names(), Sources()...))
}

// Stream writes the logs of the pods' containers to w, line by line. If there
// are several, each line starts with its container's name.
func Stream(ctx context.Context, config *rest.Config, pods []corev1.Pod, options corev1.PodLogOptions, w io.Writer) error {
	api, err := corev1client.NewForConfig(config)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	var errs []error
	var group sync.WaitGroup
	for _, pod := range pods {
		containers := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
		for _, container := range containers {
			prefix := ""
			if len(pods) > 1 || len(containers) > 1 {
				prefix = "[" + pod.Name + "/" + container.Name + "] "
			}
			options := options
			options.Container = container.Name
			group.Go(func() {
				err := eachLine(ctx, api.Pods(pod.Namespace).GetLogs(pod.Name, &options), func(line string) error {
					mu.Lock()
					defer mu.Unlock()
					_, err := fmt.Fprintln(w, prefix+line)
					return err
				})
				mu.Lock()
				defer mu.Unlock()
				errs = append(errs, err)
			})
			if !options.Follow {
				group.Wait() // One log after another is easier to read.
			}
		}
	}
	group.Wait()
	return errors.Join(errs...)
}

func eachLine(ctx context.Context, request *rest.Request, do func(string) error) error {
	const maxLine = 16 << 20
	log, err := request.Stream(ctx)
	if err != nil {
		return fmt.Errorf("read a log: %w", err)
	}
	defer log.Close()
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		if err := do(lines.Text()); err != nil {
			return err
		}
	}
	return lines.Err()
}
