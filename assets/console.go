package assets

import "embed"

// Console holds, in the folder console, the page that "tsbup console" serves.
//
//go:embed console
var Console embed.FS
