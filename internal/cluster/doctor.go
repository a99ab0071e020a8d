package cluster

import (
	"context"

	"github.com/tsbup/tsbup/internal/cluster/doctor"
	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/cluster/node"
)

// Doctor checks this machine, the engine and the cluster against opts. fix says what to do about a cluster that is unwell.
func Doctor(ctx context.Context, opts Options, fix func(*Cluster) string) ([]doctor.Finding, error) {
	t, spec, err := newTargetWithSpec(opts)
	if err != nil {
		return nil, err
	}
	return t.examine(ctx, spec, fix), ctx.Err()
}

func (t *target) examine(ctx context.Context, spec *node.Spec, fix func(*Cluster) string) []doctor.Finding {
	findings := []doctor.Finding{doctor.FromError("kubeconfig", t.kubeconfig.Check(), t.kubeconfig.Primary()), doctor.Proxy()}
	if !t.own() {
		return append(findings, t.examineCluster(ctx, fix)...)
	}

	e, err := engine.Connect(ctx)
	if err != nil {
		return append(findings, doctor.FromError("engine", err, ""))
	}
	defer e.Close()
	info, err := e.Info(ctx)
	findings = append(findings, doctor.FromError("engine", err, e.Command+" at "+e.String()))
	if err != nil {
		return findings
	}
	findings = append(findings, doctor.Engine(info)...)

	nodes, err := node.Find(ctx, e, t.Name)
	if err != nil {
		return append(findings, doctor.FromError("cluster", err, ""))
	}
	findings = append(findings, doctor.Machine(ctx, nodes, info, max(len(nodes.Nodes()), len(spec.Config(t.Name).Nodes)))...)
	if nodes.Exists() {
		findings = append(findings, doctor.FromError("ports", nodes.CheckPorts(), "none is in the way"))
	} else {
		findings = append(findings, doctor.FromError("ports", spec.Preflight(e.Endpoint), "none is in the way"))
	}
	return append(findings, t.examineCluster(ctx, fix)...)
}

func (t *target) examineCluster(ctx context.Context, fix func(*Cluster) string) []doctor.Finding {
	status, err := Status(ctx, t.Options)
	if err != nil {
		return []doctor.Finding{doctor.FromError("cluster", err, "")}
	}
	finding := func(check, trouble, otherwise string) doctor.Finding {
		if trouble == "" {
			return doctor.FromError(check, nil, otherwise)
		}
		return doctor.Finding{Check: check, Result: doctor.Failed, Detail: trouble, Fix: fix(status)}
	}
	findings := []doctor.Finding{finding("cluster", status.Message, status.Name+" is "+string(status.State))}
	for _, c := range status.Components {
		findings = append(findings, finding(c.Name, c.Message, c.Health()))
	}
	return findings
}
