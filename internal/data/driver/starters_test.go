//go:build e2e && starters

package driver

import (
	"strings"
	"testing"
)

// These need the images of hack/with-starters.

// Its entrypoint cannot take a quote in a password.
func TestMySQL(t *testing.T) { testMySQL(t, "mysql:8.4.10", "MYSQL", "p $(w) d") }

func TestValkey(t *testing.T) { testRedis(t, "valkey/valkey:9.1.0", "valkey-cli") }

func TestMongoDB(t *testing.T) {
	c := startContainer(t, "mongodb", "grep -qx mongod /proc/1/comm && grep -q ':6989 0*:0000 0A' /proc/net/tcp", []string{"--eval"},
		"-e", "MONGO_INITDB_ROOT_USERNAME=app", "-e", "MONGO_INITDB_ROOT_PASSWORD="+password, "mongo:8.0.23")
	c.expectEmpty(true)
	c.must(c.load(Live, "\ufeffdb.t.insertMany([{v: 'é'},\r\n{v: 'b'}])"))
	c.expectEmpty(false)
	var dump strings.Builder
	c.must(c.Dump(t.Context(), Live, &dump))
	c.expect(Live, "db.t.drop()", "true")
	c.must(c.load(Live, dump.String()))
	c.expect(Live, "db.getName() + ' ' + db.t.distinct('v')", "my-app b,é")
	for seed, complaint := range map[string]string{dump.String(): "duplicate key", "nope()\ndb.t.drop()": "nope is not defined", "\nx = {;": "seed:2: SyntaxError"} {
		if err := c.load(Live, seed); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("a bad seed gave %v, want %s", err, complaint)
		}
	}
}
