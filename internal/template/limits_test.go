package template

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/template/expression"
	"github.com/tsbup/tsbup/internal/testing/testcap"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// numbered repeats format, which has one %d, with each number below count.
func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// remarks returns all that reading and checking a template has to say against it, with parameter A given.
func remarks(body, a string) string {
	var bundle Bundle
	if err := bundle.Read(yamlfile.File{Text: header + body}); err != nil {
		return err.Error()
	}
	options := given("A", a)
	options.IgnoreUnknown = true
	verdict := Check(bundle.Templates[0], options)
	return fmt.Sprint(verdict.Problems, verdict.Notes)
}

func TestInputPastALimitIsRefusedByNameAndCheaply(t *testing.T) {
	repeat := strings.Repeat
	objects := func(list string) string { return "parameters: [{name: A}]\nobjects: [" + list + "]" }
	generated := func(from string) string { return "parameters: [{name: B, generate: expression, from: '" + from + "'}]" }
	exposing := func(paths string) string {
		return "{kind: ConfigMap, metadata: {name: a, annotations: {template.openshift.io/expose-a: '" + paths + "'}}, data: {a: '${A}'}}"
	}
	largest := repeat("x", MaxParameterSize)
	emptyItems := "[" + repeat("{},", MaxParameterSize/3-1) + "{}]"

	for name, test := range map[string]struct{ body, a, want string }{
		"objects":          {objects(repeat("{kind: X},", 10*MaxObjects)), "", "limit of 500 objects"},
		"parameters":       {"parameters: [" + repeat("{name: A},", MaxParameters+1) + "]", "", "limit of 500"},
		"labels":           {"labels: {" + numbered("l%d: x,", MaxLabels+1) + "}", "", "limit of 100"},
		"parameter size":   {objects(""), largest + "x", "limit of 256 KiB"},
		"parameter depth":  {objects("{kind: X, spec: '${{A}}'}"), repeat("[", 5000) + repeat("]", 5000), "limit of 100 levels"},
		"generated token":  {generated("[a-z]{999999999999}"), "", "from 1 to 255"},
		"generated length": {generated(repeat("[a-z]{255}", expression.MaxLength/255+1)), "", "limit of 4096"},
		"generator's text": {generated("[" + repeat(`\w`, 2_000_000) + "]"), "", "limit of 4096"},
		"growth as text":   {objects("{kind: X, spec: '" + repeat("${A}", 100_000) + "'}"), largest, "limit of 8 MiB"},
		"growth by labels": {"labels: {a: " + repeat("x", 3<<20) + "}\n" + objects(repeat("{kind: X},", MaxObjects)), "", "limit of 8 MiB"},
		"growth as values": {objects(repeat("{kind: Pod, spec: {containers: '${{A}}'}},", 31)), emptyItems, "limit of 250000 values"},
		"values in annotations": {
			objects(repeat("{kind: Pod, spec: {}, metadata: {annotations: {pod.beta.kubernetes.io/init-containers: '[${A}]'}}},", 31)),
			strings.Trim(emptyItems, "[]"), "limit of 250000 values",
		},
		"annotation size": {
			objects("{kind: Pod, spec: {containers: [{}]}, metadata: {annotations: {image.openshift.io/triggers: '[" + repeat("${A},", 31) + "{}]'}}}"),
			strings.Trim(emptyItems, "[]"), "limit of 256 KiB",
		},
		"exposed paths": {objects(exposing(repeat("{.data.a}", 20_000))), largest, "limit of 32 paths"},
		"exposed size":  {objects(exposing(repeat("{.data.a}", 5))), largest, "limit of 1 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			testcap.Run(t, func() {
				if got := remarks(test.body, test.a); !strings.Contains(got, test.want) || len(got) > 4096 {
					t.Errorf("got %d bytes, %.500q, want %q", len(got), got, test.want)
				}
			})
		})
	}
}

// Each of these has two large parts, whose product would take minutes or gigabytes.
func TestInputWithinTheLimitsIsCheap(t *testing.T) {
	const count = 25_000
	for name, objects := range map[string]string{
		"containers and tags": "{kind: ImageStream, metadata: {name: s}, spec: {tags: [" + numbered("{name: t%d, from: {name: x}},", count/2) + "]}}," +
			"{kind: Pod, metadata: {name: a}, spec: {containers: [" + numbered("{image: 'docker-registry.default.svc/s:%d'},", count) + "]}}",
		"containers and triggers": "{kind: Pod, spec: {containers: [" + numbered("{name: c%d, image: x},", count) + "]}, metadata: {name: a, annotations: " +
			"{image.openshift.io/triggers: '[" + strings.Repeat("{},", 80_000) + "{}]'}}}",
		"a long name and notes": "{kind: Pod, metadata: {name: " + strings.Repeat("x", 3<<20) + "}, spec: {" + numbered("f%d: 1,", count) + "}}",
	} {
		t.Run(name, func(t *testing.T) {
			testcap.Run(t, func() {
				if got := remarks("objects: ["+objects+"]", ""); strings.Contains(got, "limit of") || len(got) > 1<<20 {
					t.Errorf("got %d bytes: %.500q", len(got), got)
				}
			})
		})
	}
}
