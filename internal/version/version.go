// Package version tells which build of tsbup is running.
package version

import "runtime/debug"

// release is set by the linker in release builds.
var release string

// String returns the semantic version of this build, such as v1.2.3.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == module && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "v0.0.0-dev"
}

const module = "github.com/tsbup/tsbup"
