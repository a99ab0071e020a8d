package compose

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"
	"github.com/docker/go-units"

	"github.com/tsbup/tsbup/internal/template/compose/podinit"
)

// NodeMount is a folder of this machine that the nodes have at Node.
type NodeMount struct{ Host, Node string }

// nodePaths describe a machine and not a project, so a service gets the node's.
var nodePaths = []string{"/proc", "/sys", "/run", "/var/run", "/var/log", "/var/lib/docker", "/lib/modules", "/usr/lib/modules", "/usr/src", "/boot"}

type mountKind int

const (
	// volumeMount is a named or an anonymous volume.
	volumeMount mountKind = iota
	// copyMount is a copy of a file or a folder of this machine, or of a config.
	copyMount
	secretMount
	nodeMount
	tmpfsMount
)

// mount is something that the container has at a path.
type mount struct {
	kind     mountKind
	target   string
	readOnly bool

	// claim, and the folder dir on it, hold what has to last. subPath is the part of that to mount.
	claim, dir, subPath string
	noCopy              bool
	// source is a path on this machine, or on the node. Without one, a file has content.
	source  string
	content []byte
	mode    fs.FileMode
	owner   *podinit.Owner
	size    types.UnitBytes
}

// planMounts returns the service's mounts, in the order of their targets.
func (t *translator) planMounts() []mount {
	mounts := slices.Concat(t.ownVolumes(), t.tmpfs(), t.fileReferences())
	for _, from := range t.service.VolumesFrom {
		name, mode, _ := strings.Cut(strings.TrimPrefix(from, types.ServicePrefix), ":")
		peer := t.peers[name]
		if peer == nil || strings.HasPrefix(from, types.ContainerPrefix) {
			t.refuse(at("volumes_from"), "a pod cannot have the volumes of the engine's containers", "name a service")
			continue
		}
		for _, m := range peer.mounts {
			if m.readOnly = m.readOnly || mode == "ro"; m.kind != tmpfsMount {
				mounts = append(mounts, m)
			}
		}
	}
	for _, target := range t.image.Volumes {
		mounts = append(mounts, t.anonymousVolume(path.Clean(target)))
	}
	if t.service.ShmSize > 0 {
		mounts = append(mounts, mount{kind: tmpfsMount, target: "/dev/shm", size: t.service.ShmSize})
	}
	// Of several with one target, the first counts.
	slices.SortStableFunc(mounts, func(a, b mount) int { return strings.Compare(a.target, b.target) })
	return slices.CompactFunc(mounts, func(a, b mount) bool { return a.target == b.target })
}

func (t *translator) ownVolumes() []mount {
	var mounts []mount
	for _, v := range t.service.Volumes {
		key := at("volumes", v.Target)
		m, ok := mount{target: v.Target}, true
		switch {
		case !path.IsAbs(v.Target) || v.Target == "/":
			t.refuse(key, fmt.Sprintf("nothing can be mounted at %q", v.Target), "give an absolute path")
			continue
		case v.Type == types.VolumeTypeBind:
			m, ok = t.bind(key, v)
		case v.Type == types.VolumeTypeVolume && v.Source == "":
			m = t.anonymousVolume(v.Target)
		case v.Type == types.VolumeTypeVolume:
			m, ok = t.namedVolume(key, v)
		case v.Type == types.VolumeTypeTmpfs:
			if m.kind = tmpfsMount; v.Tmpfs != nil {
				m.size = v.Tmpfs.Size
				if v.Tmpfs.Mode != 0 {
					t.warn(key, "the mode of a tmpfs is left out: anyone may write to it", "")
				}
			}
		default:
			t.refuse(key, "a pod cannot have a volume of type "+v.Type, "")
			continue
		}
		if v.Volume != nil {
			m.noCopy, m.subPath = v.Volume.NoCopy, v.Volume.Subpath
		}
		if m.readOnly = v.ReadOnly; ok {
			mounts = append(mounts, m)
		}
	}
	return mounts
}

// anonymousVolume lasts as long as the service, as it does under Compose.
func (t *translator) anonymousVolume(target string) mount {
	return mount{kind: volumeMount, target: target, claim: t.ownClaim(), dir: digest(target)}
}

func (t *translator) ownClaim() string { return t.Name + "-volumes" }

func (t *translator) namedVolume(key []string, v types.ServiceVolumeConfig) (mount, bool) {
	volume := t.model.Volumes[v.Source]
	m := mount{kind: volumeMount, target: v.Target, claim: objectName(cmp.Or(volume.Name, v.Source))}
	for _, name := range slices.Sorted(maps.Keys(t.model.Volumes)) {
		if other := t.model.Volumes[name]; other.Name != volume.Name && objectName(other.Name) == m.claim && v.Source > name {
			t.refuse(key, fmt.Sprintf("volumes %s and %s would be one claim, since its name cannot have an underscore", name, v.Source), "rename one")
		}
	}
	switch device := boundDevice(volume); {
	case device != "":
		v.Source = t.model.RelativePath(device)
		return t.bind(key, v)
	case volume.DriverOpts["type"] == "tmpfs":
		m = mount{kind: tmpfsMount, target: v.Target}
		t.warn(key, "volume "+v.Source+" is a tmpfs of this service's own", "")
	case bool(volume.External):
		t.warn(key, fmt.Sprintf("external volume %s is claim %s here, without what the engine's volume holds", v.Source, m.claim), "")
	case volume.Driver != "" && volume.Driver != "local", len(volume.DriverOpts) > 0:
		t.warn(key, "the driver of volume "+v.Source+" is left out: it is a plain volume, and starts empty", "")
	}
	return m, true
}

// boundDevice returns the folder that a named volume stands for, if it is such a one.
func boundDevice(volume types.VolumeConfig) string {
	if strings.Contains(volume.DriverOpts["o"], "bind") {
		return volume.DriverOpts["device"]
	}
	return ""
}

func (t *translator) bind(key []string, v types.ServiceVolumeConfig) (mount, bool) {
	source := filepath.Clean(v.Source)
	m, slashed, found := mount{kind: copyMount, target: v.Target, source: source, owner: t.owner()}, filepath.ToSlash(source), t.sources[source]
	switch {
	case slashed == unsetSource:
		t.miss(key, "the source of "+v.Target+" is empty, since its variable is not set", "")
		return m, false
	case found.kind == special && !within(slashed, "/dev"), strings.HasSuffix(slashed, ".sock"), strings.HasSuffix(slashed, "docker_engine"):
		t.refuse(key, "a pod cannot reach the socket "+slashed+" of this machine", "leave the service out, by listing the others in compose.services")
		return m, false
	case within(slashed, "/dev") && !slices.Contains([]string{"/dev/null", "/dev/shm", "/dev/random", "/dev/urandom"}, slashed):
		t.refuse(key, "a pod cannot have the device "+slashed+" of this machine", "")
		return m, false
	}

	for _, shared := range t.NodeMounts {
		if rest, err := filepath.Rel(shared.Host, source); err == nil && filepath.IsLocal(rest) && found.kind != absent {
			return mount{kind: nodeMount, target: v.Target, source: path.Join(shared.Node, filepath.ToSlash(rest))}, true
		}
	}
	relative, err := filepath.Rel(t.model.WorkingDir, source)
	inProject := err == nil && filepath.IsLocal(relative)
	if !inProject && (slashed == "/" || within(slashed, "/dev") || slices.ContainsFunc(nodePaths, func(dir string) bool { return within(slashed, dir) })) {
		t.warn(key, slashed+" is the node's, and not this machine's", "")
		return mount{kind: nodeMount, target: v.Target, source: slashed}, true
	}

	switch {
	case found.kind == regular && !v.ReadOnly:
		m.claim, m.dir = t.ownClaim(), "file-"+digest(v.Target)
	case found.kind != regular && t.written(source):
		// It is named after its source, so that services share what one of them writes.
		id := filepath.ToSlash(cmp.Or(relative, source))
		m.claim = objectName(t.model.Name + "-" + strings.ToLower(filepath.Base(source)) + "-" + digest(id))
		if id == "." {
			m.claim = objectName(t.model.Name + "-" + digest(id))
		}
	}
	switch {
	case found.kind == absent:
		t.warn(key, fmt.Sprintf("there is no %s, so %s starts as an empty folder in the cluster", shown(source), v.Target), "")
	case t.isDataFolder(source):
		t.warn(key, fmt.Sprintf("%s is copied once, and the server's data then lives in the cluster", shown(source)), "")
	case found.kind == folder && !v.ReadOnly:
		t.warn(key, fmt.Sprintf("%s is copied at each start, and what the service writes stays in the cluster", shown(source)),
			"add :ro, or share the folder with the mounts key of tsbup.yaml")
	}
	if writer, written := t.unseenWriter(source); writer != "" {
		t.warn(key, fmt.Sprintf("%s is a copy of its own, which lacks what service %s writes to %s", shown(source), writer, shown(written)),
			"mount the same folder in both, or share it with the mounts key of tsbup.yaml")
	}
	return m, true
}

// unseenWriter returns another service that may write to source through a mount of which it has
// another copy: one of a folder around source, or of the same file. It also returns that mount's source.
func (t *translator) unseenWriter(source string) (service, written string) {
	isFile := t.sources[source].kind == regular
	for _, name := range t.model.ServiceNames() {
		for _, v := range t.model.Services[name].Volumes {
			other := t.hostPath(v)
			if name == t.Source || v.ReadOnly || other == "" {
				continue
			}
			if isFile && other == source || !isFile && other != source && within(filepath.ToSlash(source), filepath.ToSlash(other)) {
				return name, other
			}
		}
	}
	return "", ""
}

// written reports whether any service may write to a path of this machine.
func (t *translator) written(source string) bool {
	for _, service := range t.model.Services {
		for _, v := range service.Volumes {
			if !v.ReadOnly && t.hostPath(v) == source {
				return true
			}
		}
	}
	return false
}

// isDataFolder reports whether a well-known server keeps its data in a folder of this machine.
// What changes there later was written by another server, and would ruin the copy.
func (t *translator) isDataFolder(source string) bool {
	for _, peer := range t.peers {
		for _, v := range peer.service.Volumes {
			if t.hostPath(v) == source && t.sources[source].kind != regular && peer.holdsData(v.Target) {
				return true
			}
		}
	}
	return false
}

func (t *translator) tmpfs() []mount {
	var mounts []mount
	for _, text := range t.service.Tmpfs {
		target, options, _ := strings.Cut(text, ":")
		m := mount{kind: tmpfsMount, target: path.Clean(target)}
		for option := range strings.SplitSeq(options, ",") {
			name, value, _ := strings.Cut(option, "=")
			size, err := units.RAMInBytes(value)
			switch {
			case name == "size" && err == nil:
				m.size = types.UnitBytes(size)
			case name == "ro":
				m.readOnly = true
			case !slices.Contains([]string{"", "rw", "exec", "mode=1777", "mode=777", "mode=0777"}, option):
				t.warn(at("tmpfs", target), "option "+option+" is left out", "")
			}
		}
		mounts = append(mounts, m)
	}
	return mounts
}

// fileReferences returns the mounts of the service's secrets and configs.
func (t *translator) fileReferences() []mount {
	var mounts []mount
	for _, secret := range t.service.Secrets {
		mounts = append(mounts, t.fileReference(secretMount, "secrets", "/run/secrets", types.FileReferenceConfig(secret), types.FileObjectConfig(t.model.Secrets[secret.Source])))
	}
	for _, config := range t.service.Configs {
		mounts = append(mounts, t.fileReference(copyMount, "configs", "/", types.FileReferenceConfig(config), types.FileObjectConfig(t.model.Configs[config.Source])))
	}
	return mounts
}

func (t *translator) fileReference(kind mountKind, key, dir string, ref types.FileReferenceConfig, object types.FileObjectConfig) mount {
	m := mount{kind: kind, target: path.Clean(cmp.Or(ref.Target, ref.Source)), readOnly: true, content: []byte(object.Content), mode: 0o444, owner: &podinit.Owner{}}
	if !path.IsAbs(m.target) {
		m.target = path.Join(dir, m.target)
	}
	found := t.sources[object.File]
	_, isSet := t.model.Environment[object.Environment]
	switch {
	case bool(object.External):
		t.refuse(at(key, ref.Source), ref.Source+" is external, and only a swarm has those", "give it a file or a variable")
	case object.Name == "":
		t.refuse(at(key, ref.Source), ref.Source+" has no content", "write it as {source: "+ref.Source+", file: PATH}")
	case object.Environment != "" && !isSet:
		t.miss(at(key, ref.Source), "variable "+object.Environment+" is not set", "")
	case object.File == "":
	case found.kind == folder:
		m.source = object.File
	case found.err != nil:
		t.miss(at(key, ref.Source), fmt.Sprintf("read %s: %v", shown(object.File), found.err), "")
	default:
		m.content, m.mode = found.content, m.mode|found.mode&0o111
	}

	if ref.Mode != nil {
		m.mode = fs.FileMode(*ref.Mode).Perm()
		m.owner = cmp.Or(t.owner(), m.owner)
	}
	if uid, err := strconv.Atoi(ref.UID); err == nil {
		m.owner.UID = uid
	}
	if gid, err := strconv.Atoi(ref.GID); err == nil {
		m.owner.GID = gid
	}
	return m
}

// within reports whether name is dir or below it.
func within(name, dir string) bool {
	return name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}
