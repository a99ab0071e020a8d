package testenv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/internal/kube"
)

// Install applies the namespaces, CRDs, service accounts and RBAC of one of our
// charts, with the chart's name as that of the release and of its namespace.
// Each of values is an argument of helm's --set. It returns once the CRDs are served.
func (e *Env) Install(ctx context.Context, chart string, values ...string) error {
	objects, err := Render(ctx, chart, append([]string{"certificates.create=false"}, values...)...)
	if err != nil {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: chart}}
	if err := e.Client.Create(ctx, namespace); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	for _, kind := range []string{"Namespace", "CustomResourceDefinition", "ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"} {
		if err := e.apply(ctx, chart, ofKind(objects, kind)); err != nil {
			return err
		}
	}
	for _, crd := range ofKind(objects, "CustomResourceDefinition") {
		if err := Await(ctx, func(ctx context.Context) error { return e.served(ctx, crd.GetName()) }); err != nil {
			return err
		}
	}
	return Await(ctx, e.rolesAggregated)
}

// Render returns the objects of one of our charts, as [Env.Install] names them.
func Render(ctx context.Context, chart string, values ...string) ([]*unstructured.Unstructured, error) {
	root, err := moduleRoot()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "helm", "template", chart, filepath.Join(root, "assets", "charts", chart), "--namespace", chart, "--include-crds")
	for _, value := range values {
		cmd.Args = append(cmd.Args, "--set", value)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	manifest, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("render chart %s: %w: %s", chart, err, &stderr)
	}
	return kube.Decode(string(manifest))
}

func ofKind(objects []*unstructured.Unstructured, kind string) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(objects), func(object *unstructured.Unstructured) bool { return object.GetKind() != kind })
}

func (e *Env) apply(ctx context.Context, namespace string, objects []*unstructured.Unstructured) error {
	for _, object := range objects {
		if namespaced, _ := e.Client.IsObjectNamespaced(object); namespaced && object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
		if err := e.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("testenv"), client.ForceOwnership); err != nil {
			return fmt.Errorf("apply %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// served fails until a client can list the kind that the named CRD defines.
func (e *Env) served(ctx context.Context, name string) error {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := e.Client.Get(ctx, client.ObjectKey{Name: name}, crd); err != nil {
		return err
	}
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(crd.Spec.Group + "/" + crd.Spec.Versions[0].Name)
	list.SetKind(crd.Spec.Names.ListKind)
	return e.Client.List(ctx, list)
}

// moduleRoot finds the checkout from a test's working directory, which is its package's.
func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.Join(errors.New("find go.mod above the working directory"), err)
}
