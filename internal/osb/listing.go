package osb

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/util/sets"
)

// MaxPlans is the most plans that a catalog may have, over all its services.
const MaxPlans = 10_000

// Listing is a broker's catalog, sorted so that a bad service does not cost the good ones.
type Listing struct {
	Services []Service
	Invalid  []InvalidService
}

// InvalidService is an entry of a catalog that breaks the specification.
// Its ID and name are empty if they could not be read.
type InvalidService struct {
	ID, Name string
	Err      error
}

// tally counts the items of a JSON array and keeps none. Three bytes of a
// catalog can make an entry that takes hundreds, so entries are counted first.
type tally int

func (t *tally) UnmarshalJSON(data []byte) error {
	var items []struct{}
	_ = json.Unmarshal(data, &items) // Whoever decodes them reports a wrong type.
	*t += tally(len(items))
	return nil
}

func tooManyPlans() error { return fmt.Errorf("it has more than the limit of %d plans", MaxPlans) }

// Catalog fetches what the broker offers.
func (c *Client) Catalog(ctx context.Context) (Listing, error) {
	var count struct{ Services tally }
	resp, err := c.call(ctx, request{method: http.MethodGet, path: "/v2/catalog", limit: MaxCatalogBytes}, &count, http.StatusOK)
	if err != nil {
		return Listing{}, err
	}
	if count.Services > MaxPlans {
		return Listing{}, resp.malformed(tooManyPlans())
	}
	var body struct {
		Services []json.RawMessage `json:"services"`
	}
	if err := resp.decode(&body); err != nil {
		return Listing{}, err
	}
	listing, err := sortServices(body.Services)
	if err != nil {
		return Listing{}, resp.malformed(err)
	}
	return listing, nil
}

func sortServices(entries []json.RawMessage) (Listing, error) {
	if entries == nil {
		return Listing{}, errors.New("it has no list of services")
	}
	var listing Listing
	taken := sets.New[string]()
	var plans tally
	for _, entry := range entries {
		var count struct{ Plans tally }
		_ = json.Unmarshal(entry, &count) // The next reading meets the same error.
		if plans += max(count.Plans, 1); plans > MaxPlans {
			return Listing{}, tooManyPlans()
		}
		var service Service
		err := unmarshal(entry, &service)
		if err == nil {
			err = service.claim(taken)
		}
		if err != nil {
			listing.Invalid = append(listing.Invalid, InvalidService{service.ID, service.Name, err})
			continue
		}
		listing.Services = append(listing.Services, service)
	}
	return listing, nil
}

// claim checks a service, and adds to taken what must be unique in a catalog.
func (s Service) claim(taken sets.Set[string]) error {
	if s.ID == "" || s.Name == "" || s.Description == "" || len(s.Plans) == 0 {
		return errors.New("it needs an id, a name, a description and a plan")
	}
	claims := []string{fmt.Sprintf("service id %q", s.ID), fmt.Sprintf("service name %q", s.Name)}
	for _, plan := range s.Plans {
		if plan.ID == "" || plan.Name == "" || plan.Description == "" {
			return fmt.Errorf("plan %q needs an id, a name and a description", plan.Name)
		}
		claims = append(claims, fmt.Sprintf("plan id %q", plan.ID), fmt.Sprintf("plan name %q in %q", plan.Name, s.Name))
	}
	own := sets.New[string]()
	for _, claim := range claims {
		if taken.Has(claim) || own.Has(claim) {
			return fmt.Errorf("duplicate %s", claim)
		}
		own.Insert(claim)
	}
	taken.Insert(claims...)
	return nil
}
