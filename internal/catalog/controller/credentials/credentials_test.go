package credentials

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

type transforms = []v1beta1.SecretTransform

func add(key v1beta1.AddKeyTransform) v1beta1.SecretTransform {
	return v1beta1.SecretTransform{AddKey: &key}
}

func TestCredentialsBecomeKeysInTheOrderOfTheTransforms(t *testing.T) {
	other := v1beta1.ObjectReference{Namespace: "ns", Name: "other"}
	given := map[string]any{"uri": "a&b", "port": json.Number("12345678"), "tls": map[string]any{"ca": "<pem>", "on": true}, "odd key": nil}
	data, err := Data(given, transforms{
		{RemoveKey: &v1beta1.RemoveKeyTransform{Key: "odd key"}},
		{RenameKey: &v1beta1.RenameKeyTransform{From: "uri", To: "url"}},
		{RenameKey: &v1beta1.RenameKeyTransform{From: "absent", To: "url"}},
		add(v1beta1.AddKeyTransform{Key: "path", JSONPathExpression: new("{.url}:{.port}/{.tls.ca}"), StringValue: new("loses")}),
		add(v1beta1.AddKeyTransform{Key: "text", StringValue: new(""), Value: []byte("loses")}),
		add(v1beta1.AddKeyTransform{Key: "bytes", Value: []byte{0xff, 0}}),
		{AddKeysFrom: &v1beta1.AddKeysFromTransform{SecretRef: &other}},
	}, Secrets{other: {"port": []byte("1")}})
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for key, value := range data {
		got[key] = string(value)
	}
	want := map[string]string{"url": "a&b", "port": "1", "tls": `{"ca":"<pem>","on":true}`, "path": "a&b:12345678/<pem>", "text": "", "bytes": "\xff\x00"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFailureQuotesNoCredential(t *testing.T) {
	path := func(expression string) transforms {
		return transforms{add(v1beta1.AddKeyTransform{Key: "key", JSONPathExpression: &expression})}
	}
	for want, list := range map[string]transforms{
		"matches nothing":  path("{.absent}"),
		`"{.key[?(@.a)]}"`: path("{.key[?(@.a)]}"),
		"more than 1 MiB":  slices.Repeat(path("{.key}{.key}"), 64),
		"cannot be a key":  {{RenameKey: &v1beta1.RenameKeyTransform{From: "key", To: "a/b"}}},
	} {
		_, err := Data(map[string]any{"key": "hush"}, list, nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
