package yamlfile

import (
	"slices"
	"strings"
)

// Kind is the kind of a [Node].
type Kind int

// The kinds of node.
const (
	Null Kind = iota
	Scalar
	List
	Mapping
)

// Node is a value in a YAML or JSON document, with its place in the file.
// Aliases and merge keys are already resolved.
type Node struct {
	Kind Kind
	Line int
	// Text is a scalar as it was typed, without quotes: 1.10 is "1.10".
	Text    string
	Items   []*Node
	Entries []Entry

	// literal is the boolean or json.Number that an unquoted scalar spells, if any.
	literal any
	file    *File
}

// Entry is a key of a mapping and its value. Where a key is repeated, the last one counts.
type Entry struct {
	Key   string
	Line  int
	Value *Node
}

// Documents parses f as JSON or YAML and returns its documents, leaving out empty ones.
func (f File) Documents() ([]*Node, error) {
	var documents []*Node
	var err error
	if text := strings.TrimSpace(f.Text); strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		var malformed bool
		// What is not JSON may be YAML in flow style. If it is neither, JSON's error is the apter.
		if documents, malformed, err = parseJSON(&f); malformed {
			if flow, yamlErr := parseYAML(&f); yamlErr == nil {
				documents, err = flow, nil
			}
		}
	} else {
		documents, err = parseYAML(&f)
	}
	return slices.DeleteFunc(documents, func(n *Node) bool { return n.Kind == Null }), err
}

// Get returns the value at a path of keys. Where there is none it returns a
// null node on the line of the nearest parent, so that errors still have a place.
func (n *Node) Get(path ...string) *Node {
	if len(path) == 0 {
		return n
	}
	for _, entry := range slices.Backward(n.Entries) {
		if entry.Key == path[0] {
			return entry.Value.Get(path[1:]...)
		}
	}
	return &Node{Line: n.Line, file: n.file}
}

// Errorf returns a usage error that names n's file and line.
func (n *Node) Errorf(format string, args ...any) error {
	return n.file.Errorf(n.Line, format, args...)
}

// budget counts what a file's documents expand to.
type budget struct {
	file          *File
	values, bytes int
}

// node returns a new node, unless that passes a limit.
func (b *budget) node(line, depth int, text string) (*Node, error) {
	b.values++
	b.bytes += len(text)
	switch {
	case depth > MaxDepth:
		return nil, b.file.Errorf(line, "nested deeper than the limit of %d levels", MaxDepth)
	case b.values > MaxValues:
		return nil, b.file.Errorf(line, "more than the limit of %d values, with aliases expanded", MaxValues)
	case b.bytes > MaxSize:
		return nil, b.file.Errorf(line, "larger than the limit of %d MiB, with aliases expanded", MaxSize>>20)
	}
	return &Node{Line: line, Text: text, file: b.file}, nil
}
