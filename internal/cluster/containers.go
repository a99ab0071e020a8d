package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/compose-spec/compose-go/v2/types"
	"golang.org/x/sync/errgroup"

	"github.com/tsbup/tsbup/internal/cluster/engine"
	"github.com/tsbup/tsbup/internal/cluster/node"
	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/project"
	"github.com/tsbup/tsbup/internal/steps"
	"github.com/tsbup/tsbup/internal/template/compose"
)

// ImageSource gets the images of a project's Compose and image services, and tells the project what is in them.
type ImageSource struct {
	// Engine is nil for a cluster that pulls its own images. This machine's engine is then asked only what is in them, if there is one.
	Engine *engine.Engine
	// LookOnly builds and pulls nothing, and leaves out the images that the engine lacks.
	LookOnly bool
}

// Supply builds, pulls and reads the images. It changes nothing in any cluster.
func (s ImageSource) Supply(ctx context.Context, p *project.Project, r steps.Reporter) error {
	needs := p.ImageNeeds()
	if s.Engine == nil {
		needs = slices.DeleteFunc(needs, func(need compose.Need) bool { return need.Base })
		for i, need := range needs {
			if needs[i].Build = nil; need.Build != nil && !need.Named {
				return failure.Hint(failure.Usagef("service %s is built, and only a cluster that tsbup made can be given the result", need.Service),
					"push it to a registry, and name it with the image key")
			} else if need.Build != nil {
				r.Warning(fmt.Sprintf("service %s is not built: this cluster pulls %s", need.Service, need.Image))
			}
		}
		var err error
		if s.Engine, err = engine.Connect(ctx); err != nil {
			r.Warning("without a container engine, the volumes, health checks, ports and users that images declare are not known")
			return p.UseImages(nil)
		}
		defer s.Engine.Close()
	}
	images, err := s.get(ctx, needs, r)
	if err != nil {
		return err
	}
	return p.UseImages(images)
}

// get builds first and in turn, since an image may be built from another, or run by a service that only names it.
func (s ImageSource) get(ctx context.Context, needs []compose.Need, r steps.Reporter) (map[string]compose.Image, error) {
	byImage := map[string]compose.Need{}
	for _, need := range needs {
		earlier := byImage[need.Image]
		if need.Build != nil && earlier.Build == nil && !s.LookOnly {
			if _, err := s.Engine.Build(ctx, buildOf(need), func(line string) { r.Progress(need.Service + ": " + line) }); err != nil {
				return nil, fmt.Errorf("service %s: %w", need.Service, err)
			}
		}
		need.Build, need.Always, need.Accounts = cmp.Or(need.Build, earlier.Build), need.Always || earlier.Always, need.Accounts || earlier.Accounts
		byImage[need.Image] = need
	}

	var mu sync.Mutex
	images := map[string]compose.Image{}
	group, ctx := errgroup.WithContext(ctx)
	for name, need := range byImage {
		group.Go(func() error {
			found, err := s.find(ctx, need, r)
			if found != nil && err == nil {
				var image compose.Image
				image, err = s.read(ctx, found, need.Accounts)
				mu.Lock()
				defer mu.Unlock()
				images[name] = image
			}
			if err != nil {
				return fmt.Errorf("service %s: %w", need.Service, err)
			}
			return nil
		})
	}
	return images, group.Wait()
}

func (s ImageSource) find(ctx context.Context, need compose.Need, r steps.Reporter) (*engine.Image, error) {
	found, err := s.Engine.Image(ctx, need.Image)
	if err != nil || s.LookOnly || found != nil && (!need.Always || need.Build != nil) {
		return found, err
	}
	r.Progress("pulling " + need.Image)
	if found != nil {
		if err := s.Engine.Pull(ctx, need.Image); err != nil {
			return nil, err
		}
	}
	return s.Engine.Ensure(ctx, need.Image)
}

func (s ImageSource) read(ctx context.Context, found *engine.Image, accounts bool) (compose.Image, error) {
	config, err := s.Engine.Config(ctx, found)
	image := compose.Image{
		ID: found.ID, User: config.User, Entrypoint: config.Entrypoint, Cmd: config.Cmd, Env: config.Env,
		Ports: slices.Sorted(maps.Keys(config.ExposedPorts)), Volumes: slices.Sorted(maps.Keys(config.Volumes)),
	}
	if check := config.Healthcheck; check != nil {
		image.Healthcheck = compose.Healthcheck{Test: check.Test, Interval: check.Interval, Timeout: check.Timeout, StartPeriod: check.StartPeriod, Retries: check.Retries}
	}
	if err != nil || !accounts && !compose.NamesAccount(config.User) {
		return image, err
	}
	files, err := s.Engine.ReadFiles(ctx, found, "/etc/passwd", "/etc/group")
	image.Passwd, image.Group = files["/etc/passwd"], files["/etc/group"]
	return image, err
}

func buildOf(need compose.Need) engine.Build {
	from := need.Build
	build := engine.Build{
		Tags: append([]string{need.Image}, from.Tags...), Context: from.Context, Dockerfile: from.Dockerfile, DockerfileInline: from.DockerfileInline,
		Target: from.Target, Args: from.Args.ToMapping(), Labels: from.Labels, AdditionalContexts: from.AdditionalContexts,
		ExtraHosts: from.ExtraHosts.AsList(":"), CacheFrom: from.CacheFrom, Network: from.Network, NoCache: from.NoCache, Pull: from.Pull,
	}
	for _, ref := range from.Secrets {
		secret := need.Secrets[ref.Source]
		build.Secrets = append(build.Secrets, buildSecret(ref, secret))
		if secret.Environment != "" && secret.Content != "" { // It may be from .env, which the engine does not read.
			build.Env = append(build.Env, secret.Environment+"="+secret.Content)
		}
	}
	for _, key := range from.SSH {
		if key.Path == "" {
			build.SSH = append(build.SSH, key.ID)
		} else {
			build.SSH = append(build.SSH, key.ID+"="+key.Path)
		}
	}
	return build
}

func buildSecret(ref types.ServiceSecretConfig, secret types.SecretConfig) string {
	id := "id=" + cmp.Or(ref.Target, ref.Source)
	if secret.Environment != "" {
		return id + ",env=" + secret.Environment
	}
	return id + ",src=" + secret.File
}

func (s *startState) hasContainers() bool { return len(s.project.ImageNeeds()) > 0 }

// supplyImages comes before any change to the cluster, so a build that fails leaves all as it was.
func (s *startState) supplyImages(ctx context.Context, r steps.Reporter) error {
	return s.imageSource(false).Supply(ctx, s.project, r)
}

func (s *startState) lookAtImages(ctx context.Context, r steps.Reporter) error {
	if slices.ContainsFunc(s.project.ImageNeeds(), func(need compose.Need) bool { return need.Build != nil }) {
		r.Warning("a diff builds nothing, so it does not show the services that a new build would update")
	}
	return s.imageSource(true).Supply(ctx, s.project, r)
}

func (s *startState) imageSource(lookOnly bool) ImageSource {
	source := ImageSource{LookOnly: lookOnly}
	if s.own() {
		source.Engine = s.nodes.Engine()
	}
	return source
}

// nodeMounts returns the folders of this machine that the settings put in the nodes.
func (t *target) nodeMounts() []compose.NodeMount {
	spec, err := node.Parse(t.env.Settings)
	if err != nil || !t.own() {
		return nil
	}
	var mounts []compose.NodeMount
	for _, mount := range spec.Mounts() {
		mounts = append(mounts, compose.NodeMount{Host: mount.HostPath, Node: mount.ContainerPath})
	}
	return mounts
}
