// Package osb is the Open Service Broker API, version 2.17: the messages that
// platforms and brokers exchange, and the platform's client.
package osb

// Version is the newest version of the protocol that this package speaks.
const Version = "2.17"

// The headers of the protocol.
const (
	HeaderVersion             = "X-Broker-API-Version"
	HeaderOriginatingIdentity = "X-Broker-API-Originating-Identity"
	HeaderRequestIdentity     = "X-Broker-API-Request-Identity"
)

// HeaderPrefer is from RFC 7240, not from the protocol. With [PreferWait], a platform
// says that it would rather have a result than poll for one that is there at once.
const (
	HeaderPrefer = "Prefer"
	PreferWait   = "wait=1"
)

// The query parameters of the protocol.
const (
	QueryAcceptsIncomplete = "accepts_incomplete"
	QueryOperation         = "operation"
	QueryPlanID            = "plan_id"
	QueryServiceID         = "service_id"
)

// PlatformKubernetes names Kubernetes in a [Context] and in an originating identity.
const PlatformKubernetes = "kubernetes"
