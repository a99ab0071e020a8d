package compose

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/compose-spec/compose-go/v2/types"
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

// officialEntrypoint is the script of the servers' official images that starts the server, unless it is given another command.
const officialEntrypoint = "docker-entrypoint.sh"

// findServer returns the row of the service's image, or nil if it has none or runs another program of that image.
func (t *translator) findServer() *server {
	var name string
	if named, err := reference.ParseNormalizedNamed(t.Image); err == nil && t.service.Build == nil {
		name = path.Base(reference.Path(named))
	}
	i := slices.IndexFunc(servers(), func(s server) bool { return slices.Contains(s.Images, name) })
	derived := i < 0
	if derived {
		i = slices.IndexFunc(servers(), func(s server) bool {
			return slices.ContainsFunc(s.Markers, func(marker string) bool { return t.image.variable(marker) != "" })
		})
	}
	if i < 0 {
		return nil
	}
	row, entrypoint, command := &servers()[i], t.service.Entrypoint, t.service.Command
	if derived && entrypoint == nil {
		// A Dockerfile may make a client of the server's image, such as one for backups or migrations.
		if len(command) == 0 {
			command = t.image.Cmd
		}
		if own := t.image.Entrypoint; len(own) > 0 && path.Base(own[len(own)-1]) != officialEntrypoint {
			entrypoint = own
		}
	}
	byDefault := entrypoint == nil && (len(command) == 0 || strings.HasPrefix(command[0], "-") || strings.HasSuffix(command[0], ".conf"))
	// A script may start the server in any way, and no client publishes its port.
	publishes := slices.ContainsFunc(t.service.Ports, func(p types.ServicePortConfig) bool {
		return slices.Contains(row.Port, strconv.Itoa(int(p.Target)))
	})
	if byDefault || publishes || startsOneOf(row.Programs, entrypoint) || startsOneOf(row.Programs, command) {
		return row
	}
	return nil
}

// startsOneOf reports whether a command line, or a shell line within it, runs one of the programs.
// The name alone does not tell: "postgres" is as often a host or a user.
func startsOneOf(programs, command []string) bool {
	previous := "exec"
	for _, word := range strings.Fields(strings.NewReplacer("\n", " ; ", ";", " ; ").Replace(strings.Join(command, " "))) {
		leads := slices.Contains([]string{"exec", "-c", "-ec", "-euc", "-exc", "-lc", "-xc", "&&", ";"}, previous) || strings.HasSuffix(previous, "entrypoint.sh")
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
	var number uint64
	for _, source := range t.server.Port {
		// In a shell's line, the flag may be another program's, as in mkdir -p.
		if found, err := strconv.ParseUint(t.value(source), 10, 16); err == nil {
			number = found
			break
		}
	}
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
	if setting, ok := strings.CutSuffix(source, "="); ok {
		return t.flag(setting)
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
