package project

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/template/compose"
)

// parametersKey is the key of a container's parameters in their Secret.
const parametersKey = "parameters"

// container is a service from a Compose file or an image, translated for one cluster.
// From here on it is a template and an order like any other, with attachments (attachments.go).
type container struct {
	compose.Service
	// id is the external ID that its instance has, or is going to have.
	id string
	// parameters is among the attachments. In the instance itself, any viewer of the namespace could read them.
	parameters *corev1.Secret
}

// translateContainers runs once, before the first observation, and adds their templates to the project's.
func (o *observer) translateContainers(ctx context.Context) error {
	if o.translated != nil || len(o.sources) == 0 {
		return nil
	}
	ids, err := o.instanceIDs(ctx)
	if err != nil {
		return err
	}
	o.translated = map[string]*container{}
	bundle := *o.templates
	for _, source := range o.sources {
		options := source.options
		options.Namespace, options.InitImage, options.InstanceIDs = o.Namespace, o.InitImage, ids
		if source.WantsHostAddress() && o.HostAddress != nil && o.kube != nil {
			if options.HostAddress, err = o.HostAddress(ctx); err != nil {
				return err
			}
		}
		for _, service := range source.Translate(options) {
			o.translated[service.Name] = newContainer(service, ids[service.Name])
			bundle.Templates = append(slices.Clip(bundle.Templates), service.Template)
		}
		o.composeNotes = append(o.composeNotes, source.Notes...)
	}
	o.templates = &bundle
	return nil
}

// instanceIDs makes up the IDs of the instances that do not exist yet. It refuses to take the
// place of another project's, since its own services would then use that project's data.
func (o *observer) instanceIDs(ctx context.Context) (map[string]string, error) {
	ids, have := map[string]string{}, &observed{services: map[string]liveService{}}
	for name := range o.containers {
		ids[name] = string(uuid.NewUUID())
	}
	if o.kube == nil {
		return ids, nil
	}
	var instances v1beta1.ServiceInstanceList
	if err := ignoreNoMatch(o.kube.List(ctx, &instances, client.InNamespace(o.Namespace))); err != nil {
		return nil, services.Explain(err)
	}
	for _, instance := range instances.Items {
		if instance.DeletionTimestamp == nil {
			ids[instance.Name], have.services[instance.Name] = instance.Spec.ExternalID, liveService{mark: markOf(&instance)}
		}
	}
	files := locateFiles(o.env.Path, have)
	for _, name := range sortedKeys(o.containers) {
		if mark := have.services[name].mark; mark.file != "" && files[mark.file] == elsewhere {
			return nil, failure.Hint(fmt.Errorf("service %s in namespace %s belongs to the project in %s", name, o.Namespace, filepath.Dir(mark.file)),
				"give this one another namespace or cluster, with -n or --name, or in %s", config.LocalFileName)
		}
	}
	return ids, nil
}

func newContainer(service compose.Service, id string) *container {
	data, _ := json.Marshal(service.Parameters) // Strings always encode.
	c := &container{Service: service, id: id, parameters: &corev1.Secret{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		// A new name makes an edit the user's own request, and not a change that any editor of Secrets could have made.
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-parameters-%.5x", service.Name, sha256.Sum256(append(data, id...)))},
		Immutable:  new(true),
		Data:       map[string][]byte{parametersKey: data},
	}}
	c.Attachments = append(slices.Clip(c.Attachments), c.parameters)
	return c
}

func (c *container) order() services.Order {
	return services.Order{
		Name: c.Name, Class: c.Template.Name, ExternalID: c.id,
		ParametersFrom: []v1beta1.SecretKeyReference{{Name: c.parameters.Name, Key: parametersKey}}, SecretsChecked: true,
	}
}

// planContainers tells of what differs from Compose when a service is made or changed, and not at every start.
func (p *planner) planContainers() {
	for _, note := range p.want.composeNotes {
		p.warnf("%s", note)
	}
	for _, name := range sortedKeys(p.want.services) {
		if c := p.want.services[name].container; c != nil && len(p.services[name].changes) > 0 {
			for _, note := range c.Notes {
				p.warnf("%s", note)
			}
		}
	}
}

// isContainerClass reports whether a template was made for one service.
func (o *observer) isContainerClass(name string) bool {
	for _, c := range o.translated {
		if c.Template.Name == name {
			return true
		}
	}
	return false
}

// asUsersSee leaves out the containers' templates, which the user never wrote.
func (o *observer) asUsersSee(changes []Change) []Change {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Kind == kindTemplate && o.isContainerClass(c.Name) })
	for i, change := range changes {
		if c := o.translated[change.Name]; c != nil && change.Kind == kindService {
			changes[i].Detail = strings.Replace(change.Detail, "template "+c.Template.Name, "its settings, files or image, or a service that it follows", 1)
		}
	}
	return changes
}
