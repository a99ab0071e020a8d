package compose

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/compose-spec/compose-go/v2/types"
)

type fileKind int

const (
	absent fileKind = iota
	regular
	folder
	// special is a socket, a pipe or a device.
	special
)

// hostFile is what is at a path of this machine. Only that of a secret or a config has content.
type hostFile struct {
	kind    fileKind
	mode    fs.FileMode
	content []byte
	err     error
}

// statSources looks at each path that the services name, so that translation need not.
func (p *Project) statSources() {
	p.sources = map[string]hostFile{}
	for _, service := range p.model.Services {
		for _, v := range service.Volumes {
			if path := p.hostPath(v); path != "" {
				p.sources[path] = stat(path, false)
			}
		}
		if service.Build != nil {
			p.sources[service.Build.Context] = stat(service.Build.Context, false)
		}
	}
	for _, secret := range p.model.Secrets {
		p.sources[secret.File] = stat(secret.File, true)
	}
	for _, config := range p.model.Configs {
		p.sources[config.File] = stat(config.File, true)
	}
}

// hostPath returns the path of this machine that v mounts, or "".
func (p *Project) hostPath(v types.ServiceVolumeConfig) string {
	if v.Type == types.VolumeTypeBind {
		return filepath.Clean(v.Source)
	}
	if device := boundDevice(p.model.Volumes[v.Source]); device != "" {
		return filepath.Clean(p.model.RelativePath(device))
	}
	return ""
}

func stat(path string, read bool) hostFile {
	var file hostFile
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.IsDir():
		file.kind = folder
	case !info.Mode().IsRegular():
		file.kind = special
	default:
		if file.kind, file.mode = regular, info.Mode(); read {
			file.content, err = os.ReadFile(path)
		}
	}
	file.err = errors.Unwrap(err)
	return file
}
