package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/tsbup/tsbup/internal/config"
)

// schema is the part of JSON Schema that the project file needs.
type schema struct {
	Dialect              string             `json:"$schema,omitempty"`
	Title                string             `json:"title,omitempty"`
	Description          string             `json:"description,omitempty"`
	Type                 any                `json:"type,omitempty"`
	Const                string             `json:"const,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	AdditionalProperties any                `json:"additionalProperties,omitempty"`
	Required             []string           `json:"required,omitempty"`
}

// projectSchema describes [config.Environment], in the words of the comments in the source files that match a pattern.
func projectSchema(pattern string) ([]byte, error) {
	docs, err := readComments(pattern)
	if err != nil {
		return nil, err
	}
	root := docs.schemaOf(reflect.TypeFor[config.Environment]())
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", config.FileName
	root.Properties["apiVersion"].Const, root.Properties["kind"].Const = config.APIVersion, config.Kind
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

// comments holds the comment on each field of some structs, by TYPE.FIELD.
type comments map[string]string

func readComments(pattern string) (comments, error) {
	sources, err := filepath.Glob(pattern)
	docs, owner := comments{}, ""
	for _, source := range sources {
		file, err := parser.ParseFile(token.NewFileSet(), source, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.TypeSpec:
				owner = node.Name.Name
			case *ast.Field:
				if node.Doc != nil && node.Names != nil {
					docs[owner+"."+node.Names[0].Name] = strings.Join(strings.Fields(node.Doc.Text()), " ")
				}
			}
		}
	}
	return docs, err
}

func (c comments) schemaOf(t reflect.Type) *schema {
	switch t.Kind() {
	case reflect.Pointer:
		return c.schemaOf(t.Elem())
	case reflect.String:
		return &schema{Type: "string"}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int:
		return &schema{Type: "integer"}
	case reflect.Slice:
		if t == reflect.TypeFor[config.Ports]() {
			port := &schema{Type: []string{"integer", "string"}}
			return &schema{Type: []string{"integer", "string", "object", "array", "null"}, Items: port, AdditionalProperties: port}
		}
		forms := []string{"array", "string", "null"}
		if t == reflect.TypeFor[config.Pairs]() || t == reflect.TypeFor[[]config.Image]() {
			forms = append(forms, "object")
		}
		return &schema{Type: forms, Items: c.schemaOf(t.Elem())}
	case reflect.Map:
		return &schema{Type: []string{"object", "null"}, AdditionalProperties: c.schemaOf(t.Elem())}
	case reflect.Struct:
		s := c.schemaOfStruct(t)
		switch t {
		case reflect.TypeFor[config.Image](), reflect.TypeFor[config.Build](), reflect.TypeFor[config.Chart]():
			s.Type = []string{"object", "string", "null"}
		case reflect.TypeFor[config.Compose]():
			s.Type, s.Items = []string{"object", "array", "string", "null"}, &schema{Type: "string"}
		case reflect.TypeFor[config.Service]():
			for _, key := range []string{"user", "cpus", "mem_limit", "shm_size"} {
				s.Properties[key].Type = []string{"string", "number"}
			}
		}
		return s
	default:
		return &schema{}
	}
}

func (c comments) schemaOfStruct(t reflect.Type) *schema {
	s := &schema{Type: []string{"object", "null"}, Properties: map[string]*schema{}, AdditionalProperties: false}
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && key == "" {
			maps.Copy(s.Properties, c.schemaOfStruct(field.Type).Properties)
		}
		if key == "-" || key == "" {
			continue
		}
		s.Properties[key] = c.schemaOf(field.Type)
		s.Properties[key].Description = strings.Replace(c[t.Name()+"."+field.Name], field.Name, key, 1)
		if options != "omitempty" {
			s.Required = append(s.Required, key)
		}
	}
	return s
}
