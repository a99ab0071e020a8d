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
	if info, ok := debug.ReadBuildInfo(); ok {
		// tsbup is a dependency in a program that uses package bootstrap.
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Replace == nil && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "v0.0.0-dev"
}

const module = "github.com/tsbup/tsbup"
