//go:build !linux

package volume

import "errors"

// Pods run the Linux build.

func copyContent(_, _ string) error { return errors.ErrUnsupported }

func flush(string) error { return errors.ErrUnsupported }
