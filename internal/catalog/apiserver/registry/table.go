package registry

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metatable "k8s.io/apimachinery/pkg/api/meta/table"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type column[T any] struct {
	name string
	cell func(T) string
}

// table has the columns that `kubectl get` shows between the name and the age.
type table []column[client.Object]

func (t table) ConvertToTable(_ context.Context, obj, options runtime.Object) (*metav1.Table, error) {
	rows, err := metatable.MetaToTableRow(obj, func(item runtime.Object, _ metav1.Object, name, age string) ([]any, error) {
		cells := []any{name}
		for _, c := range t {
			cells = append(cells, c.cell(item.(client.Object)))
		}
		return append(cells, age), nil
	})
	if err != nil {
		return nil, err
	}
	result := &metav1.Table{Rows: rows}
	if common, err := meta.CommonAccessor(obj); err == nil {
		result.ResourceVersion = common.GetResourceVersion()
	}
	if list, err := meta.ListAccessor(obj); err == nil {
		result.Continue, result.RemainingItemCount = list.GetContinue(), list.GetRemainingItemCount()
	}
	if options, _ := options.(*metav1.TableOptions); options == nil || !options.NoHeaders {
		result.ColumnDefinitions = t.headers()
	}
	return result, nil
}

func (t table) headers() []metav1.TableColumnDefinition {
	headers := []metav1.TableColumnDefinition{{Name: "Name", Type: "string", Format: "name"}}
	for _, c := range t {
		headers = append(headers, metav1.TableColumnDefinition{Name: c.name, Type: "string"})
	}
	return append(headers, metav1.TableColumnDefinition{Name: "Age", Type: "string"})
}
