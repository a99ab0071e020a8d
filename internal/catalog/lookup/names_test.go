package lookup

import (
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func TestObjectNamesAreUpstreams(t *testing.T) {
	for id, want := range map[string]string{
		"0b6f3c1e-52a7-4d0e-9c55-7e1a4f8d2b90": "0b6f3c1e-52a7-4d0e-9c55-7e1a4f8d2b90",
		"ContainsCaps":                         "z43zontainsz43zaps",
		"adjacent.-specialchars":               "adjacent.z2dzspecialchars",
		"-z.":                                  "z2dzz7azz2ez",
		"thisnameisreallyreallywaytoolonghowcouldanyonepossiblyreadthisplansname": "thisnameisreallyreallywaytoolo-3f54131bf8c96c7d946ee1d7a32136dd",
	} {
		if got := ObjectName(id); got != want {
			t.Errorf("ObjectName(%q) = %q, want %q", id, got, want)
		}
	}
}

func TestAStableNameIsTheBrokersWhereItCanBe(t *testing.T) {
	if got, want := StableName("Cool Service", "big_one"), "Cool Service.big_one"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnyTextGetsValidAndDistinctNames(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("az0..--/%Z \né数")
	objectNames, stableNames := map[string]string{}, map[string]string{}
	for range 5000 {
		var runes []rune
		for range 1 + random.IntN([]int{3, 20, 300}[random.IntN(3)]) {
			runes = append(runes, alphabet[random.IntN(len(alphabet))])
		}
		text := string(runes)
		object, stable := ObjectName(text), StableName(text)
		problems := append(validation.IsDNS1123Subdomain(object), content.IsPathSegmentName(stable)...)
		if len(problems) > 0 || len(object) > 63 || StableName(stable) != stable {
			t.Fatalf("%q gives %q and %q: %s", text, object, stable, strings.Join(problems, "; "))
		}
		for name, seen := range map[*string]map[string]string{&object: objectNames, &stable: stableNames} {
			if other, ok := seen[*name]; ok && other != text {
				t.Fatalf("%q and %q both give %q", text, other, *name)
			}
			seen[*name] = text
		}
	}
}

func TestOnlyABrokersControllerReferenceMakesAnEntryManaged(t *testing.T) {
	for _, c := range []struct {
		owner metav1.OwnerReference
		want  bool
	}{
		{metav1.OwnerReference{APIVersion: "servicecatalog.k8s.io/v1beta1", Controller: new(true)}, true},
		{metav1.OwnerReference{APIVersion: "servicecatalog.k8s.io/v1beta1"}, false},
		{metav1.OwnerReference{APIVersion: "apps/v1", Controller: new(true)}, false},
	} {
		if got := Managed(&metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{c.owner}}); got != c.want {
			t.Errorf("with the owner %v: got %t", c.owner, got)
		}
	}
}
