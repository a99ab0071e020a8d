package project

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

// Inventories are ConfigMaps outside the project's namespace: its objects may be anywhere, and outlive that.
const (
	inventoryNamespace = metav1.NamespaceSystem
	inventoryLabel     = "tsbup.dev/inventory"
	inventoryKey       = "inventory.json"
)

// inventory lists the objects, charts and templates that one project file has applied for one namespace.
type inventory struct {
	File      string `json:"file"`
	Namespace string `json:"namespace"`
	Objects   []ref  `json:"objects,omitempty"`
	// Leftovers have left the file, and still exist.
	Leftovers []ref `json:"leftovers,omitempty"`
}

func (i inventory) all() []ref { return slices.Concat(i.Objects, i.Leftovers) }

func (i inventory) configMap() *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: inventoryNamespace, Name: "tsbup-project-" + digest([]string{i.File, i.Namespace})}}
}

// inventoryUpdate stores a project's inventory, and drops those that it had under other paths.
type inventoryUpdate struct {
	current inventory
	former  []inventory
}

func templateRef(namespace, name string) ref {
	return ref{templatev1.GroupVersion.Group, "Template", namespace, name}
}

func (r ref) isTemplate() bool { return r == templateRef(r.Namespace, r.Name) }

func listInventories(ctx context.Context, c client.Reader) ([]inventory, error) {
	var list corev1.ConfigMapList
	if err := c.List(ctx, &list, client.InNamespace(inventoryNamespace), client.HasLabels{inventoryLabel}); err != nil {
		return nil, fmt.Errorf("list the projects' inventories: %w", err)
	}
	var inventories []inventory
	for _, item := range list.Items {
		var i inventory
		if json.Unmarshal([]byte(item.Data[inventoryKey]), &i) == nil { // A spoilt one is written again.
			inventories = append(inventories, i)
		}
	}
	return inventories, nil
}

func (o *observer) observeInventories(ctx context.Context, want *wanted, have *observed) (err error) {
	if want.file == "" {
		return nil
	}
	if have.inventories, err = listInventories(ctx, o.kube); err != nil {
		return err
	}
	var refs, charts []ref
	scopes := scopeCache{kube: o.kube}
	for _, i := range have.inventories {
		// An object may have been listed before the cluster knew its kind, and so its scope.
		for j, r := range i.Objects {
			if !r.isChart() {
				i.Objects[j].Namespace = scopes.namespaceOf(r.groupKind(), r.Namespace)
			}
		}
		for _, r := range i.all() {
			wantedTemplate := r.isTemplate() && slices.Contains(want.templates, wantedTemplate{r.Name, true})
			switch {
			case i.Namespace != want.namespace || want.object(r) != nil || wantedTemplate || want.hasChart(r):
			case r.isChart():
				charts = append(charts, r)
			default:
				refs = append(refs, r)
			}
		}
	}
	if have.recorded, err = o.getAll(ctx, refs); err != nil {
		return err
	}
	if len(have.recorded) > 0 {
		if have.claimOwners, err = listClaimOwners(ctx, o.kube); err != nil {
			return err
		}
	}
	return o.observeLeftoverCharts(ctx, charts, have.recorded)
}

// listClaimOwners leaves out pods, whose claims are scratch space.
func listClaimOwners(ctx context.Context, c client.Reader) (map[types.UID]bool, error) {
	var claims corev1.PersistentVolumeClaimList
	if err := c.List(ctx, &claims); err != nil {
		return nil, fmt.Errorf("list claims: %w", err)
	}
	owners := map[types.UID]bool{}
	for _, claim := range claims.Items {
		for _, owner := range claim.OwnerReferences {
			owners[owner.UID] = owner.Kind != kindPod
		}
	}
	return owners, nil
}

func (a *applier) saveInventory(ctx context.Context) error {
	update := a.plan.inventory
	if update == nil {
		return nil
	}
	drop := update.former
	if len(update.current.all()) == 0 {
		drop = append(drop, update.current)
	} else {
		stored := update.current.configMap()
		_, err := controllerutil.CreateOrUpdate(ctx, a.kube, stored, func() error {
			data, err := json.Marshal(update.current)
			stored.Labels, stored.Data = map[string]string{inventoryLabel: "true"}, map[string]string{inventoryKey: string(data)}
			return err
		})
		if err != nil {
			return fmt.Errorf("store the project's inventory: %w", err)
		}
	}
	for _, i := range drop {
		if err := a.kube.Delete(ctx, i.configMap()); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete the inventory of %s: %w", i.File, err)
		}
	}
	return nil
}
