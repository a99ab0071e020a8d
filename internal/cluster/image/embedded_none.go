//go:build !embedlinux

package image

import "embed"

// embedded is empty except in a release build.
var embedded embed.FS
