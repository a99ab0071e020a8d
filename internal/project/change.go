package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Action is what a [Change] does.
type Action string

// The values of [Action].
const (
	Created   Action = "created"
	Updated   Action = "updated"
	Repaired  Action = "repaired"
	Loaded    Action = "loaded"
	Restarted Action = "restarted"
	// Rerun is for a Job, which is deleted and created again.
	Rerun   Action = "rerun"
	Removed Action = "removed"
)

// The kinds of [Change] that are not Kubernetes' own. They are the words of the project file.
const (
	kindTemplate = "template"
	kindImage    = "image"
	kindChart    = "chart"
	kindBroker   = "broker"
	kindService  = "service"
	kindPort     = "port"
	kindBinding  = "binding"
)

// Change is one thing that a start did, or would do.
type Change struct {
	Action Action `json:"action"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	// Namespace is set for an object outside the project's.
	Namespace string `json:"namespace,omitempty"`
	// Detail says in what it was updated, or why it was restarted. It holds no secret.
	Detail string `json:"detail,omitempty"`
}

// String returns the change on one line.
func (c Change) String() string {
	line := fmt.Sprintf("%s %s %s", c.Action, c.Kind, c.Name)
	if c.Namespace != "" {
		line += " in namespace " + c.Namespace
	}
	if c.Detail != "" {
		line += ": " + c.Detail
	}
	return line
}

// ref identifies an object in any of its versions.
type ref struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func refOf(object *unstructured.Unstructured) ref {
	return ref{object.GroupVersionKind().Group, object.GetKind(), object.GetNamespace(), object.GetName()}
}

func (r ref) String() string { return r.Kind + " " + r.Name }

func (r ref) groupKind() schema.GroupKind { return schema.GroupKind{Group: r.Group, Kind: r.Kind} }

// is reports whether r is of one of the kinds, each given as KIND.GROUP.
func (r ref) is(kinds ...string) bool { return slices.Contains(kinds, r.groupKind().String()) }

func compareRefs(a, b ref) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group))
}

// enumerate lists the first few items, and counts the rest.
func enumerate(items []string) string {
	const shown = 4
	if len(items) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	}
	return strings.Join(items, ", ")
}
