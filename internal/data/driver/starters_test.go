//go:build e2e && starters

package driver

import "testing"

// These need the images of hack/with-starters.

// Its entrypoint cannot take a quote in a password.
func TestMySQL(t *testing.T) { testMySQL(t, "mysql:8.4.10", "MYSQL", "p $(w) d") }

func TestValkey(t *testing.T) { testRedis(t, "valkey/valkey:9.1.0", "valkey-cli") }
