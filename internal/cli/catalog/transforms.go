package catalog

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
)

// addTransformFlags adds the flags that change a binding's Secret. They append
// to one list, so the transforms run in the order in which they were typed.
func addTransformFlags(cmd *cobra.Command, list *[]v1beta1.SecretTransform) {
	add := func(name, usage string, takesPair bool, build func(left, right string) v1beta1.SecretTransform) {
		cmd.Flags().Func(name, usage, func(value string) error {
			left, right, isPair := strings.Cut(value, "=")
			if left == "" || isPair != takesPair {
				_, form, _ := strings.Cut(usage, "`")
				return errors.New("must be " + strings.TrimSuffix(form, "`"))
			}
			*list = append(*list, build(left, right))
			return nil
		})
	}
	add("rename-key", "rename a key of the Secret, as `FROM=TO`", true, func(from, to string) v1beta1.SecretTransform {
		return v1beta1.SecretTransform{RenameKey: &v1beta1.RenameKeyTransform{From: from, To: to}}
	})
	add("add-key", "add a key to the Secret, in whose value {.host} is the credential host, as `KEY=VALUE`", true, func(key, value string) v1beta1.SecretTransform {
		if strings.Contains(value, "{.") {
			return v1beta1.SecretTransform{AddKey: &v1beta1.AddKeyTransform{Key: key, JSONPathExpression: &value}}
		}
		return v1beta1.SecretTransform{AddKey: &v1beta1.AddKeyTransform{Key: key, StringValue: &value}}
	})
	add("remove-key", "leave out of the Secret a `KEY`", false, func(key, _ string) v1beta1.SecretTransform {
		return v1beta1.SecretTransform{RemoveKey: &v1beta1.RemoveKeyTransform{Key: key}}
	})
}

func transformText(t v1beta1.SecretTransform) string {
	switch {
	case t.RenameKey != nil:
		return "rename " + t.RenameKey.From + " to " + t.RenameKey.To
	case t.AddKey != nil && t.AddKey.JSONPathExpression != nil:
		return "add " + t.AddKey.Key + "=" + *t.AddKey.JSONPathExpression
	case t.AddKey != nil && t.AddKey.StringValue != nil:
		return "add " + t.AddKey.Key + "=" + *t.AddKey.StringValue
	case t.AddKey != nil:
		return "add " + t.AddKey.Key + "=" + string(t.AddKey.Value)
	case t.AddKeysFrom != nil && t.AddKeysFrom.SecretRef != nil:
		return "add the keys of Secret " + t.AddKeysFrom.SecretRef.Name
	case t.RemoveKey != nil:
		return "remove " + t.RemoveKey.Key
	}
	return ""
}
