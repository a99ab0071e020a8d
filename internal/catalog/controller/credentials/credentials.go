// Package credentials turns what a broker hands out for a binding into the data of a Secret.
package credentials

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/jsonpath"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/catalog/parameters"
)

// MaxBytes is the most that Kubernetes stores in a Secret.
const MaxBytes = 1 << 20

// Secrets holds the data of the Secrets that transforms name.
type Secrets map[v1beta1.ObjectReference]map[string][]byte

// Data applies the transforms in order, and returns one key for each
// credential: a string as it is, anything else as JSON. Its errors quote no value.
func Data(credentials map[string]any, transforms []v1beta1.SecretTransform, secrets Secrets) (map[string][]byte, error) {
	current := map[string]any{}
	maps.Copy(current, credentials)
	for _, transform := range transforms {
		if err := apply(current, transform, secrets); err != nil {
			return nil, err
		}
	}

	data, size := map[string][]byte{}, 0
	for _, key := range slices.Sorted(maps.Keys(current)) {
		if len(validation.IsConfigMapKey(key)) > 0 {
			return nil, fmt.Errorf("%q cannot be a key of a Secret; rename or remove it with a secret transform", key)
		}
		data[key] = []byte(parameters.Text(current[key]))
		if size += len(data[key]); size > MaxBytes {
			return nil, fmt.Errorf("the credentials are larger than the limit of %d MiB", MaxBytes>>20)
		}
	}
	return data, nil
}

func apply(current map[string]any, transform v1beta1.SecretTransform, secrets Secrets) error {
	switch {
	case transform.RenameKey != nil:
		if value, ok := current[transform.RenameKey.From]; ok {
			delete(current, transform.RenameKey.From)
			current[transform.RenameKey.To] = value
		}
	case transform.AddKey != nil:
		value, err := added(transform.AddKey, current)
		if err != nil {
			return fmt.Errorf("add key %q: %w", transform.AddKey.Key, err)
		}
		current[transform.AddKey.Key] = value
	case transform.AddKeysFrom != nil:
		for key, value := range secrets[*transform.AddKeysFrom.SecretRef] {
			current[key] = string(value)
		}
	case transform.RemoveKey != nil:
		delete(current, transform.RemoveKey.Key)
	}
	return nil
}

func added(add *v1beta1.AddKeyTransform, current map[string]any) (string, error) {
	switch {
	case add.JSONPathExpression != nil:
		return evaluate(*add.JSONPathExpression, current)
	case add.StringValue != nil:
		return *add.StringValue, nil
	}
	return string(add.Value), nil
}

func evaluate(expression string, current map[string]any) (string, error) {
	path := jsonpath.New("")
	if err := path.Parse(expression); err != nil {
		return "", fmt.Errorf("read %q: %w", expression, err)
	}
	// The library's errors would quote the credentials.
	var result cappedBuffer
	if path.Execute(&result, current) != nil {
		return "", fmt.Errorf("%q matches nothing in the credentials, or gives more than %d MiB", expression, MaxBytes>>20)
	}
	return result.String(), nil
}

// cappedBuffer stops transforms that multiply each other's results.
type cappedBuffer struct{ bytes.Buffer }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.Len()+len(p) > MaxBytes {
		return 0, bytes.ErrTooLarge
	}
	return b.Buffer.Write(p)
}
