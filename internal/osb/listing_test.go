package osb

import (
	"encoding/json"
	"strings"
	"testing"
)

const (
	first = `{"id":"a","name":"a","description":"d","plans":[{"id":"a1","name":"p","description":"d"}]}`
	last  = `{"id":"c","name":"c","description":"d","plans":[{"id":"c1","name":"p","description":"d"}]}`
)

func TestBadServiceIsSetAsideAndTheRestKept(t *testing.T) {
	good := strings.NewReplacer(`"a"`, `"b"`, `"a1"`, `"b1"`).Replace(first)
	for want, edit := range map[string][2]string{
		`duplicate service id "a"`:   {`"id":"b"`, `"id":"a"`},
		`duplicate service name "a"`: {`"name":"b"`, `"name":"a"`},
		`duplicate plan id "a1"`:     {`"b1"`, `"a1"`},
		`duplicate plan name "p"`:    {`}]`, `},{"id":"b2","name":"p","description":"d"}]`},
		`plan "p" needs an id`:       {`"b1"`, `""`},
		`it needs an id`:             {`"plans"`, `"plant"`},
		`"bindable" has the wrong`:   {`"plans"`, `"bindable":"yes","plans"`},
	} {
		bad := strings.Replace(good, edit[0], edit[1], 1)
		listing, err := sortServices([]json.RawMessage{[]byte(first), []byte(bad), []byte(last)})
		if err != nil || len(listing.Services) != 2 || len(listing.Invalid) != 1 || !strings.Contains(listing.Invalid[0].Err.Error(), want) {
			t.Errorf("got %+v, %v; want %s", listing, err, want)
		}
	}
}

func TestAbsentListIsNotAnEmptyCatalog(t *testing.T) {
	if _, err := sortServices(nil); err == nil {
		t.Error("an absent list was accepted")
	}
	if _, err := sortServices([]json.RawMessage{}); err != nil {
		t.Error(err)
	}
}

func FuzzCatalogYieldsOnlyDistinctServices(f *testing.F) {
	f.Add([]byte(`{"services":[` + first + "," + last + "," + first + `,null,7]}`))
	f.Add([]byte("\ufeff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var body struct{ Services []json.RawMessage }
		if (&response{body: data, limit: MaxCatalogBytes}).decode(&body) != nil {
			return
		}
		listing, _ := sortServices(body.Services)
		seen := map[string]bool{"": true}
		for _, service := range listing.Services {
			if seen[service.ID] {
				t.Errorf("service ID %q is empty or repeated", service.ID)
			}
			seen[service.ID] = true
		}
	})
}
