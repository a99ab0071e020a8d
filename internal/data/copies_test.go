package data

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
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

func TestAURIIsRedirectedWhateverItsDatabaseAndPasswordHold(t *testing.T) {
	for live, want := range map[string]string{
		"postgresql://u:p@db:5432/my%20caf%C3%A9?sslmode=disable": "postgresql://u:p@db:5432/copy?sslmode=disable",
		"postgresql://u:a/b@db:5432/my café":                      "postgresql://u:a/b@db:5432/copy",
	} {
		if got := (place{Database: "copy"}).redirect(map[string]string{"uri": live}, "my café", "shop")["uri"]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestABindingWhoseURIWouldStayLiveIsRefused(t *testing.T) {
	b := binding{credentials: map[string]string{"database": "app", "uri": "postgresql://app@db"}}
	s := &service{instance: &v1beta1.ServiceInstance{}, bindings: []binding{b}}
	all := newCopies([]*service{s})
	all.set(s, place{Database: "copy"})
	if got, err := all.credentials(s, b); err == nil {
		t.Errorf("got %v", got)
	}
}
