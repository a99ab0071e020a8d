package connect

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tsbup/tsbup/internal/connect/forward"
)

// loopback is an address and not "localhost", which MySQL's clients take for a Unix socket.
const loopback = "127.0.0.1"

// Credentials come in every syntax (URL, JDBC, DSN, host list, JSON), so hosts
// are found by their shape and by what stands before them.
var patterns = sync.OnceValue(func() (p struct {
	address, userinfo, beforeURLHost, beforeHost, portSetting, hostKey, secretKey *regexp.Regexp
}) {
	p.address = regexp.MustCompile(`(\[[0-9a-fA-F:]+\]|[\w.-]+)(?::(\d+)\b)?`)
	p.userinfo = regexp.MustCompile(`://[^/\s"]*@|^[^/\s"@]*@|(?i:password|pwd)=[^\s;&]*`)
	p.beforeURLHost = regexp.MustCompile(`(\w*)://(?:[^/\s"]*[@,])?$`)
	p.beforeHost = regexp.MustCompile(`(?i)(?:host|hostname|server)"?\s*[=:]\s*["']?$`)
	p.portSetting = regexp.MustCompile(`(?i)(\bport"?\s*[=:]\s*["']?)(\d+)`)
	p.hostKey = regexp.MustCompile(`(?i)^(.*?)(?:host|host[-_]?name|address|server|endpoint)$`)
	p.secretKey = regexp.MustCompile(`(?i)(?:password|passwd|secret|token)$`)
	return p
})

// rewriter points the credentials of one binding at forwards.
type rewriter struct {
	resolver  *resolver
	localPort func(forward.Target) int
}

// rewrite returns credentials with each host in the cluster, and its port, replaced.
func (r rewriter) rewrite(credentials map[string]string) map[string]string {
	result := maps.Clone(credentials)
	var mentioned []*service
	hosts := map[string]*service{} // By what stands before "host" in the key.
	for _, key := range slices.Sorted(maps.Keys(credentials)) {
		value := credentials[key]
		if patterns().secretKey.MatchString(key) {
			continue
		}
		if match := patterns().hostKey.FindStringSubmatch(key); match != nil {
			if s := r.resolver.lookup(value); s != nil {
				result[key], hosts[strings.ToLower(match[1])] = loopback, s
				mentioned = append(mentioned, s)
				continue
			}
		}
		text, found := r.rewriteText(value)
		result[key], mentioned = text, append(mentioned, found...)
	}

	for _, key := range slices.Sorted(maps.Keys(credentials)) {
		if prefix, ok := strings.CutSuffix(strings.ToLower(key), "port"); ok {
			result[key] = r.rewritePort(credentials[key], append([]*service{hosts[prefix], hosts[""]}, mentioned...))
			delete(hosts, prefix)
		}
	}
	// A client would assume the usual port, which is not the forward's.
	for _, prefix := range slices.Sorted(maps.Keys(hosts)) {
		s := hosts[prefix]
		result[prefix+"port"] = strconv.Itoa(r.localPort(s.target(s.ports[0].Port)))
	}
	return result
}

// rewritePort returns the local port for the first of the candidates that has port.
func (r rewriter) rewritePort(port string, candidates []*service) string {
	for _, s := range candidates {
		if s == nil {
			continue
		}
		if number, ok := s.portFor(parsePort(port)); ok {
			return strconv.Itoa(r.localPort(s.target(number)))
		}
	}
	return port
}

// rewriteText replaces the addresses within text, and returns the Services that they named.
func (r rewriter) rewriteText(text string) (string, []*service) {
	var (
		result    []byte
		found     []*service
		copied    int
		protected = patterns().userinfo.FindAllStringIndex(text, -1)
	)
	for _, at := range patterns().address.FindAllStringIndex(text, -1) {
		start, end := at[0], at[1]
		if slices.ContainsFunc(protected, func(span []int) bool { return span[0] <= start && start < span[1] }) {
			continue
		}
		s, replacement, scheme := r.rewriteAddress(text[:start], text[start:end])
		if s == nil {
			continue
		}
		before := text[copied:start]
		if stem, ok := strings.CutSuffix(before, "https://"); ok && scheme != "" {
			before = stem + scheme + "://"
		}
		result = append(result, before+replacement...)
		found, copied = append(found, s), end
	}
	text = string(result) + text[copied:]
	return patterns().portSetting.ReplaceAllStringFunc(text, func(setting string) string {
		match := patterns().portSetting.FindStringSubmatch(setting)
		return match[1] + r.rewritePort(match[2], found)
	}), found
}

// rewriteAddress returns the Service that address names, if any, and what to put
// in its place. For a route, whose TLS would end at the ingress, it returns a scheme too.
func (r rewriter) rewriteAddress(before, address string) (s *service, replacement, scheme string) {
	match := patterns().address.FindStringSubmatch(address)
	host, port := match[1], match[2]
	forwarded := func(s *service, port int32) string { return loopback + ":" + strconv.Itoa(r.localPort(s.target(port))) }

	if route, ok := r.resolver.unservedRoute(host); ok {
		return route.service, forwarded(route.service, route.port.Port), schemeOf(route.port)
	}
	if s = r.resolver.lookup(host); s == nil {
		return nil, "", ""
	}
	if port != "" {
		if number, ok := s.portFor(parsePort(port)); ok {
			return s, forwarded(s, number), ""
		}
		return nil, "", ""
	}
	if url := patterns().beforeURLHost.FindStringSubmatch(before); url != nil {
		return s, forwarded(s, s.portForScheme(url[1])), ""
	}
	// A bare name may as well be that of the database or its user.
	if strings.ContainsAny(host, ".:") || patterns().beforeHost.MatchString(before) {
		return s, loopback, ""
	}
	return nil, "", ""
}

// portForScheme returns the port that a URL without one means.
func (s *service) portForScheme(scheme string) int32 {
	if usual := map[string]int32{"http": 80, "https": 443}[scheme]; s.has(usual) {
		return usual
	}
	return s.ports[0].Port
}

// parsePort returns 0 for what is not a port.
func parsePort(text string) int32 {
	port, err := strconv.ParseUint(strings.TrimSpace(text), 10, 16)
	if err != nil {
		return 0
	}
	return int32(port)
}
