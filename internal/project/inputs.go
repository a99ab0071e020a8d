package project

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// inputsAnnotation has, on a workload, the version of each input with which its pods
// started. So whether it must restart depends on the cluster alone, and not on what one run did.
const inputsAnnotation = "tsbup.dev/inputs"

// versions maps inputs, such as "ConfigMap settings", to digests. What is unknown is left out.
type versions map[string]string

// These stand in for a digest.
const (
	absent = "absent"
	// upcoming is what an earlier stage has yet to bring about.
	upcoming = "upcoming"
	// mixed is for pods that may have started with any of several versions.
	mixed = "mixed"
)

func recordedVersions(workload *unstructured.Unstructured) versions {
	recorded := versions{}
	if json.Unmarshal([]byte(workload.GetAnnotations()[inputsAnnotation]), &recorded) != nil || recorded == nil {
		return versions{}
	}
	return recorded
}

func (v versions) String() string {
	text, _ := json.Marshal(v) // Strings always encode.
	return string(text)
}

// input is something that a workload's pods read when they start.
type input struct {
	ref
	// now is its version, and next the one that it will have when the workload's turn comes. Either may be unknown.
	now, next string
}

// inputsOf returns the images, Secrets, ConfigMaps and services that a workload follows.
func (p *planner) inputsOf(workload *unstructured.Unstructured) []input {
	if !followsInputs(refOf(workload)) {
		return nil
	}
	inputs := p.imageInputs(workload)
	configs := configsOf(workload)
	for _, config := range slices.SortedFunc(maps.Keys(configs), compareRefs) {
		in := input{ref: config}
		if live := p.have.configs[config]; live != nil {
			in.now = contentDigest(live)
		} else if optional := configs[config]; optional {
			in.now = absent
		}
		in.next = in.now

		if service := p.serviceOf(config); service != "" {
			plan, identity := p.services[service], p.have.services[service].identity
			instance := input{ref{Kind: kindService, Name: service}, identity, identity}
			switch {
			case plan.anew:
				instance.next, in.next = upcoming, ""
			case plan.newCredentials:
				in.next = upcoming
			case in.now == absent && !plan.settled:
				in.next = ""
			}
			inputs = append(inputs, instance)
			// A migration is for the data, so a new password is no reason to run it again.
			if refOf(workload).is(kindJob) {
				continue
			}
		} else if applied := p.have.objects[config].applied; applied != nil {
			in.next = contentDigest(applied)
		} else if m := p.want.object(config); m != nil {
			in.next = contentDigest(m.Unstructured)
		}
		inputs = append(inputs, in)
	}
	return inputs
}

func (p *planner) imageInputs(workload *unstructured.Unstructured) []input {
	var inputs []input
	for _, name := range p.want.images {
		if len(containersWith(workload, []string{name})) == 0 {
			continue
		}
		image := p.have.images[name]
		in := input{ref: ref{Kind: kindImage, Name: name}}
		if image.Digest != "" {
			in.now = digest(image.Digest)
		}
		if in.next = in.now; image.Outdated {
			in.next = upcoming
		}
		inputs = append(inputs, in)
	}
	return inputs
}

// serviceOf returns the instance whose credentials a Secret holds or will hold, if any.
func (p *planner) serviceOf(config ref) string {
	if config != p.secretOf(config.Name) {
		return ""
	}
	if instance, bound := p.have.secrets[config.Name]; bound {
		return instance
	}
	if _, wanted := p.want.services[config.Name]; wanted && p.want.object(config) == nil {
		return config.Name
	}
	return ""
}

// note corrects the record of a workload, before the stages change its inputs.
type note struct {
	workload *unstructured.Unstructured
	versions versions
}

// follow returns why a workload has to restart, if it has to, and the record that it
// should have from then on. Live is nil for one that does not exist.
func (p *planner) follow(live *unstructured.Unstructured, inputs []input) (why string, next versions) {
	started := versions{}
	if live != nil {
		started = p.startedWith(live, inputs)
	}
	next = versions{}
	var reasons []string
	for _, in := range inputs {
		was := started[in.String()]
		if version := cmp.Or(in.next, was); version != "" {
			next[in.String()] = version
		}
		if was == "" || in.next == "" || was == in.next {
			continue
		}
		if in.Kind == kindService {
			reasons = append(reasons, in.String()+" was made anew")
		} else if !slices.Contains(reasons, kindService+" "+p.serviceOf(in.ref)+" was made anew") {
			reasons = append(reasons, in.String()+" changed")
		}
	}
	return strings.Join(slices.Compact(reasons), ", "), next
}

// startedWith returns the record of a live workload. One that has none, since it is
// older than the record or was not applied by tsbup, is taken to run what there is now.
func (p *planner) startedWith(live *unstructured.Unstructured, inputs []input) versions {
	recorded := recordedVersions(live)
	started := maps.Clone(recorded)
	for _, in := range inputs {
		switch was := recorded[in.String()]; {
		case in.now == "" || in.now == absent && was != "":
		case was == "":
			started[in.String()] = in.now
		case was != in.now && in.now != in.next && !refOf(live).is(kindJob):
			// An edit by hand is about to be undone, and a pod may have started with it.
			started[in.String()] = mixed
		}
	}
	if !maps.Equal(started, recorded) {
		p.notes = append(p.notes, note{live, started})
	}
	return started
}

func (a *applier) saveNotes(ctx context.Context) error {
	for _, note := range a.plan.notes {
		patch := metadataPatch(nil, map[string]string{inputsAnnotation: note.versions.String()})
		if err := a.kube.Patch(ctx, note.workload.DeepCopy(), patch); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("annotate %s: %w", refOf(note.workload), err)
		}
	}
	return nil
}

func metadataPatch(labels, annotations map[string]string) client.Patch {
	patch := metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: annotations}}
	data, _ := json.Marshal(patch) // Strings always encode.
	return client.RawPatch(types.MergePatchType, data)
}

func digest(value any) string {
	data, _ := json.Marshal(value) // It is text, or came from JSON.
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:6])
}
