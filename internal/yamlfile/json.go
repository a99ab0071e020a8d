package yamlfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// jsonParser exists because JSON is not quite YAML: surrogate pairs, long keys
// and concatenated documents all defeat a YAML parser.
type jsonParser struct {
	budget
	decoder      *json.Decoder
	offset, line int
	malformed    bool
}

func parseJSON(f *File) (documents []*Node, malformed bool, err error) {
	p := &jsonParser{budget: budget{file: f}, decoder: json.NewDecoder(strings.NewReader(f.Text)), line: 1}
	p.decoder.UseNumber()
	for end := len(strings.TrimRight(f.Text, " \t\n")); p.offset < end; {
		document, err := p.value(0)
		if err != nil {
			return nil, p.malformed, err
		}
		documents = append(documents, document)
	}
	return documents, false, nil
}

func (p *jsonParser) token() (json.Token, error) {
	token, err := p.decoder.Token()
	offset := int(p.decoder.InputOffset())
	p.line += strings.Count(p.file.Text[p.offset:offset], "\n")
	p.offset = offset
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		p.malformed = true
		return nil, p.file.Errorf(p.line, "invalid JSON: %w", err)
	}
	return token, nil
}

func (p *jsonParser) value(depth int) (*Node, error) {
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	n, err := p.node(p.line, depth, "")
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Delim:
		return n, p.children(n, token, depth+1)
	case string:
		n.Kind, n.Text = Scalar, token
	case bool, json.Number:
		n.Kind, n.Text, n.literal = Scalar, fmt.Sprint(token), token
	}
	return n, nil
}

func (p *jsonParser) children(n *Node, open json.Delim, depth int) error {
	n.Kind = List
	if open == '{' {
		n.Kind = Mapping
	}
	for p.decoder.More() {
		first, err := p.value(depth)
		if err != nil {
			return err
		}
		if n.Kind == List {
			n.Items = append(n.Items, first)
			continue
		}
		value, err := p.value(depth)
		if err != nil {
			return err
		}
		n.Entries = append(n.Entries, Entry{Key: first.Text, Line: first.Line, Value: value})
	}
	_, err := p.token()
	return err
}
