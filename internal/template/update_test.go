package template

import (
	"strings"
	"testing"
)

func TestAnUpdateLeavesFixedParametersAsTheyAre(t *testing.T) {
	template := parse(t, `
metadata: {annotations: {tsbup.dev/fixed-parameters: "DATABASE, USER,PASSWORD"}}
parameters:
- {name: DATABASE, value: app}
- {name: USER, value: app}
- {name: PASSWORD, generate: expression, from: "[a-z]{20}"}
- {name: MEMORY, value: 1Gi}`)
	before := given("DATABASE", "shop")
	before.Generated = map[string]string{"PASSWORD": "first"}
	for _, test := range []struct {
		after   Options
		refused string
	}{
		{given("DATABASE", "shop", "MEMORY", "2Gi"), ""},
		{given("DATABASE", "shop", "USER", "app", "PASSWORD", "first"), ""},
		{given("DATABASE", "shop", "PASSWORD", ""), ""},
		{given("DATABASE", "shop", "USER", "", "PASSWORD", "second"), "USER, PASSWORD"},
		{given(), "DATABASE"},
	} {
		test.after.Generated = before.Generated
		var refused string
		if err := CheckUpdate(template, template, before, test.after); err != nil {
			refused, _, _ = strings.Cut(err.Error(), " cannot be changed")
		}
		if refused != test.refused {
			t.Errorf("%v: refused %q, want %q", test.after.Parameters, refused, test.refused)
		}
	}
}

func TestAStarterWithAVolumeCannotBeRenamedAwayFromIt(t *testing.T) {
	for _, starter := range starters(t) {
		durable := strings.Contains(asJSON(starter.Objects), "PersistentVolumeClaim")
		if err := CheckUpdate(starter, starter, Options{}, given("NAME", "other")); (err != nil) != durable {
			t.Errorf("%s: got %v", starter.Name, err)
		}
	}
}
