//go:build !linux || race

package testcap

const enforced = false

func impose() error { return nil }
