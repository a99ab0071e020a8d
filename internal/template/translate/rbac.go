package translate

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/tsbup/tsbup/internal/template/kinds"
)

// roleBinding returns the RBAC binding for b, unless its role means nothing outside OpenShift.
func (t *translator) roleBinding(b *kinds.RoleBinding) []object {
	role := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: b.RoleRef.Kind, Name: b.RoleRef.Name}
	if role.Kind == "" {
		role.Kind = "ClusterRole"
		if b.Kind == "RoleBinding" && (b.RoleRef.Namespace != "" || t.named["Role/"+role.Name] != nil) {
			role.Kind = "Role"
		}
	}
	switch name := role.Name; {
	case t.named[role.Kind+"/"+name] != nil:
	case name == "cluster-reader":
		role.Name = "view"
		t.note("OpenShift's role cluster-reader becomes view")
	case name == "system:deployer", strings.HasPrefix(name, "system:image-"), strings.HasPrefix(name, "system:openshift:"),
		strings.HasPrefix(name, "system:build-strategy-"):
		t.note("left out: role %s exists only in OpenShift", name)
		return nil
	}

	subjects := t.subjects(b)
	if b.Kind == "ClusterRoleBinding" {
		return []object{&rbacv1.ClusterRoleBinding{TypeMeta: b.TypeMeta, ObjectMeta: b.ObjectMeta, RoleRef: role, Subjects: subjects}}
	}
	return []object{&rbacv1.RoleBinding{TypeMeta: b.TypeMeta, ObjectMeta: b.ObjectMeta, RoleRef: role, Subjects: subjects}}
}

func (t *translator) subjects(b *kinds.RoleBinding) []rbacv1.Subject {
	listed := slices.Clone(b.Subjects)
	for _, name := range b.UserNames {
		subject := rbacv1.Subject{Kind: rbacv1.UserKind, Name: name}
		if account, ok := strings.CutPrefix(name, "system:serviceaccount:"); ok {
			subject.Kind = rbacv1.ServiceAccountKind
			subject.Namespace, subject.Name, _ = strings.Cut(account, ":")
		}
		listed = append(listed, subject)
	}
	for _, name := range b.GroupNames {
		listed = append(listed, rbacv1.Subject{Kind: rbacv1.GroupKind, Name: name})
	}

	var subjects []rbacv1.Subject
	seen := map[string]bool{}
	for i, subject := range listed {
		subject.Kind = strings.TrimPrefix(subject.Kind, "System")
		// An exported binding repeats its subjects by name, with the namespace that it was exported from.
		key := subject.Kind + "/" + subject.Name
		if i < len(b.Subjects) {
			seen[key] = true
		} else if seen[key] {
			continue
		}
		if subject.Kind == rbacv1.ServiceAccountKind {
			subject.APIGroup = ""
			// In a RoleBinding, no namespace means the binding's own.
			if b.Kind == "ClusterRoleBinding" {
				subject.Namespace = cmp.Or(subject.Namespace, t.Namespace)
			}
		} else {
			subject.APIGroup, subject.Namespace = rbacv1.GroupName, ""
		}
		subjects = append(subjects, subject)
	}
	return subjects
}

// defaultGroups puts rules that name no API group in the core group, as OpenShift did.
func defaultGroups(rules []rbacv1.PolicyRule) {
	for i, rule := range rules {
		if len(rule.APIGroups) == 0 && len(rule.Resources) > 0 {
			rules[i].APIGroups = []string{""}
		}
	}
}
