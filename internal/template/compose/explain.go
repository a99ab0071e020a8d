package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tsbup/tsbup/internal/failure"
	"github.com/tsbup/tsbup/internal/yamlfile"
)

// namedKey finds the key that one of the reader's errors is about.
var namedKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:services[.\[]|service ")([\w-]+)[\]"]?((?:\.[\w-]+)*)(?: additional properties '([^']+)'| (depends) on)?`)
})

// explain makes an error of the reader's a usage error, with its likely cause as the hint.
func (p *Project) explain(file string, err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	err = p.place(file, err)
	switch {
	case slices.ContainsFunc(p.files, document.isVersion1):
		return failure.Hint(err, "this is the format of Compose 1: put the services under the key services")
	case strings.Contains(err.Error(), "project name must not be empty"):
		return failure.Hint(err, "give the file a name key of Latin letters or digits; without one, the folder's name needs some")
	case len(p.unset) > 0:
		return failure.Hint(err, "these variables are empty, since neither the environment nor .env sets them: %s", strings.Join(p.unset, ", "))
	}
	return err
}

// isVersion1 reports whether the services are at the top of the file.
func (d document) isVersion1() bool {
	return d.root.Get("services").Kind == yamlfile.Null && slices.ContainsFunc(d.root.Entries, func(e yamlfile.Entry) bool {
		return !strings.HasPrefix(e.Key, "x-") && e.Value.Get("image").Text+e.Value.Get("build").Text != ""
	})
}

// place puts a file and a line before an error of the reader's, which has at most a key.
func (p *Project) place(file string, err error) error {
	message, place := err.Error(), Place{File: shown(file)}
	if rest, ok := strings.CutPrefix(message, "validating "); ok {
		_, message, _ = strings.Cut(rest, ": ")
		message = strings.TrimSpace(message)
	}
	match := namedKey().FindStringSubmatch(message)
	if match == nil {
		return failure.Usagef("%s: %s", place, message)
	}
	path := strings.FieldsFunc(match[2]+"."+match[3], func(r rune) bool { return r == '.' })
	if match[4] != "" {
		path = []string{"depends_on"}
	}
	if key, ok := strings.CutSuffix(message, " false schema"); ok {
		message = fmt.Sprintf("unknown key %q", key)
	}
	err = failure.Usagef("%s: %s", cmp.Or(p.locate("services", match[1], path...), place), message)
	if len(path) == 1 && !slices.Contains(translatedKeys, path[0]) {
		err = failure.Suggest(err, path[0], translatedKeys)
	}
	return err
}
