package apiserver

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/features"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	"k8s.io/apiserver/pkg/server/healthz"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/admission"
	"github.com/tsbup/tsbup/internal/catalog/apiserver/registry"
)

func (o *Options) serve(ctx context.Context, cluster *rest.Config, storage registry.Storage) error {
	core, err := kubernetes.NewForConfig(cluster)
	if err != nil {
		return err
	}
	certificate, err := dynamiccertificates.NewDynamicServingContentFromFiles("serving-cert",
		filepath.Join(o.TLSDir, "tls.crt"), filepath.Join(o.TLSDir, "tls.key"))
	if err != nil {
		return fmt.Errorf("load the serving certificate: %w", err)
	}
	listener, err := net.Listen("tcp", o.Address)
	if err != nil {
		return err
	}
	defer listener.Close()

	// A watch would be compressed anew for each event.
	if err := feature.DefaultMutableFeatureGate.SetFromMap(map[string]bool{string(features.WatchListCompression): false}); err != nil {
		return err
	}

	scheme := registry.NewScheme()
	codecs := serializer.NewCodecFactory(scheme)
	config := newConfig(codecs)
	config.SecureServing = &genericapiserver.SecureServingInfo{Listener: listener, Cert: certificate, HTTP2MaxStreamsPerConnection: 1000}
	if err := delegateAuthentication(ctx, config, core); err != nil {
		return fmt.Errorf("set up authentication: %w", err)
	}
	if err := delegateAuthorization(config, core, o.ControllerUser); err != nil {
		return fmt.Errorf("set up authorization: %w", err)
	}
	if len(o.EtcdServers) > 0 {
		check, err := factory.CreateReadyCheck(storage.Config, ctx.Done())
		if err != nil {
			return err
		}
		config.AddReadyzChecks(healthz.NamedCheck("etcd", func(*http.Request) error { return check() }))
	}

	stores, err := registry.New(scheme, storage, o.ControllerUser)
	if err != nil {
		return err
	}
	config.AdmissionControl = admission.New(stores, core.CoreV1().Namespaces(), config.Authorization.Authorizer)

	server, err := config.Complete(nil).New("service-catalog", genericapiserver.NewEmptyDelegate())
	if err != nil {
		return err
	}
	group := genericapiserver.NewDefaultAPIGroupInfo(v1beta1.GroupName, scheme, metav1.ParameterCodec, codecs)
	group.NegotiatedSerializer = withoutProtobuf{group.NegotiatedSerializer}
	group.VersionedResourcesStorageMap = stores.Resources
	if err := server.InstallAPIGroup(&group); err != nil {
		return err
	}
	publishOpenAPI(server, config)
	return server.PrepareRun().RunWithContext(ctx)
}

func newConfig(codecs serializer.CodecFactory) *genericapiserver.Config {
	config := genericapiserver.NewConfig(codecs)
	config.EffectiveVersion = compatibility.DefaultBuildEffectiveVersion()
	config.ExternalAddress = "catalog-apiserver"
	config.EnableProfiling = false
	// Nothing here calls the server itself, which saves making RSA keys for that at each start.
	config.LoopbackClientConfig = &rest.Config{}
	// Otherwise open watches would hold up a shutdown for a minute.
	config.ShutdownWatchTerminationGracePeriod = time.Second
	config.ShutdownSendRetryAfter = true
	config.BuildHandlerChainFunc = func(api http.Handler, config *genericapiserver.Config) http.Handler {
		api = withManifestPatches(withPlainMerges(api, config.MaxRequestBodyBytes), config.MaxRequestBodyBytes)
		return genericapiserver.DefaultBuildHandlerChain(api, config)
	}
	describeAPI(config)
	return config
}

// withoutProtobuf hides an encoding that our types lack. If it were offered, the
// namespace controller would choose it, and fail to delete any namespace.
type withoutProtobuf struct{ runtime.NegotiatedSerializer }

func (s withoutProtobuf) SupportedMediaTypes() []runtime.SerializerInfo {
	return slices.DeleteFunc(slices.Clone(s.NegotiatedSerializer.SupportedMediaTypes()), func(info runtime.SerializerInfo) bool {
		return info.MediaType == runtime.ContentTypeProtobuf
	})
}
