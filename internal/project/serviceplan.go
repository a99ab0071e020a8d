package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tsbup/tsbup/internal/catalog/lookup"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/failure"
)

type servicePlan struct {
	changes []Change
	order   services.Order
	// settled is for one with nothing to do and nothing to wait for.
	settled bool
	// held is for another checkout's, which is repaired and bound but never updated.
	held, bind bool
	// obstacle is why this checkout can neither use it nor mend it.
	obstacle error
	// anew and newCredentials are what its readers have to expect.
	anew, newCredentials bool
}

func (p *planner) planServices() {
	p.services = map[string]servicePlan{}
	for _, name := range sortedKeys(p.want.services) {
		service := p.want.services[name]
		if live, exists := p.have.services[name]; live.deleting {
			p.obstacles = append(p.obstacles, fmt.Sprintf("service %s is being deleted; start waits for that, and then makes it anew", name))
		} else if exists {
			p.services[name] = p.planExistingService(name, service, live)
			continue
		}
		plan := servicePlan{order: service.order(name), anew: true, changes: []Change{{Action: Created, Kind: kindService, Name: name}}}
		if own := ownMark(p.want.file); service.inFile {
			plan.order.Labels, plan.order.Annotations = own.labels(), own.annotations()
		}
		p.services[name] = plan
	}
	if p.want.file == "" {
		return
	}
	for _, name := range sortedKeys(p.have.services) {
		mark := p.have.services[name].mark
		if p.owners.inherits(mark) || p.want.services[name].inFile && p.owners.of(mark).canAdopt(mark) {
			p.adoptions = append(p.adoptions, name)
		}
	}
	p.warnOfOtherCheckouts()
}

func (p *planner) planExistingService(name string, service wantedService, live liveService) servicePlan {
	plan := servicePlan{order: live.order, held: service.inFile && p.owners.of(live.mark) == otherCheckout}
	add := func(action Action, kind, detail string) {
		plan.changes = append(plan.changes, Change{Action: action, Kind: kind, Name: name, Detail: detail})
	}
	credentials := p.credentials(name)

	var edits []string
	for _, edit := range live.edits {
		edits = append(edits, edit.String())
		plan.newCredentials = plan.newCredentials || !plan.held && reachesCredentials(edit, credentials)
	}
	behind := p.isBehindTemplate(live)
	if behind {
		edits = append(edits, "template "+live.Template.Name)
	}
	switch state := live.Status.State; {
	case plan.held && behind:
		// Even a repair would render it from this checkout's template.
		plan.settled = true
		if live.Health.State == services.Unhealthy {
			plan.obstacle = fmt.Errorf("service %s is unhealthy (%s); repair it with tsbup start in %s", name, live.Health.Message, filepath.Dir(live.mark.file))
			p.obstacles = append(p.obstacles, plan.obstacle.Error())
		}
		return plan
	case len(edits) > 0 && !plan.held:
		add(Updated, kindService, strings.Join(edits, ", "))
	case state == services.Failed || state == services.NotUpdated:
		add(Repaired, kindService, "its last operation failed")
	case live.Health.Repairable:
		add(Repaired, kindService, live.Health.Message)
	}
	if plan.bind = live.Bindable && live.binding != services.Ready && live.binding != services.Pending; plan.bind {
		add(Created, kindBinding, "")
	}

	refused := live.refusal != nil && !plan.held
	if refused && len(p.templates) == 0 { // A template's edit may bring the parameter.
		p.obstacles = append(p.obstacles, fmt.Sprintf("service %s: %v", name, live.refusal))
	}
	secret := p.have.configs[p.secretOf(name)]
	current := !live.Bindable || live.binding == services.Ready && secret != nil && secret.GetAnnotations()[lookup.AnnotationRevision] == live.revision
	well := live.Status.Ready && (live.Health.State == services.Healthy || live.Health.State == services.HealthUnknown)
	plan.settled = len(plan.changes) == 0 && !refused && well && current

	for _, variable := range sortedKeys(service.Env) {
		if _, err := config.Variable(name, variable, service.Env[variable], credentials); err != nil && len(credentials) > 0 && len(plan.changes) == 0 {
			p.warnf("%s", strings.Join(append([]string{err.Error()}, failure.Hints(err)...), "; "))
		}
	}
	return plan
}

// isBehindTemplate judges by the template as it will be stored, if it is the project's.
func (p *planner) isBehindTemplate(live liveService) bool {
	if live.Template == nil {
		return false
	}
	if p.changesTemplate(live.Template.Name) {
		return p.have.templates[live.Template.Name].Digest != live.Template.Digest
	}
	return live.Template.Changed
}

func (p *planner) secretOf(service string) ref {
	return ref{Kind: "Secret", Namespace: p.want.namespace, Name: service}
}

// reachesCredentials guesses whether an edit changes a binding: only the broker knows. It
// serves a diff. A start restarts by what the Secret holds once the update has ended.
func reachesCredentials(edit services.Edit, credentials map[string]string) bool {
	return slices.ContainsFunc(sortedKeys(credentials), func(key string) bool {
		return strings.HasSuffix(strings.ToLower(edit.Name), strings.ToLower(key)) || edit.Was(credentials[key])
	})
}

// warnOfOtherCheckouts names the services of each checkout that this one shares any with, or a folder's name.
func (p *planner) warnOfOtherCheckouts() {
	held, related := map[string][]string{}, map[string]bool{}
	for _, name := range sortedKeys(p.have.services) {
		if mark := p.have.services[name].mark; p.owners.of(mark) == otherCheckout {
			held[mark.file] = append(held[mark.file], name)
			related[mark.file] = related[mark.file] || p.want.services[name].inFile || mark.folder == p.owners.own.folder
		}
	}
	for _, file := range sortedKeys(held) {
		if related[file] {
			p.warnf("%s owns service %s, which this checkout can use but never updates or prunes; for services of its own, give it another namespace or name in %s",
				file, strings.Join(held[file], ", "), config.LocalFileName)
		}
	}
}
