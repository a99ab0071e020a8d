package template

import (
	"encoding/json"
	"errors"

	templatev1 "github.com/tsbup/tsbup/apis/template/v1"
)

// MaxStoredSize is the largest object that etcd takes by default, less room for what the API server adds.
const MaxStoredSize = 1536<<10 - 2<<10

// ErrTooLarge is the error of a template that a cluster cannot store.
var ErrTooLarge = errors.New("the template is larger than the limit of 1.5 MiB, which is the most that etcd stores by default")

// TooLarge reports whether t is past [MaxStoredSize]. It can still be processed.
func TooLarge(t *templatev1.Template) bool {
	data, _ := json.Marshal(t) // What cannot be encoded has other problems.
	return len(data) > MaxStoredSize
}
