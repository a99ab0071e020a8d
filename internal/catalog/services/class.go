package services

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/template"
)

// Entry is what a [Class] and a [Plan] have in common.
type Entry struct {
	// Name is the name to order it by.
	Name        string `json:"name"`
	DisplayName string `json:"displayName,omitempty"`
	Description string `json:"description"`
	// Namespace is empty if it is offered to the whole cluster.
	Namespace string `json:"namespace,omitempty"`
	Broker    string `json:"broker"`
	// Traits are its tags, and its labels as KEY=VALUE.
	Traits   []string `json:"traits,omitempty"`
	Bindable bool     `json:"bindable"`
	// Default marks the one that is taken when several would do.
	Default     bool `json:"default,omitempty"`
	UserDefined bool `json:"userDefined,omitempty"`
	// Removed is true if the broker has dropped it, and it only serves existing instances.
	Removed  bool     `json:"removed,omitempty"`
	Defaults Defaults `json:"defaults,omitzero"`
}

// Class is a kind of service that can be ordered.
type Class struct {
	Entry
	LongDescription  string `json:"longDescription,omitempty"`
	DocumentationURL string `json:"documentationURL,omitempty"`
	// Icon is a URL, or the name of one of OpenShift's icons.
	Icon string `json:"icon,omitempty"`
	// Problems say why the class cannot run, if it cannot.
	Problems []string `json:"problems,omitempty"`
	// Images are those that an instance runs by default, if the broker tells.
	Images []string `json:"images,omitempty"`
	Plans  []Plan   `json:"plans"`
}

// Plan is one way to have a [Class].
type Plan struct {
	Entry
	Class          string      `json:"class"`
	Free           bool        `json:"free"`
	Parameters     []Parameter `json:"parameters,omitempty"`
	BindParameters []Parameter `json:"bindParameters,omitempty"`
}

// metadataOf returns what we read of a broker's free-form metadata on a service or plan.
func metadataOf(entry v1beta1.CatalogEntry) template.ServiceMetadata {
	return decodeLoosely[template.ServiceMetadata](entry.EntrySpec().ExternalMetadata)
}

// decodeLoosely returns as much of raw as fits a T. Brokers write these
// documents freely, and one odd field should not hide the others.
func decodeLoosely[T any](raw *runtime.RawExtension) T {
	var value T
	if raw != nil {
		decoder := json.NewDecoder(strings.NewReader(string(raw.Raw)))
		decoder.UseNumber()
		_ = decoder.Decode(&value)
	}
	return value
}

func (c *Client) entryView(entry v1beta1.CatalogEntry) Entry {
	spec := entry.EntrySpec()
	return Entry{
		Name:        spec.ExternalName,
		DisplayName: metadataOf(entry).DisplayName,
		Description: spec.Description,
		Namespace:   entry.GetNamespace(),
		Broker:      entry.BrokerName(),
		Traits:      labelTraits(entry),
		Default:     isDefault(entry),
		UserDefined: !lookup.Managed(entry),
		Removed:     entry.EntryStatus().RemovedFromBrokerCatalog,
		Defaults:    c.defaultsView(spec),
	}
}

func (c *Client) classView(name string, class v1beta1.Class, plans []v1beta1.Plan) Class {
	about := metadataOf(class)
	view := Class{
		Entry:            c.entryView(class),
		LongDescription:  about.LongDescription,
		DocumentationURL: about.DocumentationURL,
		Icon:             cmp.Or(about.ImageURL, about.IconClass),
		Problems:         about.Problems,
		Images:           about.Images,
		Plans:            []Plan{},
	}
	view.Name = name
	view.Traits = slices.Concat(class.ClassSpec().Tags, view.Traits)
	view.Bindable = class.ClassSpec().Bindable
	for _, plan := range plans {
		view.Plans = append(view.Plans, c.planView(name, offer{class, plan}))
	}
	slices.SortFunc(view.Plans, func(a, b Plan) int { return strings.Compare(a.Name, b.Name) })
	return view
}

func (c *Client) planView(className string, o offer) Plan {
	view := Plan{
		Entry:          c.entryView(o.plan),
		Class:          className,
		Free:           o.plan.PlanSpec().Free,
		Parameters:     o.provisionSchema().parameters(c.ShowSecrets),
		BindParameters: o.bindSchema().parameters(c.ShowSecrets),
	}
	view.Bindable = o.bindable()
	return view
}
