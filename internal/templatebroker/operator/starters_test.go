//go:build integration

package operator_test

import (
	"strings"
	"testing"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
	"github.com/tsbup/tsbup/apis/tsbup/v1alpha1"
	"github.com/tsbup/tsbup/internal/testing/testenv"
)

func TestAStarterThatAUserRemovedOrChangedIsTheirs(t *testing.T) {
	setSpec := func(spec v1alpha1.TemplateBrokerSpec) {
		edit(t, "", name, func(b *v1alpha1.TemplateBroker) { b.Spec = spec })
		testenv.Eventually(t, ready)
	}
	withoutStarters := v1alpha1.TemplateBrokerSpec{Components: []v1alpha1.Component{v1alpha1.ComponentServer, v1alpha1.ComponentRegistration}}

	must(t, env.Client.Delete(t.Context(), get[templatev1.Template](t, "templates", "redis")))
	edit(t, "templates", "mariadb", func(t *templatev1.Template) { t.Message = "mine" })
	setSpec(v1alpha1.TemplateBrokerSpec{LogLevel: 1})
	wantClasses(t, strings.Replace(starters, " redis", "", 1))

	setSpec(withoutStarters)
	wantClasses(t, "mariadb")

	setSpec(v1alpha1.TemplateBrokerSpec{})
	wantClasses(t, starters)
	mariadb := get[templatev1.Template](t, "templates", "mariadb")
	if mariadb.Message != "mine" {
		t.Errorf("the user's change was undone: %q", mariadb.Message)
	}

	must(t, env.Client.Delete(t.Context(), mariadb))
	setSpec(withoutStarters)
	wantClasses(t, "")
	setSpec(v1alpha1.TemplateBrokerSpec{})
}
