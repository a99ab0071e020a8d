package config

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestALaterValueReplacesOnlyItsKey(t *testing.T) {
	got := Override([]string{"a.x=1", "a.xy=2"}, SplitSet([]string{`a.x={1,2},b.y=3\,4`}))
	if diff := cmp.Diff([]string{"a.xy=2", "a.x={1,2}", `b.y=3\,4`}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNullAlsoResetsTheKeysBelowIt(t *testing.T) {
	got := Override([]string{"a.x.y=1", "a.x[0]=2", "a.xy=3", "a.z.y=4"}, []string{"a.x=null", "a.z=b=null"})
	if diff := cmp.Diff([]string{"a.xy=3", "a.z.y=4", "a.x=null", "a.z=b=null"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAChartValueInTheFileIsTakenAsWritten(t *testing.T) {
	for set, want := range map[string]Pairs{
		`{a.x: "1,a.y=2"}`:      {`a.x=1\,a.y=2`},
		`{a.x: 'C:\d,,'}`:       {`a.x=C:\\d\,\,`},
		`{a.x: '1\,2'}`:         {`a.x=1\,2`},
		`{a.x: "{1,2}"}`:        {"a.x={1,2}"},
		`{a: {x: null, y: ~}}`:  {"a.x=null", "a.y=null"},
		`["a.x=k=1,l=2,a.y=3"]`: {`a.x=k=1\,l=2`, "a.y=3"},
		`"a.x=1, 2"`:            {`a.x=1\, 2`},
	} {
		env, err := Resolve(writeProject(t, "set: "+set), Settings{})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, env.Set); diff != "" {
			t.Errorf("%s: %s", set, diff)
		}
	}
}
