package catalog

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/services"
	"github.com/tsbup/tsbup/internal/cli/output"
)

// page is the text of a describe command: aligned fields, then titled tables.
// Whatever is empty is left out.
type page struct {
	fields   [][]string
	sections strings.Builder
}

func (p *page) field(name, value string) {
	if value != "" {
		p.fields = append(p.fields, []string{name + ":", value})
	}
}

func (p *page) status(status services.Status) {
	p.field("Status", string(status.State))
	p.field("Reason", status.Reason)
	p.field("Message", status.Message)
}

// table adds a section. The header, if any, is not counted as content.
func (p *page) table(title string, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	var body strings.Builder
	_ = output.Table(&body, rows) // A Builder takes every write.
	fmt.Fprintf(&p.sections, "\n%s:\n", output.Line(title))
	for line := range strings.Lines(body.String()) {
		fmt.Fprintf(&p.sections, "  %s\n", strings.TrimRight(line, " \n"))
	}
}

func (p *page) list(title string, items []string) {
	p.table(title, nil, output.Rows(items, func(item string) []string { return []string{item} }))
}

func (p *page) parameters(values map[string]any, from []v1beta1.SecretKeyReference) {
	p.table("Parameters", nil, pairs(values))
	p.table("Parameters from Secrets", nil, output.Rows(from, func(key v1beta1.SecretKeyReference) []string {
		return []string{key.Name + "[" + key.Key + "]"}
	}))
}

func (p *page) events(events []services.Event) {
	p.table("Events", []string{"AGE", "REASON", "MESSAGE"}, output.Rows(events, func(e services.Event) []string {
		return []string{age(e.Time), e.Reason, e.Message}
	}))
}

func (p *page) write(w io.Writer) error {
	if err := output.Table(w, p.fields); err != nil {
		return err
	}
	_, err := io.WriteString(w, p.sections.String())
	return err
}

// printTable prints a list. An empty one is a note on standard error, so that the output stays empty.
func (c *command) printTable(result any, header []string, rows [][]string, ifEmpty string) error {
	return c.print(result, func(w io.Writer) error {
		if len(rows) == 0 {
			fmt.Fprintln(output.Safe(c.session.Err), c.session.AsInvoked(ifEmpty))
			return nil
		}
		return output.Table(w, append([][]string{header}, rows...))
	})
}

// pairs returns a row for each key. A value that a row would alter is quoted.
func pairs[V any](values map[string]V) [][]string {
	return output.Rows(slices.Sorted(maps.Keys(values)), func(key string) []string {
		text := services.Text(values[key])
		if text == "" || text != output.Line(text) {
			text = strings.ReplaceAll(fmt.Sprintf("%q", text), "  ", ` \x20`)
		}
		return []string{key + ":", text}
	})
}

// brief returns the start of a description, for one cell of a table.
func brief(text string) string {
	const width = 72
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n\n")
	runes := []rune(output.Line(first))
	if len(runes) > width {
		return strings.TrimSpace(string(runes[:width-3])) + "..."
	}
	return string(runes)
}

// statusCell is the state or, where that alone would say too little, the reason.
func statusCell(status services.Status) string {
	if status.State == services.Pending {
		return cmp.Or(status.Reason, string(status.State))
	}
	return string(status.State)
}

// healthCell is the state and, unless all is well, the start of the reason.
func healthCell(health services.Health) string {
	if health.Message == "" {
		return string(health.State)
	}
	return brief(string(health.State) + ": " + health.Message)
}

func age(t metav1.Time) string { return duration.HumanDuration(time.Since(t.Time)) }

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
