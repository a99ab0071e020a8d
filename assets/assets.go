// Package assets holds the files that are built into tsbup.
package assets

import "embed"

// Charts has a folder under charts/ for each Helm chart.
//
//go:embed all:charts
var Charts embed.FS
