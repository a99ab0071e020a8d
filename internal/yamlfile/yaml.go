package yamlfile

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tsbup/tsbup/internal/failure"
)

// maxSeparators bounds the marks in a YAML file that can start a value. The parser builds
// a whole document, at some hundred bytes a value, before its values can be counted.
const maxSeparators = 2 * MaxValues

func parseYAML(f *File) ([]*Node, error) {
	separators := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- ", "? ", "\u0085", "\u2028", "\u2029"} {
		separators += strings.Count(f.Text, mark)
	}
	if separators > maxSeparators {
		return nil, failure.Usagef("%s: more than the limit of %d separators, such as line ends, commas and brackets", f.Name, maxSeparators)
	}
	var documents []*Node
	b := &budget{file: f}
	decoder := yaml.NewDecoder(strings.NewReader(f.Text))
	for {
		var parsed yaml.Node
		if err := decoder.Decode(&parsed); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(f, err)
		}
		document, err := b.fromYAML(parsed.Content[0], 0)
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// syntaxError moves the line number, which the parser only gives in its message, next to the file name.
func syntaxError(f *File, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	place, cause, _ := strings.Cut(message, ": ")
	err = failure.Usagef("%s: invalid YAML: %s", f.Name, message)
	if line, notLine := strconv.Atoi(strings.TrimPrefix(place, "line ")); notLine == nil {
		err = f.Errorf(line, "invalid YAML: %s", cause)
	}
	// What comes with text that was pasted, and is hard to see.
	for _, suspect := range []struct{ text, hint string }{
		{"\n\t", "line %d starts with a tab, and YAML is indented with spaces"},
		{"\n```", "line %d is a Markdown fence"},
		{"\n//", "line %d starts with //, which is no comment in JSON or YAML"},
		{"\u00a0", "line %d has a no-break space"},
	} {
		if before, _, found := strings.Cut("\n"+f.Text, suspect.text); found {
			return failure.Hint(err, suspect.hint, strings.Count(before+suspect.text, "\n"))
		}
	}
	return err
}

// fromYAML copies y with its aliases expanded. The depth limit also ends an alias that contains itself.
func (b *budget) fromYAML(y *yaml.Node, depth int) (*Node, error) {
	if y.Kind == yaml.AliasNode {
		y = y.Alias
	}
	n, err := b.node(y.Line, depth, y.Value)
	if err != nil {
		return nil, err
	}
	children := make([]*Node, len(y.Content))
	for i, child := range y.Content {
		if children[i], err = b.fromYAML(child, depth+1); err != nil {
			return nil, err
		}
	}
	switch {
	case y.Kind == yaml.SequenceNode:
		n.Kind, n.Items = List, children
	case y.Kind == yaml.MappingNode:
		n.Kind = Mapping
		n.Entries, err = entries(y, children)
	case y.ShortTag() == "!!null":
		n.Text = ""
	default:
		n.Kind, n.literal = Scalar, literal(y)
	}
	return n, err
}

// entries pairs up the children of mapping y. Its own keys beat merged ones, and earlier merges later ones.
func entries(y *yaml.Node, children []*Node) ([]Entry, error) {
	var result []Entry
	var merged []*Node
	seen := map[string]bool{}
	for i := 0; i < len(children); i += 2 {
		switch key, value := children[i], children[i+1]; {
		case key.Kind == List || key.Kind == Mapping:
			return nil, failure.Hint(key.Errorf("a key must be text"), "quote a value that starts with {{")
		case y.Content[i].ShortTag() != "!!merge":
			result = append(result, Entry{Key: key.Text, Line: key.Line, Value: value})
			seen[key.Text] = true
		case value.Kind == List:
			merged = append(merged, value.Items...)
		default:
			merged = append(merged, value)
		}
	}
	for _, source := range merged {
		if source.Kind != Mapping {
			return nil, source.Errorf("only a mapping can be merged with <<")
		}
		for _, entry := range source.Entries {
			if !seen[entry.Key] {
				result = append(result, entry)
				seen[entry.Key] = true
			}
		}
	}
	return result, nil
}

// literal returns the boolean or number that y spells, or nil.
func literal(y *yaml.Node) any {
	tag := y.ShortTag()
	if tag == "!!bool" {
		return strings.EqualFold(y.Value, "true")
	}
	if tag != "!!int" && tag != "!!float" {
		return nil
	}
	if number, ok := asNumber(y.Value); ok {
		return number
	}
	// Octal, hexadecimal and the like. JSON has no infinity, which stays text.
	var value any
	if y.Decode(&value) != nil {
		return nil
	}
	if data, err := json.Marshal(value); err == nil {
		return json.Number(data)
	}
	return nil
}

// asNumber returns text as a number if JSON would spell one so.
func asNumber(text string) (json.Number, bool) {
	_, err := strconv.ParseFloat(text, 64)
	return json.Number(text), err == nil && json.Valid([]byte(text))
}
