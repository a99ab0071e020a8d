package project

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/template/library"
)

const (
	shopFile   = "/src/shop/tsbup.yaml"
	hotfixFile = "/src/hotfix/tsbup.yaml"

	shopManifests = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: dev}, data: {colour: red}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: uploads, namespace: dev}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: dev}
spec: {template: {spec: {containers: [{image: shop, envFrom: [{secretRef: {name: db}}, {secretRef: {name: cache}}]}]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: dev}
spec: {template: {spec: {containers: [{image: busybox}], volumes: [{configMap: {name: settings}}]}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, namespace: dev}
spec: {template: {spec: {containers: [{image: shop, envFrom: [{secretRef: {name: db}}, {secretRef: {name: cache}}]}]}}}
`
)

var (
	settings = ref{"", "ConfigMap", "dev", "settings"}
	uploads  = ref{"", "PersistentVolumeClaim", "dev", "uploads"}
	api      = ref{"apps", "Deployment", "dev", "api"}
	worker   = ref{"apps", "Deployment", "dev", "worker"}
	migrate  = ref{"batch", "Job", "dev", "migrate"}
)

// world is a project and its cluster.
type world struct {
	want *wanted
	have *observed
}

// startedShop returns a project just after a start that succeeded.
func startedShop(t *testing.T) world {
	objects, err := readManifests(t.Context(), []string{folder(t, map[string]string{"shop.yaml": shopManifests})}, "dev")
	if err != nil {
		t.Fatal(err)
	}
	w := world{
		&wanted{file: shopFile, namespace: "dev", images: []string{"shop"}, objects: objects, services: map[string]wantedService{}, templates: []wantedTemplate{{"cache", true}}},
		&observed{
			namespaces: map[string]bool{"dev": false}, images: map[string]Image{"shop": {Digest: "one"}},
			templates: map[string]library.Comparison{"cache": {Namespace: "templates", Exists: true, Digest: "one"}},
			services:  map[string]liveService{}, secrets: map[string]string{}, objects: map[ref]liveObject{}, pods: map[ref]podSummary{},
			configs: map[ref]*unstructured.Unstructured{}, recorded: map[ref]*unstructured.Unstructured{}, files: map[string]location{shopFile: sameFolder},
		},
	}
	for _, name := range []string{"db", "cache"} {
		w.want.services[name] = wantedService{Service: config.Service{Class: name}, inFile: true}
		w.have.services[name] = liveService{mark: ownMark(shopFile), identity: "first", revision: "1", binding: services.Ready, Instance: services.Instance{
			Bindable: true, Status: services.Status{Ready: true, State: services.Ready}, Health: services.Health{State: services.Healthy},
			Template: &services.Template{Name: name, Digest: "one"},
		}}
		w.have.secrets[name] = name
		w.setPassword(name, "first")
	}
	first := makePlan(w.want, w.have)
	for _, plan := range first.objects {
		live := plan.manifest.DeepCopy()
		live.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: string(fieldOwner)}})
		setText(live, plan.versions.String(), "metadata", "annotations", inputsAnnotation)
		w.have.objects[plan.ref] = liveObject{live: live, applied: live.DeepCopy()}
	}
	w.have.configs[settings] = w.have.objects[settings].live
	w.have.inventories = []inventory{first.inventory.current}
	return w
}

func (w world) setPassword(service, password string) {
	secret := &unstructured.Unstructured{Object: map[string]any{}}
	setText(secret, base64.StdEncoding.EncodeToString([]byte(password)), "data", "password")
	setText(secret, "1", "metadata", "annotations", lookup.AnnotationRevision)
	w.have.configs[ref{Kind: "Secret", Namespace: "dev", Name: service}] = secret
}

func (w world) service(name string, edit func(*liveService)) {
	live := w.have.services[name]
	edit(&live)
	w.have.services[name] = live
}

func (w world) editParameter(service, name string, from, to any) {
	w.service(service, func(s *liveService) { s.edits = []services.Edit{{Name: name, From: from, To: to}} })
}

// drop takes an object out of the manifests.
func (w world) drop(r ref) {
	w.want.objects = slices.DeleteFunc(w.want.objects, func(m manifest) bool { return refOf(m.Unstructured) == r })
	w.have.recorded[r] = w.have.objects[r].live
	w.have.workloads = append(w.have.workloads, w.have.objects[r].live)
}

// moveTo makes the project that of another folder, and says what has become of the first.
func (w world) moveTo(file string, first location) { w.want.file, w.have.files[shopFile] = file, first }

func TestPlan(t *testing.T) {
	rebuilt := func(w world) { w.have.images["shop"] = Image{Digest: "one", Outdated: true} }
	const loaded, restartAPI, rerun = "loaded image shop", "restarted Deployment api: image shop changed", "rerun Job migrate: image shop changed"
	for name, test := range map[string]struct {
		edit    func(world)
		changes []string
		// warnings has a part of each.
		warnings []string
	}{
		"nothing changed": {edit: func(world) {}},
		"a new cluster": {
			edit: func(w world) { *w.have = observed{} },
			changes: []string{
				"created Namespace dev", "created template cache", loaded, "created ConfigMap settings", "created PersistentVolumeClaim uploads",
				"created Deployment worker", "created service cache", "created service db", "created Deployment api", "created Job migrate",
			},
		},
		"a rebuilt image": {edit: rebuilt, changes: []string{loaded, restartAPI, rerun}},
		"an image that was loaded before this start": {
			edit: func(w world) { w.have.images["shop"] = Image{Digest: "two"} }, changes: []string{restartAPI, rerun},
		},
		"an image that the nodes have lost": {edit: func(w world) { delete(w.have.images, "shop") }, changes: []string{loaded}},
		"a workload from elsewhere that runs the image": {
			edit: func(w world) {
				other := w.want.object(api).DeepCopy()
				other.SetName("chart")
				w.have.workloads = append(w.have.workloads, other)
				rebuilt(w)
			},
			changes: []string{loaded, "restarted Deployment chart: image shop changed", restartAPI, rerun},
		},
		"workloads that an older version applied": {edit: func(w world) {
			for _, object := range w.have.objects {
				object.live.SetAnnotations(nil)
				object.applied.SetAnnotations(nil)
			}
		}},
		"an edited ConfigMap": {
			edit:    func(w world) { setText(w.have.objects[settings].applied, "blue", "data", "colour") },
			changes: []string{"updated ConfigMap settings: data.colour", "restarted Deployment worker: ConfigMap settings changed"},
		},
		"a ConfigMap that was edited by hand": {
			edit:    func(w world) { setText(w.have.objects[settings].live, "blue", "data", "colour") },
			changes: []string{"updated ConfigMap settings: data.colour", "restarted Deployment worker: ConfigMap settings changed"},
		},
		"a new password in the file": {
			edit:    func(w world) { w.editParameter("cache", "PASSWORD", nil, "hunter2") },
			changes: []string{"updated service cache: PASSWORD", "restarted Deployment api: Secret cache changed"},
		},
		"a new password in the Secret": {
			edit: func(w world) { w.setPassword("cache", "second") }, changes: []string{"restarted Deployment api: Secret cache changed"},
		},
		"a parameter that no binding shows": {
			edit:    func(w world) { w.editParameter("db", "MEMORY_LIMIT", "1Gi", nil) },
			changes: []string{"updated service db: MEMORY_LIMIT from 1Gi to the default"},
		},
		"a deprovisioned service": {
			edit:    func(w world) { delete(w.have.services, "db"); delete(w.have.secrets, "db") },
			changes: []string{"created service db", "restarted Deployment api: service db was made anew", "rerun Job migrate: service db was made anew"},
		},
		"a service that was made anew before this start": {
			edit: func(w world) {
				w.service("db", func(s *liveService) { s.identity = "second" })
				w.setPassword("db", "second")
			},
			changes: []string{"restarted Deployment api: service db was made anew", "rerun Job migrate: service db was made anew"},
		},
		"an unbound service": {
			edit: func(w world) { w.service("db", func(s *liveService) { s.binding = "" }) }, changes: []string{"created binding db"},
		},
		"a service that lost its StatefulSet": {
			edit: func(w world) {
				w.service("db", func(s *liveService) {
					s.Health = services.Health{State: services.Unhealthy, Message: "StatefulSet db: missing", Repairable: true}
				})
			},
			changes: []string{"repaired service db: StatefulSet db: missing"},
		},
		"an edited template": {
			edit: func(w world) {
				w.have.templates["cache"] = library.Comparison{Namespace: "templates", Exists: true, Differs: true, Digest: "two"}
			},
			changes: []string{"updated template cache", "updated service cache: template cache"},
		},
		"an edited Job comes after its service": {
			edit: func(w world) {
				immutable := field.ErrorList{field.Invalid(field.NewPath("spec"), "", "field is immutable")}
				w.have.objects[migrate] = liveObject{live: w.have.objects[migrate].live, refusal: apierrors.NewInvalid(schema.GroupKind{}, "", immutable)}
				w.editParameter("db", "MEMORY_LIMIT", "1Gi", "2Gi")
			},
			changes: []string{"updated service db: MEMORY_LIMIT from 1Gi to 2Gi", "rerun Job migrate: its manifest changed"},
		},
		"a failed Job": {edit: func(w world) { w.have.pods[migrate] = podSummary{failed: true} }, changes: []string{"rerun Job migrate: it had failed"}},
		"a crash loop": {edit: func(w world) { w.have.pods[api] = podSummary{crashLoop: true} }, changes: []string{"restarted Deployment api: it kept crashing"}},
		"a variable for a key that the binding lacks": {
			edit: func(w world) {
				w.want.services["db"] = wantedService{Service: config.Service{Env: map[string]string{"DATABASE_URL": "url"}}, inFile: true}
			},
			warnings: []string{`DATABASE_URL asks for key "url", but the keys of service db are: password`},
		},

		"what left the manifests is named, and not restarted": {
			edit:    func(w world) { w.drop(api); rebuilt(w); w.want.prune = true },
			changes: []string{loaded, rerun}, warnings: []string{"no longer has Deployment api; to remove that: tsbup start --prune-all"},
		},
		"pruning all keeps a claim": {
			edit: func(w world) {
				w.drop(api)
				w.drop(uploads)
				w.want.templates, w.have.recorded[templateRef("templates", "cache")] = nil, &unstructured.Unstructured{Object: map[string]any{}}
				w.want.prune, w.want.pruneAll = true, true
			},
			changes: []string{"removed Deployment api", "removed template cache"}, warnings: []string{"PersistentVolumeClaim uploads; that may hold data"},
		},
		"pruning all keeps an object that only has the name": {
			edit: func(w world) { w.drop(api); w.have.recorded[api].SetManagedFields(nil); w.want.pruneAll = true },
		},
		"pruning all keeps what another checkout has applied": {edit: func(w world) {
			w.drop(api)
			w.have.inventories = append(w.have.inventories, inventory{File: hotfixFile, Namespace: "dev", Objects: []ref{api}})
			w.have.files[hotfixFile], w.want.pruneAll = elsewhere, true
		}},
		"skipped manifests have not left": {edit: func(w world) {
			for _, r := range []ref{settings, uploads, api, worker, migrate} {
				w.drop(r)
			}
			w.want.images, w.want.skipManifests, w.want.pruneAll = nil, true, true
		}},

		"a second checkout neither updates nor prunes": {
			edit: func(w world) {
				w.moveTo(hotfixFile, elsewhere)
				w.editParameter("db", "PASSWORD", nil, "hunter2")
				delete(w.want.services, "cache")
				w.want.prune = true
			},
			warnings: []string{shopFile + " owns service cache, db, which this checkout can use but never updates or prunes; for services of its own, give it another namespace or name in tsbup.local.yaml"},
		},
		"nor does a project in another folder of the same name": {
			edit: func(w world) {
				w.moveTo("/other/shop/tsbup.yaml", elsewhere)
				clear(w.want.services)
				w.want.prune = true
			},
			warnings: []string{"owns service cache, db"},
		},
		"a moved checkout keeps its services": {
			edit: func(w world) {
				w.moveTo("/other/shop/tsbup.yaml", gone)
				delete(w.want.services, "cache")
				w.want.prune = true
			},
			changes: []string{"removed service cache"},
		},
		"a renamed checkout keeps those that it lists, and prunes no other": {
			edit: func(w world) {
				w.moveTo(hotfixFile, gone)
				w.editParameter("db", "MEMORY_LIMIT", "1Gi", "2Gi")
				delete(w.want.services, "cache")
				w.want.prune = true
			},
			changes: []string{"updated service db: MEMORY_LIMIT from 1Gi to 2Gi"}, warnings: []string{"service cache belongs to " + shopFile},
		},
		"an unrelated project that is gone keeps its own": {
			edit: func(w world) {
				w.moveTo(hotfixFile, gone)
				clear(w.want.services)
				w.want.objects, w.want.prune = nil, true
			},
		},
		"the label of an older version counts": {
			edit: func(w world) {
				w.service("cache", func(s *liveService) { s.mark.file = "" })
				delete(w.want.services, "cache")
			},
			warnings: []string{"no longer has service cache; to remove that, with its data: tsbup start --prune"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := startedShop(t)
			test.edit(w)
			plan := makePlan(w.want, w.have)
			if diff := cmp.Diff(test.changes, lines(plan.changes())); diff != "" {
				t.Error(diff)
			}
			if !slices.EqualFunc(plan.warnings, test.warnings, strings.Contains) {
				t.Errorf("warnings: %q, want %q", plan.warnings, test.warnings)
			}
		})
	}
}

func TestAPlanWithNothingToDoKeepsNoRecordAndWaitsForNoService(t *testing.T) {
	w := startedShop(t)
	plan := makePlan(w.want, w.have)
	if len(plan.notes)+len(plan.adoptions) > 0 || plan.inventory != nil || !plan.services["db"].settled {
		t.Errorf("got %+v", plan)
	}
}

func TestABrokenServiceThatOnlyAnotherCheckoutCanRepairFailsTheStart(t *testing.T) {
	w := startedShop(t)
	w.moveTo(hotfixFile, elsewhere)
	w.service("db", func(s *liveService) {
		s.Template.Changed, s.Health = true, services.Health{State: services.Unhealthy, Message: "StatefulSet db: missing", Repairable: true}
	})
	err := new(applier).ensureService(t.Context(), "db", makePlan(w.want, w.have).services["db"], nil)
	if err == nil || !strings.Contains(err.Error(), "(StatefulSet db: missing); repair it with tsbup start in /src/shop") {
		t.Errorf("got %v", err)
	}
}

func TestACheckoutOnABranchWithoutTheProjectFileIsNotGone(t *testing.T) {
	root := folder(t, map[string]string{"shop/.git": "", "hotfix/.git": "", "hotfix/deploy/tsbup.yaml": ""})
	for dir, want := range map[string]location{"shop": elsewhere, "removed": gone, "hotfix": gone} {
		file := filepath.Join(root, dir, config.FileName)
		files := locateFiles(filepath.Join(root, "hotfix", "deploy", config.FileName), &observed{inventories: []inventory{{File: file}}})
		if files[file] != want {
			t.Errorf("%s: got %d, want %d", dir, files[file], want)
		}
	}
}

func TestOnlyServicesWithNoLivingOwnerAreAdopted(t *testing.T) {
	for _, test := range []struct {
		mark    mark
		at      location
		adopted bool
	}{
		{mark{}, gone, true},
		{mark{true, "shop", ""}, gone, true},
		{mark{true, "hotfix", ""}, gone, false},
		{ownMark(hotfixFile), gone, true},
		{ownMark(hotfixFile), elsewhere, false},
		{ownMark("/src/shop/tsbup.cluster.yaml"), sameFolder, false},
	} {
		w := startedShop(t)
		w.service("db", func(s *liveService) { s.mark = test.mark })
		w.have.files[test.mark.file] = test.at
		if got := makePlan(w.want, w.have).adoptions; slices.Contains(got, "db") != test.adopted {
			t.Errorf("%+v: adopted %q", test, got)
		}
	}
}

func lines(changes []Change) []string {
	var all []string
	for _, change := range changes {
		all = append(all, fmt.Sprint(change))
	}
	return all
}
