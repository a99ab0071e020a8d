package validation

import (
	"strings"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1alpha1"
	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// valid is a valid object, which each case changes by a merge patch.
type valid struct {
	empty client.Object
	yaml  string
}

var (
	clusterBroker = valid{&v1beta1.ClusterServiceBroker{}, "{metadata: {name: b}, spec: {url: 'https://b', relistBehavior: Duration, relistRequests: 2}}"}
	localBroker   = valid{&v1beta1.ServiceBroker{}, "{metadata: {name: b, namespace: ns}, spec: {url: 'http://b', relistBehavior: Manual}}"}
	clusterClass  = valid{&v1beta1.ClusterServiceClass{}, "{metadata: {name: C}, spec: {externalName: c, externalID: c, description: d, clusterServiceBrokerName: b}}"}
	localPlan     = valid{&v1beta1.ServicePlan{}, "{metadata: {name: p, namespace: ns}, spec: {externalName: p, externalID: p, description: d, serviceBrokerName: b, serviceClassRef: {name: c}}}"}
	anInstance    = valid{&v1beta1.ServiceInstance{}, "{metadata: {name: i}, spec: {clusterServiceClassExternalName: c, externalID: i, updateRequests: 2, parameters: {a: 1}}}"}
	aBinding      = valid{&v1beta1.ServiceBinding{}, "{metadata: {name: b}, spec: {instanceRef: {name: i}, secretName: s, externalID: b}}"}
	aPlanName     = valid{&v1alpha1.PlanName{}, "{metadata: {name: Cool Plan}, spec: {serviceName: Cool, planGUID: p}}"}
)

func (v valid) with(t *testing.T, patch string) client.Object {
	t.Helper()
	check := func(text []byte, err error) []byte {
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	merged := check(jsonpatch.MergePatch(check(yaml.YAMLToJSON([]byte(v.yaml))), check(yaml.YAMLToJSON([]byte("{"+patch+"}")))))
	obj := v.empty.DeepCopyObject().(client.Object)
	check(nil, yaml.UnmarshalStrict(merged, obj))
	return obj
}

type testCase struct {
	base valid
	// fields are those that the errors name, with spaces between.
	patch, fields string
}

// run also checks that no error shows the value hunter2, which the cases put where secrets may be.
func run(t *testing.T, cases []testCase, validate func(obj, base client.Object) field.ErrorList) {
	for _, c := range cases {
		errs := validate(c.base.with(t, c.patch), c.base.with(t, ""))
		var fields []string
		for _, err := range errs {
			fields = append(fields, err.Field)
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%.100s: the error shows a secret: %v", c.patch, err)
			}
		}
		if strings.Join(fields, " ") != c.fields {
			t.Errorf("%T with %.100s: got %v, want errors on %q", c.base.empty, c.patch, errs, c.fields)
		}
	}
}

func TestCreateNamesEachWrongField(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("{a: ", depth) + "1" + strings.Repeat("}", depth) }
	run(t, []testCase{
		{clusterBroker, "", ""}, {localBroker, "", ""}, {clusterClass, "", ""}, {localPlan, "", ""}, {anInstance, "", ""}, {aBinding, "", ""}, {aPlanName, "", ""},

		{clusterBroker, "metadata: {name: Capital}, spec: {url: null}", "spec.url metadata.name"},
		{clusterBroker, "spec: {url: 'ftp://me:hunter2@b'}", "spec.url"},
		{clusterBroker, "spec: {url: 'http://b/other?'}", "spec.url"},
		{clusterBroker, "spec: {url: 'http://b/other#'}", "spec.url"},
		{clusterBroker, "spec: {relistBehavior: Never, relistRequests: -1, relistDuration: 0s}", "spec.relistBehavior spec.relistRequests spec.relistDuration"},
		{clusterBroker, "spec: {caBundle: YQ==}", "spec.caBundle"},
		{clusterBroker, "spec: {caBundle: YQ==, insecureSkipTLSVerify: true}", "spec.caBundle"},
		{clusterBroker, "spec: {authInfo: {}}", "spec.authInfo"},
		{clusterBroker, "spec: {authInfo: {basic: {secretRef: {name: s}}}}", "spec.authInfo.basic.secretRef.namespace"},
		{localBroker, "spec: {authInfo: {bearer: {secretRef: {name: s}}}}", ""},
		{localBroker, "spec: {authInfo: {basic: {secretRef: {name: s}}, bearer: {secretRef: {name: s}}}}", "spec.authInfo.bearer"},
		{clusterBroker, "spec: {catalogRestrictions: {serviceClass: ['name in (a, b)'], servicePlan: [spec.free=true, spec.clusterServiceClass.name!=a]}}", ""},
		{localBroker, "spec: {catalogRestrictions: {serviceClass: [spec.free=true, 'name in'], servicePlan: [spec.clusterServiceClass.name=a]}}",
			"spec.catalogRestrictions.serviceClass[0] spec.catalogRestrictions.serviceClass[1] spec.catalogRestrictions.servicePlan[0]"},

		{clusterClass, "spec: null", "spec.externalName spec.externalID spec.description spec.clusterServiceBrokerName"},
		{clusterClass, "spec: {externalName: 'Any name, at/all'}", ""},
		{clusterClass, "spec: {externalID: " + strings.Repeat("a", MaxIdentifierLength+1) + "}", "spec.externalID"},
		{clusterClass, "spec: {defaultBindParameters: [hunter2]}", "spec.defaultBindParameters"},
		{clusterClass, "spec: {defaultSecretTransforms: [{addKeysFrom: {secretRef: {name: s}}}]}", "spec.defaultSecretTransforms[0].addKeysFrom.secretRef.namespace"},
		{localPlan, "spec: {serviceBrokerName: null, serviceClassRef: null}", "spec.serviceBrokerName spec.serviceClassRef.name"},
		{localPlan, "spec: {defaultSecretTransforms: [{addKeysFrom: {secretRef: {name: s, namespace: ns}}}]}", ""},
		{localPlan, "spec: {defaultSecretTransforms: [{addKeysFrom: {secretRef: {name: s, namespace: other}}}]}", "spec.defaultSecretTransforms[0].addKeysFrom.secretRef.namespace"},
		{aPlanName, "metadata: {name: \"a\\tb\"}, spec: null", "spec.serviceName spec.planGUID metadata.name"},

		{anInstance, "spec: {clusterServiceClassExternalName: null}", "spec.clusterServiceClassExternalName"},
		{anInstance, "spec: {serviceClassName: c}", "spec.serviceClassName"},
		{anInstance, "spec: {clusterServicePlanName: p}", "spec.clusterServicePlanName"},
		{anInstance, "spec: {servicePlanExternalName: p}", "spec.servicePlanExternalName"},
		{anInstance, "spec: {classSelector: {matchLabels: {a: b}}}", "spec.classSelector"},
		{anInstance, "spec: {planSelector: {matchLabels: {a: b}}}", ""},
		{anInstance, "spec: {planSelector: {}}", "spec.planSelector.matchLabels"},
		{anInstance, "spec: {externalID: '..'}", "spec.externalID"},
		{anInstance, "spec: {parameters: hunter2}", "spec.parameters"},
		{anInstance, "spec: {parameters: {a: " + strings.Repeat("hunter2", MaxParametersSize/7+1) + "}}", "spec.parameters"},
		{anInstance, "spec: {parameters: " + nested(MaxParametersDepth) + "}", ""},
		{anInstance, "spec: {parameters: " + nested(MaxParametersDepth+1) + "}", "spec.parameters"},
		{anInstance, "spec: {parametersFrom: [{}, {secretKeyRef: {name: s}}]}", "spec.parametersFrom[0].secretKeyRef spec.parametersFrom[1].secretKeyRef.key"},
		{anInstance, "spec: {parametersFrom: [" + strings.Repeat("{},", MaxParameterSources+1) + "]}", "spec.parametersFrom"},

		{aBinding, "spec: {instanceRef: null, secretName: A}", "spec.instanceRef.name spec.secretName"},
		{aBinding, "spec: {secretTransforms: [{}, {addKey: {key: k, stringValue: hunter2}, removeKey: {key: k}}]}", "spec.secretTransforms[0] spec.secretTransforms[1]"},
		{aBinding, "spec: {secretTransforms: [{renameKey: {from: 'a b', to: 'c d'}}]}", "spec.secretTransforms[0].renameKey.to"},
		{aBinding, "spec: {secretTransforms: [{addKey: {key: k, jsonPathExpression: '{.a'}}]}", "spec.secretTransforms[0].addKey.jsonPathExpression"},
		{aBinding, "spec: {secretTransforms: [" + strings.Repeat("{},", MaxSecretTransforms+1) + "]}", "spec.secretTransforms"},
	}, func(obj, _ client.Object) field.ErrorList { return Create(obj) })
}

func TestUpdateNamesEachFieldThatMayNotChange(t *testing.T) {
	run(t, []testCase{
		{clusterBroker, "spec: {relistRequests: 3, url: 'http://other'}", ""},
		{clusterBroker, "spec: {relistRequests: 1}", ""},
		{clusterClass, "spec: {externalName: renamed}", ""},
		{localPlan, "spec: {externalID: other, serviceBrokerName: other}", "spec.externalID spec.serviceBrokerName"},
		{anInstance, "spec: {clusterServicePlanExternalName: big, parameters: {a: 2}}", ""},
		{anInstance, "spec: {clusterServiceClassExternalName: other}", "spec.clusterServiceClassExternalName"},
		{anInstance, "spec: {externalID: other, updateRequests: 1}", "spec.externalID"},
		{aBinding, "metadata: {labels: {a: b}}", ""},
		{aBinding, "spec: {parameters: {password: hunter2}, secretName: other}", "spec.parameters spec.secretName"},
		{aPlanName, "spec: {planGUID: other}", ""},
	}, func(obj, old client.Object) field.ErrorList { return Update(obj, old) })
}

func TestStatusNamesEachWrongField(t *testing.T) {
	run(t, []testCase{
		{anInstance, "status: {currentOperation: Update, provisionStatus: Provisioned, deprovisionStatus: Required}", ""},
		{anInstance, "status: {currentOperation: Bind, provisionStatus: Done}", "status.currentOperation status.provisionStatus"},
		{aBinding, "status: {unbindStatus: Done, lastOperation: " + strings.Repeat("a", MaxOperationLength+1) + "}", "status.lastOperation status.unbindStatus"},
	}, func(obj, _ client.Object) field.ErrorList { return Status(obj) })
}
