package services

import (
	"fmt"
	"testing"
)

func TestABadQuantityOrCountIsRefusedByName(t *testing.T) {
	s := newSchema(raw(`{"properties": {
		"VOLUME":  {"type": "string", "x-numbers": [{"kind": "quantity", "minimum": "1", "required": true}]},
		"MEMORY":  {"type": "string", "x-numbers": [{"kind": "quantity", "minimum": "16Mi"}]},
		"MB":      {"type": "string", "x-numbers": [{"kind": "quantity", "unit": "Mi", "minimum": "1Mi", "orZero": true}]},
		"COUNT":   {"type": "string", "x-numbers": [{"kind": "integer", "json": true, "minimum": "0", "maximum": "2147483647"}]},
		"REQUEST": {"type": "string", "default": "1", "x-numbers": [{"kind": "quantity"}]},
		"LIMIT":   {"type": "string", "default": "2", "x-numbers": [{"kind": "quantity", "atLeast": "REQUEST"}]}}}`))
	for _, test := range []struct{ name, value, want string }{
		{"VOLUME", "5GB", "VOLUME must be a quantity, such as 2, 512Mi or 5Gi"},
		{"VOLUME", "lots", "VOLUME must be a quantity, such as 2, 512Mi or 5Gi"},
		{"VOLUME", "1e999999999", "VOLUME must be a quantity, such as 2, 512Mi or 5Gi"},
		{"VOLUME", "0", "VOLUME must be at least 1"},
		{"VOLUME", "", "VOLUME must not be empty"},
		{"VOLUME", " 1.5G ", ""},
		{"MEMORY", "512", "MEMORY must be at least 16Mi"},
		{"MEMORY", "536870912", ""},
		{"MEMORY", "", ""},
		{"MB", "512", ""},
		{"MB", "0", ""},
		{"MB", "512Mi", "MB must be a number of Mi, without the unit"},
		{"COUNT", "-1", "COUNT must be at least 0"},
		{"COUNT", "1.5", "COUNT must be a whole number"},
		{"COUNT", "4294967296", "COUNT must be at most 2147483647"},
		{"COUNT", "0", ""},
		{"COUNT", "+2", ""},
		{"COUNT", "2.0", ""},
		{"COUNT", `"2"`, ""},
		{"COUNT", "null", ""},
		{"LIMIT", "500m", "LIMIT must be at least as much as REQUEST"},
		{"REQUEST", "3", "LIMIT must be at least as much as REQUEST"},
	} {
		want := "<nil>"
		if test.want != "" {
			want = "parameter " + test.want
		}
		if _, err := s.complete(map[string]any{test.name: test.value}, false); fmt.Sprint(err) != want {
			t.Errorf("%s=%q: got %v, want %s", test.name, test.value, err, want)
		}
	}
	if _, err := s.complete(map[string]any{"LIMIT": "500m"}, true); err != nil {
		t.Errorf("a Secret may hold a smaller REQUEST, but got %v", err)
	}
}
