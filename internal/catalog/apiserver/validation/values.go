package validation

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

func name(value string, rule apivalidation.ValidateNameFunc, path *field.Path) field.ErrorList {
	if value == "" {
		return field.ErrorList{field.Required(path, "")}
	}
	var errs field.ErrorList
	for _, problem := range rule(value, false) {
		errs = append(errs, field.Invalid(path, value, problem))
	}
	return errs
}

func subdomain(value string, path *field.Path) field.ErrorList {
	return name(value, apivalidation.NameIsDNSSubdomain, path)
}

func secretKey(key string, path *field.Path) field.ErrorList {
	return name(key, func(key string, _ bool) []string { return validation.IsConfigMapKey(key) }, path)
}

func secretRef(ref *v1beta1.ObjectReference, path *field.Path) field.ErrorList {
	if ref == nil {
		return field.ErrorList{field.Required(path, "")}
	}
	return append(name(ref.Namespace, apivalidation.ValidateNamespaceName, path.Child("namespace")), subdomain(ref.Name, path.Child("name"))...)
}

// identifier checks a name or an ID that a broker chooses.
func identifier(value string, path *field.Path) field.ErrorList {
	if len(value) > MaxIdentifierLength {
		return field.ErrorList{field.TooLong(path, "", MaxIdentifierLength)}
	}
	return required(value, path)
}

func required(value string, path *field.Path) field.ErrorList {
	if value == "" {
		return field.ErrorList{field.Required(path, "")}
	}
	return nil
}

func oneOf[T ~string](value T, path *field.Path, allowed ...T) field.ErrorList {
	if !slices.Contains(allowed, value) {
		return field.ErrorList{field.NotSupported(path, value, allowed)}
	}
	return nil
}

func parameters(raw *runtime.RawExtension, path *field.Path) field.ErrorList {
	if raw == nil || len(raw.Raw) == 0 {
		return nil
	}
	if len(raw.Raw) > MaxParametersSize {
		return field.ErrorList{field.TooLong(path, "", MaxParametersSize)}
	}
	if !bytes.HasPrefix(bytes.TrimSpace(raw.Raw), []byte("{")) {
		return field.ErrorList{field.TypeInvalid(path, field.OmitValueType{}, "must be an object")}
	}
	if depth(raw.Raw) > MaxParametersDepth {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, fmt.Sprintf("may not be nested more than %d deep", MaxParametersDepth))}
	}
	return nil
}

// depth returns how deeply the objects and arrays of a JSON text are nested.
func depth(text []byte) int {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var current, deepest int
	for {
		switch token, err := decoder.Token(); {
		case err != nil:
			return deepest
		case token == json.Delim('{'), token == json.Delim('['):
			current++
			deepest = max(deepest, current)
		case token == json.Delim('}'), token == json.Delim(']'):
			current--
		}
	}
}
