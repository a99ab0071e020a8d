package apiserver

import (
	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	genericapiserver "k8s.io/apiserver/pkg/server"

	"github.com/tsbup/tsbup/internal/catalog/apiserver/openapi"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/registry"
)

// describeAPI has the server publish OpenAPI v2 and v3.
func describeAPI(config *genericapiserver.Config) {
	const title = "Service Catalog"
	namer := openapinamer.NewDefinitionNamer(registry.NewPublicScheme())
	config.OpenAPIConfig = genericapiserver.DefaultOpenAPIConfig(openapi.GetOpenAPIDefinitions, namer)
	config.OpenAPIConfig.Info.Title = title
	config.OpenAPIConfig.PostProcessSpec = hideStrategicMergeV2
	config.OpenAPIV3Config = genericapiserver.DefaultOpenAPIV3Config(openapi.GetOpenAPIDefinitions, namer)
	config.OpenAPIV3Config.Info.Title = title
	config.OpenAPIV3Config.PostProcessSpec = hideStrategicMergeV3
}
