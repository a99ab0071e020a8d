package project

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

func (o *observer) observeConfigs(ctx context.Context, want *wanted, have *observed) (err error) {
	var refs []ref
	for name := range want.services {
		refs = append(refs, ref{Kind: "Secret", Namespace: want.namespace, Name: name})
	}
	for _, m := range want.objects {
		refs = slices.AppendSeq(refs, maps.Keys(configsOf(m.Unstructured)))
		if r := refOf(m.Unstructured); len(want.charts) > 0 && r.is("Secret", "ConfigMap") {
			refs = append(refs, r) // A chart may read it.
		}
	}
	have.configs, err = o.getAll(ctx, refs)
	return err
}

func podSpecPath(workload *unstructured.Unstructured) []string {
	switch workload.GetKind() {
	case "Pod":
		return []string{"spec"}
	case "CronJob":
		return []string{"spec", "jobTemplate", "spec", "template", "spec"}
	}
	return []string{"spec", "template", "spec"}
}

// configsOf returns the Secrets and ConfigMaps that a workload reads, and whether it can do without each.
func configsOf(workload *unstructured.Unstructured) map[ref]bool {
	var spec corev1.PodSpec
	value, _, _ := unstructured.NestedFieldNoCopy(workload.Object, podSpecPath(workload)...)
	fields, _ := value.(map[string]any)
	if !followsInputs(refOf(workload)) || runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec) != nil {
		return nil // The cluster says what is wrong with it.
	}
	configs := map[ref]bool{}
	add := func(kind, name string, optional *bool) {
		key := ref{Kind: kind, Namespace: workload.GetNamespace(), Name: name}
		if sofar, known := configs[key]; name != "" {
			configs[key] = ptr.Deref(optional, false) && (sofar || !known)
		}
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, from := range container.EnvFrom {
			if s := from.SecretRef; s != nil {
				add("Secret", s.Name, s.Optional)
			}
			if c := from.ConfigMapRef; c != nil {
				add("ConfigMap", c.Name, c.Optional)
			}
		}
		for _, variable := range container.Env {
			from := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
			if s := from.SecretKeyRef; s != nil {
				add("Secret", s.Name, s.Optional)
			}
			if c := from.ConfigMapKeyRef; c != nil {
				add("ConfigMap", c.Name, c.Optional)
			}
		}
	}
	for _, volume := range spec.Volumes {
		if s := volume.Secret; s != nil {
			add("Secret", s.SecretName, s.Optional)
		}
		if c := volume.ConfigMap; c != nil {
			add("ConfigMap", c.Name, c.Optional)
		}
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if s := source.Secret; s != nil {
				add("Secret", s.Name, s.Optional)
			}
			if c := source.ConfigMap; c != nil {
				add("ConfigMap", c.Name, c.Optional)
			}
		}
	}
	return configs
}

// contentDigest is the same for a manifest as for the object that it becomes.
func contentDigest(config *unstructured.Unstructured) string {
	content := map[string]any{}
	for _, field := range []string{"data", "binaryData"} {
		entries, _ := config.Object[field].(map[string]any)
		for key, value := range entries {
			content[key], _ = value.(string)
		}
	}
	return digest(content)
}

// credentials returns what the Secret of a service holds, or nothing.
func (p *planner) credentials(service string) map[string]string {
	secret := p.have.configs[p.secretOf(service)]
	if secret == nil {
		return nil
	}
	data, _, _ := unstructured.NestedStringMap(secret.Object, "data")
	for key, encoded := range data {
		decoded, _ := base64.StdEncoding.DecodeString(encoded) // The API server encoded it.
		data[key] = string(decoded)
	}
	return data
}
