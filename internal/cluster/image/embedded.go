//go:build embedlinux

package image

import "embed"

// embedded holds the Linux builds that the first stage of a release put in place.
//
//go:embed embedded/tsbup-linux-*.gz
var embedded embed.FS
