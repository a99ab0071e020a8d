package osb

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Identity is the Kubernetes user whose action caused a request.
type Identity struct {
	Username string              `json:"username"`
	UID      string              `json:"uid"`
	Groups   []string            `json:"groups"`
	Extra    map[string][]string `json:"extra"`
}

// Header returns the value for [HeaderOriginatingIdentity].
func (i Identity) Header() string {
	data, _ := json.Marshal(i) // Strings always encode.
	return PlatformKubernetes + " " + base64.StdEncoding.EncodeToString(data)
}

// ParseIdentity reads the value of [HeaderOriginatingIdentity].
func ParseIdentity(header string) (Identity, error) {
	platform, encoded, _ := strings.Cut(header, " ")
	if platform != PlatformKubernetes {
		return Identity{}, fmt.Errorf("originating identity is not of platform %q", PlatformKubernetes)
	}
	data, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	if err != nil {
		return Identity{}, fmt.Errorf("decode originating identity: %w", err)
	}
	var identity Identity
	if err := json.Unmarshal(data, &identity); err != nil {
		return Identity{}, fmt.Errorf("decode originating identity: %w", err)
	}
	if identity.Username == "" {
		return Identity{}, errors.New("originating identity has no username")
	}
	return identity, nil
}
