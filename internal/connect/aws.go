package connect

import "os"

// awsEndpoint is the variable that turns the AWS SDKs to another server.
const awsEndpoint = "AWS_ENDPOINT_URL_S3"

// addAWSVariables gives the SDKs' variables under their own names, for the first binding that stands in for S3.
// The list is fixed, so that a broker cannot set just any variable of the user's command.
func addAWSVariables(variables, credentials map[string]string) {
	if credentials[awsEndpoint] == "" || variables[awsEndpoint] != "" {
		return
	}
	for _, name := range []string{awsEndpoint, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION", "AWS_DEFAULT_REGION"} {
		if value, ok := credentials[name]; ok {
			variables[name] = value
		}
	}
	// The caller's token belongs to other keys, and would be sent with these.
	if os.Getenv("AWS_SESSION_TOKEN") != "" {
		variables["AWS_SESSION_TOKEN"] = ""
	}
}
