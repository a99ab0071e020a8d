package apiserver

import (
	"k8s.io/apimachinery/pkg/types"
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/kube-openapi/pkg/spec3"

	"github.com/tsbup/tsbup/internal/catalog/apiserver/openapi"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/registry"
)

// describeAPI has the server publish OpenAPI v2 and v3.
func describeAPI(config *genericapiserver.Config) {
	const title = "Service Catalog"
	namer := openapinamer.NewDefinitionNamer(registry.NewPublicScheme())
	config.OpenAPIConfig = genericapiserver.DefaultOpenAPIConfig(openapi.GetOpenAPIDefinitions, namer)
	config.OpenAPIConfig.Info.Title = title
	config.OpenAPIV3Config = genericapiserver.DefaultOpenAPIV3Config(openapi.GetOpenAPIDefinitions, namer)
	config.OpenAPIV3Config.Info.Title = title
	config.OpenAPIV3Config.PostProcessSpec = hideStrategicMerge
}

// hideStrategicMerge makes `kubectl apply` send a JSON merge patch, as it does
// for a custom resource. A strategic one cannot reach inside free-form parameters.
func hideStrategicMerge(spec *spec3.OpenAPI) (*spec3.OpenAPI, error) {
	if spec.Paths == nil {
		return spec, nil
	}
	for _, path := range spec.Paths.Paths {
		if path.Patch != nil && path.Patch.RequestBody != nil {
			delete(path.Patch.RequestBody.Content, string(types.StrategicMergePatchType))
		}
	}
	return spec, nil
}
