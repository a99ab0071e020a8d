package console

import (
	"context"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/tsbup/tsbup/internal/catalog/services"
)

// form is the order form, as it is filled in.
type form struct {
	Name        string         `json:"name"`
	Class       string         `json:"class"`
	Plan        string         `json:"plan"`
	Scope       services.Scope `json:"scope"`
	Bind        bool           `json:"bind"`
	BindingName string         `json:"bindingName"`
	Parameters  map[string]any `json:"parameters"`
	// ShowSecrets is set when a preview is to be copied, and not shown.
	ShowSecrets bool `json:"showSecrets"`
}

func readOrder(r request) (services.Order, error) {
	var f form
	err := r.decode(&f)
	r.client.Scope, r.client.ShowSecrets = f.Scope, f.ShowSecrets
	return services.Order{Name: f.Name, Class: f.Class, Plan: f.Plan, Bind: f.Bind, BindingName: f.BindingName, Parameters: f.Parameters}, err
}

// preview is what an order would be outside the console, and what is wrong with it.
type preview struct {
	Command string `json:"command"`
	// Manifest is empty unless the order is sound.
	Manifest string `json:"manifest,omitempty"`

	mistakes
}

func (s *Server) preview(ctx context.Context, r request) (any, error) {
	order, err := readOrder(r)
	if err != nil {
		return nil, err
	}
	plan, _ := r.client.Plan(ctx, order.Class, order.Plan) // The manifest will say what is wrong.
	p := preview{Command: s.command(r.client, order, plan)}
	if manifest, err := r.client.Manifest(ctx, order); err != nil {
		p.blame(err)
	} else {
		p.Manifest = manifest.YAML()
	}
	if _, err := r.client.Instance(ctx, order.Name); err == nil {
		p.Name = "there is already an instance with this name"
	}
	if order.Bind {
		p.blame(r.client.CheckBindingName(ctx, order))
	}
	return p, nil
}

// command returns the line that places the same order from a shell.
func (s *Server) command(client *services.Client, order services.Order, plan services.Plan) string {
	lines := []string{shellescape.QuoteCommand([]string{"tsbup", "provision", order.Name, "--class", order.Class})}
	var flags []string
	if order.Plan != "" {
		flags = append(flags, "--plan", order.Plan)
	}
	if order.Bind {
		flags = append(flags, "--bind")
	}
	if order.BindingName != "" {
		flags = append(flags, "--binding-name", order.BindingName)
	}
	if client.Scope != services.AnyScope {
		flags = append(flags, "--scope", string(client.Scope))
	}
	if flags = append(flags, s.flagsFor(client.Namespace)...); len(flags) > 0 {
		lines = append(lines, shellescape.QuoteCommand(flags))
	}
	for _, name := range slices.Sorted(maps.Keys(order.Parameters)) {
		value := services.Text(order.Parameters[name])
		if !client.ShowSecrets && slices.ContainsFunc(plan.Parameters, func(p services.Parameter) bool { return p.Name == name && p.Secret }) {
			value = services.Hidden
		}
		lines = append(lines, "-p "+shellescape.Quote(name+"="+value))
	}
	return strings.Join(lines, " \\\n  ")
}

// flagsFor returns what a command needs in order to act in a namespace of the console's cluster.
func (s *Server) flagsFor(namespace string) []string {
	if namespace == "default" && s.connection().Client.Namespace == "default" {
		return s.options.Flags
	}
	return append([]string{"-n", namespace}, s.options.Flags...)
}
