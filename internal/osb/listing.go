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

// Catalog fetches what the broker offers.
func (c *Client) Catalog(ctx context.Context) (Listing, error) {
	var body struct {
		Services []json.RawMessage `json:"services"`
	}
	resp, err := c.call(ctx, request{method: http.MethodGet, path: "/v2/catalog", limit: MaxCatalogBytes}, &body, http.StatusOK)
	if err != nil {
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
	plans := 0
	for _, entry := range entries {
		var service Service
		err := unmarshal(entry, &service)
		if plans += max(len(service.Plans), 1); plans > MaxPlans {
			return Listing{}, fmt.Errorf("it has more than the limit of %d plans", MaxPlans)
		}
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
