package yamlfile

import "fmt"

// KeepSpelling turns back into text those of values, as decoded from the mapping n, that
// YAML's types have respelled, such as 007 and True. A schema can then give each its type.
func (n *Node) KeepSpelling(values map[string]any) {
	for key, value := range values {
		if typed := n.Get(key); typed.Kind == Scalar && fmt.Sprint(value) != typed.Text {
			values[key] = typed.Text
		}
	}
}
