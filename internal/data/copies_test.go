package data

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyTheAddressIsRedirectedWhereAllIsSpelledAlike(t *testing.T) {
	live := map[string]string{
		"host": "db.shop.svc", "hostname": "db", "database": "db", "username": "db", "password": "db",
		"uri": "postgresql://db:db@db.shop.svc:5432/db?sslmode=disable", "dsn": "db:db@tcp(db:3306)/db", "conninfo": "user=db dbname=db",
	}
	want := map[string]string{
		"host": "other.shop.svc", "hostname": "other", "database": "copy", "username": "db", "password": "db",
		"uri": "postgresql://db:db@other.shop.svc:5432/copy?sslmode=disable", "dsn": "db:db@tcp(other:3306)/copy", "conninfo": "user=db dbname=copy",
	}
	got := place{Database: "copy", Services: map[string]string{"db": "other"}}.redirect(live, "db", "shop")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
