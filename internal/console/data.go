package console

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/config"
	"github.com/tsbup/tsbup/internal/data"
	"github.com/tsbup/tsbup/internal/project"
)

func (s *Server) dataOptions(r request) data.Options {
	return data.Options{Config: s.connection().Config, Namespace: r.client.Namespace}
}

// projectFile returns the path of the file that has the baseline of a namespace, or "".
func (s *Server) projectFile(r request) string {
	if r.client.Namespace != s.connection().Client.Namespace {
		return ""
	}
	return s.options.File
}

// dataTopic is what the page shows of an instance's data.
type dataTopic struct {
	Snapshots []data.Snapshot `json:"snapshots"`
	File      string          `json:"file,omitempty"`
}

func (s *Server) dataOf(ctx context.Context, r request, name string) *dataTopic {
	var instance v1beta1.ServiceInstance
	if r.client.Kube.Get(ctx, client.ObjectKey{Namespace: r.client.Namespace, Name: name}, &instance) != nil {
		return nil
	}
	return &dataTopic{data.SnapshotsOf(&instance), s.projectFile(r)}
}

func (s *Server) saveSnapshot(ctx context.Context, r request) (any, error) {
	var snapshot struct {
		Name string `json:"name"`
	}
	if err := r.decode(&snapshot); err != nil {
		return nil, err
	}
	c, err := data.New(s.dataOptions(r))
	if err != nil {
		return nil, err
	}
	return c.Save(ctx, snapshot.Name, []string{r.PathValue("name")}, false)
}

// restoreSnapshot and reset go on to their end when the page is closed.
func (s *Server) restoreSnapshot(ctx context.Context, r request) (any, error) {
	c, err := data.New(s.dataOptions(r))
	if err != nil {
		return nil, err
	}
	return c.Restore(context.WithoutCancel(ctx), r.PathValue("snapshot"), []string{r.PathValue("name")})
}

func (s *Server) reset(ctx context.Context, r request) (_ any, err error) {
	opts := s.dataOptions(r)
	if opts.Project, err = config.Load(s.projectFile(r)); err != nil {
		return nil, err
	}
	c, err := project.OpenData(ctx, opts)
	if err != nil {
		return nil, err
	}
	return c.Reset(context.WithoutCancel(ctx), []string{r.PathValue("name")})
}
