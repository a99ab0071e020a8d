package connect

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyAStandInForS3SetsTheSDKsVariables(t *testing.T) {
	t.Setenv("AWS_SESSION_TOKEN", "the caller's")
	got := map[string]string{}
	addAWSVariables(got, map[string]string{"AWS_ACCESS_KEY_ID": "real", "AWS_REGION": "eu-west-1"})
	addAWSVariables(got, map[string]string{awsEndpoint: "http://first", "AWS_ACCESS_KEY_ID": "first", "AWS_CONFIG_FILE": "/other"})
	addAWSVariables(got, map[string]string{awsEndpoint: "http://second", "AWS_ACCESS_KEY_ID": "second"})
	if diff := cmp.Diff(map[string]string{awsEndpoint: "http://first", "AWS_ACCESS_KEY_ID": "first", "AWS_SESSION_TOKEN": ""}, got); diff != "" {
		t.Error(diff)
	}
}
