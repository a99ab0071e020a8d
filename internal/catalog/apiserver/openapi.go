package apiserver

import (
	"net/http"
	"sync"

	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/mux"
	"k8s.io/apiserver/pkg/server/routes"

	"github.com/tsbup/tsbup/internal/catalog/apiserver/openapi"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/registry"
)

// describeAPI says what goes into the OpenAPI documents, v2 and v3.
func describeAPI(config *genericapiserver.Config) {
	const title = "Service Catalog"
	namer := openapinamer.NewDefinitionNamer(registry.NewPublicScheme())
	config.OpenAPIConfig = genericapiserver.DefaultOpenAPIConfig(openapi.GetOpenAPIDefinitions, namer)
	config.OpenAPIConfig.Info.Title = title
	config.OpenAPIConfig.PostProcessSpec = hideStrategicMergeV2
	config.OpenAPIV3Config = genericapiserver.DefaultOpenAPIV3Config(openapi.GetOpenAPIDefinitions, namer)
	config.OpenAPIV3Config.Info.Title = title
	config.OpenAPIV3Config.PostProcessSpec = hideStrategicMergeV3
	config.SkipOpenAPIInstallation = true // See publishOpenAPI.
}

// publishOpenAPI serves the documents, and builds them when they are first
// asked for. The library would do that at start-up, and take most of its time.
func publishOpenAPI(server *genericapiserver.GenericAPIServer, config *genericapiserver.Config) {
	documents := sync.OnceValue(func() http.Handler {
		paths := mux.NewPathRecorderMux("openapi")
		openAPI := routes.OpenAPI{Config: config.OpenAPIConfig, V3Config: config.OpenAPIV3Config}
		openAPI.InstallV2(server.Handler.GoRestfulContainer, paths)
		openAPI.InstallV3(server.Handler.GoRestfulContainer, paths)
		return paths
	})
	server.Handler.NonGoRestfulMux.HandlePrefix("/openapi/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		documents().ServeHTTP(w, r)
	}))
}
