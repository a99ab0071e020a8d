package compose

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/distribution/reference"
	"sigs.k8s.io/yaml"
)

//go:embed servers.yaml
var serversFile []byte

// server is a row of servers.yaml: a kind of server whose images are well known.
type server struct {
	Type    string   `json:"type"`
	Images  []string `json:"images"`
	Markers []string `json:"markers"`
	// Programs are the commands that start the server, and ArgumentVariables hold further arguments of theirs.
	Programs          []string `json:"programs"`
	ArgumentVariables []string `json:"argumentVariables"`
	Port              []string `json:"port"`
	// Data lists the folders that it keeps its data in.
	Data   []string `json:"data"`
	Logins []login  `json:"logins"`
	// Vendors holds what comes first for an image whose name has the vendor's in it.
	Vendors map[string]login `json:"vendors"`
	// AnonymousURI, if there is one, replaces URI when there is no password.
	URI          string            `json:"uri"`
	AnonymousURI string            `json:"anonymousURI"`
	Annotations  map[string]string `json:"annotations"`
}

type login struct {
	Username []string `json:"username"`
	Password []string `json:"password"`
	Database []string `json:"database"`
}

var servers = sync.OnceValue(func() (rows []server) {
	if err := yaml.UnmarshalStrict(serversFile, &rows); err != nil {
		panic(err) // The file is part of the program.
	}
	return rows
})

// findServer returns the row of the service's image, or nil if it has none or runs another program of that image.
func (t *translator) findServer() *server {
	var name string
	if named, err := reference.ParseNormalizedNamed(t.Image); err == nil && t.service.Build == nil {
		name = path.Base(reference.Path(named))
	}
	i := slices.IndexFunc(servers(), func(s server) bool { return slices.Contains(s.Images, name) })
	if i < 0 {
		i = slices.IndexFunc(servers(), func(s server) bool {
			return slices.ContainsFunc(s.Markers, func(marker string) bool { return t.image.variable(marker) != "" })
		})
	}
	if i < 0 {
		return nil
	}
	row, command := &servers()[i], t.service.Command
	if name == "" && t.service.Entrypoint == nil && len(command) == 0 {
		command = t.image.Cmd // A Dockerfile may make a client of the server's image.
	}
	byDefault := t.service.Entrypoint == nil && (len(command) == 0 || strings.HasPrefix(command[0], "-") || strings.HasSuffix(command[0], ".conf"))
	if byDefault || startsOneOf(row.Programs, t.service.Entrypoint) || startsOneOf(row.Programs, command) {
		return row
	}
	return nil
}

// startsOneOf reports whether a command line, or a shell line within it, runs one of the programs.
// The name alone does not tell: "postgres" is as often a host or a user.
func startsOneOf(programs, command []string) bool {
	previous := "exec"
	for _, word := range strings.Fields(strings.NewReplacer("\n", " ; ", ";", " ; ").Replace(strings.Join(command, " "))) {
		leads := slices.Contains([]string{"exec", "-c", "-ec", "&&", ";"}, previous) || strings.HasSuffix(previous, "entrypoint.sh")
		if leads && slices.Contains(programs, path.Base(word)) {
			return true
		}
		previous = word
	}
	return false
}

// serverPort is 0 for a service that is no well-known server.
func (t *translator) serverPort() uint32 {
	if t.server == nil {
		return 0
	}
	number, _ := strconv.ParseUint(t.firstValue(t.server.Port), 10, 16)
	declared := func(p port) bool { return p.number == uint32(number) }
	if own := t.declaredPorts(); len(own) > 0 && !slices.ContainsFunc(own, declared) && !slices.Contains(t.image.Ports, own[0].String()) && !t.hasDefaultCommand() {
		return own[0].number // A configuration file has moved it.
	}
	return uint32(number)
}

// holdsData reports whether the server keeps its data at or below target.
func (t *translator) holdsData(target string) bool {
	return t.server != nil && slices.ContainsFunc(t.server.Data, func(source string) bool {
		dir := t.value(source)
		return dir != "" && (within(target, dir) || within(dir, target))
	})
}

// credentials returns the keys of the binding that come from the server's row, and the expression of its URI.
func (t *translator) credentials() (map[string]string, string) {
	logins := t.server.Logins
	chosen := logins[len(logins)-1]
	if i := slices.IndexFunc(logins, func(l login) bool { return t.firstValue(l.Username) != "" }); i >= 0 {
		chosen = logins[i]
	}
	for vendor, own := range t.server.Vendors {
		if strings.Contains(t.Image, vendor) {
			chosen = login{slices.Concat(own.Username, chosen.Username), slices.Concat(own.Password, chosen.Password), slices.Concat(own.Database, chosen.Database)}
		}
	}
	keys := map[string]string{"username": t.firstValue(chosen.Username), "password": t.firstValue(chosen.Password), "database": t.firstValue(chosen.Database)}

	uri, user := t.server.URI, "{.data.username}:{.data.password}"
	if keys["password"] == "" {
		uri, user = cmp.Or(t.server.AnonymousURI, uri), "{.data.username}"
	}
	address := t.Name + ".{.metadata.namespace}.svc:" + strconv.Itoa(int(t.serverPort()))
	return keys, strings.NewReplacer("LOGIN", user, "ADDRESS", address, "DATABASE", "{.data.database}").Replace(uri)
}

func (t *translator) firstValue(sources []string) string {
	for _, source := range sources {
		if value := t.value(source); value != "" {
			return value
		}
	}
	return ""
}

func (t *translator) value(source string) string {
	switch source[0] {
	case '-':
		return t.flag(source)
	case '$':
		return cmp.Or(t.variable(source[1:]), t.fileContent(t.variable(source[1:]+"_FILE")))
	}
	return source
}

func (t *translator) variable(name string) string {
	if value := t.service.Environment[name]; value != nil {
		return *value
	}
	return t.image.variable(name)
}

// fileContent returns the text of a secret or a config that the service has at target, as a shell's $(cat) would.
func (t *translator) fileContent(target string) string {
	for _, m := range t.mounts {
		if m.target == target {
			return strings.TrimRight(string(m.content), "\n")
		}
	}
	return ""
}
