package apiserver

import (
	"bytes"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	openapinamer "k8s.io/apiserver/pkg/endpoints/openapi"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/mux"
	"k8s.io/apiserver/pkg/server/routes"
	"k8s.io/utils/lru"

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

// publishOpenAPI serves the documents, and builds one when it is first asked for. The library would
// do that at start-up, which is most of its time, and keep their models, which is a fifth of its heap.
func publishOpenAPI(server *genericapiserver.GenericAPIServer, config *genericapiserver.Config) {
	config.OpenAPIV3Config.Definitions = nil // A build makes its own.
	openAPI := routes.OpenAPI{Config: config.OpenAPIConfig, V3Config: config.OpenAPIV3Config}
	server.Handler.NonGoRestfulMux.HandlePrefix("/openapi/", remember(func(w http.ResponseWriter, r *http.Request) {
		paths := mux.NewPathRecorderMux("openapi")
		if r.URL.Path == "/openapi/v2" {
			openAPI.InstallV2(server.Handler.GoRestfulContainer, paths)
		} else {
			openAPI.InstallV3(server.Handler.GoRestfulContainer, paths)
		}
		paths.ServeHTTP(w, r)
	}))
}

// remember keeps the last few responses of a handler whose documents never change. It calls that for one request at a time.
func remember(build http.HandlerFunc) http.HandlerFunc {
	var building sync.Mutex
	responses := lru.New(8)
	respond := func(r *http.Request) *httptest.ResponseRecorder {
		building.Lock()
		defer building.Unlock()
		key := [...]string{r.URL.RequestURI(), r.Header.Get("Accept")}
		if response, known := responses.Get(key); known {
			return response.(*httptest.ResponseRecorder)
		}
		whole, response := r.Clone(r.Context()), httptest.NewRecorder()
		whole.Method, whole.Header = http.MethodGet, http.Header{"Accept": {key[1]}}
		build(response, whole)
		responses.Add(key, response)
		return response
	}
	return func(w http.ResponseWriter, r *http.Request) {
		response := respond(r)
		maps.Copy(w.Header(), response.Header().Clone())
		if response.Code == http.StatusOK {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(response.Body.Bytes()))
			return
		}
		w.WriteHeader(response.Code)
		_, _ = w.Write(response.Body.Bytes()) // Only a client that has gone misses it.
	}
}
