//go:build e2e

package harness

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Script runs a shell script in a new pod, with each key of the named Secret
// (if any) as a variable, and returns what it printed. The script must succeed.
func (c Cluster) Script(t testing.TB, image, secret, script string) string {
	t.Helper()
	container := corev1.Container{Name: "script", Image: image, Command: []string{"sh", "-ec", script}}
	if secret != "" {
		container.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret}}}}
	}
	manifest, err := json.Marshal(corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{GenerateName: "script-"},
		Spec:       corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{container}},
	})
	if err != nil {
		t.Fatal(err)
	}
	pod := c.Input(t, string(manifest), "kubectl", "create", "-f", "-", "-o", "name")

	var status string
	Eventually(t, func() error {
		if status = c.Kubectl(t, "get", pod, "-o", "jsonpath={.status.containerStatuses[0].state}"); !strings.Contains(status, `"exitCode"`) {
			return fmt.Errorf("%s has not ended: %s", pod, status)
		}
		return nil
	})
	output := c.Kubectl(t, "logs", pod)
	c.Kubectl(t, "delete", pod, "--wait=false")
	if !strings.Contains(status, `"exitCode":0`) {
		t.Fatalf("script %q failed: %s\n%s", script, status, output)
	}
	return output
}
