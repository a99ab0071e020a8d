package engine

import (
	"path"
	"strings"

	"github.com/docker/docker/api/types/system"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// Platform is a Linux platform, in the names that Go and OCI share. The zero value is an unknown one.
type Platform struct {
	Architecture, Variant string
}

// PlatformOf returns the platform of an engine's machine.
func PlatformOf(info system.Info) Platform {
	return Platform{Architecture: strings.NewReplacer("x86_64", "amd64", "aarch64", "arm64").Replace(info.Architecture)}
}

// Known reports whether p names a platform. An image need not.
func (p Platform) Known() bool { return p.Architecture != "" }

// String returns such as "linux/arm/v7".
func (p Platform) String() string { return path.Join("linux", p.Architecture, p.Variant) }

func (p Platform) oci() ocispec.Platform {
	return ocispec.Platform{OS: "linux", Architecture: p.Architecture}
}
