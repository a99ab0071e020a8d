//go:build integration

package assets_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tsbup/tsbup/internal/testing/testenv"
)

var updateRights = flag.Bool("update", false, "rewrite the listing of rights in testdata")

// rendered returns the charts' objects of the given kinds, with the values that give them the most rights.
func rendered[T any](t *testing.T, kinds ...string) []T {
	t.Helper()
	var all []T
	for chart, values := range map[string][]string{
		"service-catalog":         {"replicas=2", "etcd.servers={https://etcd:2379}"},
		"template-service-broker": nil,
		"ingress":                 nil,
		"registry":                nil,
		"metrics-server":          nil,
	} {
		objects, err := testenv.Render(t.Context(), chart, values...)
		if err != nil {
			t.Fatal(err)
		}
		for _, obj := range objects {
			if !slices.Contains(kinds, obj.GetKind()) {
				continue
			}
			var typed T
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &typed); err != nil {
				t.Fatal(err)
			}
			all = append(all, typed)
		}
	}
	return all
}

func describeRule(rule rbacv1.PolicyRule) string {
	targets := slices.Clone(rule.NonResourceURLs)
	for _, group := range rule.APIGroups {
		for _, resource := range rule.Resources {
			targets = append(targets, strings.TrimSuffix(resource+"."+group, "."))
		}
	}
	text := strings.Join(rule.Verbs, ",") + " " + strings.Join(targets, " ")
	if len(rule.ResourceNames) > 0 {
		text += " named " + strings.Join(rule.ResourceNames, ",")
	}
	return text
}

// A change of the listing is a change of docs/security.md.
func TestEachAccountHasOnlyTheListedRights(t *testing.T) {
	var sections []string
	roles := map[string]string{}
	for _, role := range rendered[rbacv1.Role](t, "Role", "ClusterRole") {
		var rules string
		for _, rule := range role.Rules {
			rules += "  " + describeRule(rule) + "\n"
			if slices.ContainsFunc(slices.Concat(rule.APIGroups, rule.Verbs), func(word string) bool {
				return slices.Contains([]string{"*", rbacv1.GroupName, "bind", "escalate"}, word)
			}) {
				t.Errorf("%s has a right over RBAC: %s", role.Name, describeRule(rule))
			}
		}
		roles[role.Kind+"/"+role.Name] = rules
		for label := range role.Labels {
			if into, ok := strings.CutPrefix(label, rbacv1.GroupName+"/aggregate-to-"); ok {
				sections = append(sections, fmt.Sprintf("Whoever has the role %s:\n%s", into, rules))
			}
		}
	}
	for _, binding := range rendered[rbacv1.RoleBinding](t, "RoleBinding", "ClusterRoleBinding") {
		rules, ours := roles[binding.RoleRef.Kind+"/"+binding.RoleRef.Name]
		if !ours {
			rules = "  the cluster's own role " + binding.RoleRef.Name + "\n"
		}
		where := "everywhere"
		if binding.Kind == "RoleBinding" {
			where = "in " + binding.Namespace
		}
		for _, subject := range binding.Subjects {
			sections = append(sections, fmt.Sprintf("%s %s, %s:\n%s", subject.Kind, subject.Name, where, rules))
		}
	}
	slices.Sort(sections)
	got := strings.Join(sections, "\n")

	if *updateRights {
		if err := os.WriteFile("testdata/rights.txt", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile("testdata/rights.txt")
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("if this is meant, run with -update (-want +got):\n%s", diff)
	}
}

func TestEveryPodOfTheChartsIsHardened(t *testing.T) {
	deployments := rendered[appsv1.Deployment](t, "Deployment")
	if len(deployments) != 6 {
		t.Fatalf("got %d Deployments", len(deployments))
	}
	for _, d := range deployments {
		pod := d.Spec.Template.Spec
		if !*pod.SecurityContext.RunAsNonRoot || pod.HostNetwork || pod.HostPID || pod.HostIPC {
			t.Errorf("%s may be root, or shares a namespace with its node", d.Name)
		}
		for _, c := range slices.Concat(pod.InitContainers, pod.Containers) {
			s := c.SecurityContext
			if *s.AllowPrivilegeEscalation || !*s.ReadOnlyRootFilesystem || !slices.Contains(s.Capabilities.Drop, "ALL") || len(s.Capabilities.Add) > 0 {
				t.Errorf("container %s of %s has %+v", c.Name, d.Name, s)
			}
		}
	}
}
