package strictyaml

import (
	"errors"
	"reflect"
	"strings"

	"allocbench/internal/input"
)

// Set assigns text to the field with this key in the struct that out points to, under the rules that
// Decode applies. A list is separated by commas.
func Set(out any, key, text string, place input.Place) error {
	value := reflect.ValueOf(out).Elem()
	member, err := fieldsOf(value.Type()).find(key)
	if err == nil {
		err = setText(value.FieldByIndex(member.index), text, member)
	}
	if err != nil {
		return place.Errorf("%w", err)
	}
	if placed, ok := out.(Placed); ok {
		placed.SetPlace(member.name, place)
	}
	return nil
}

func setText(out reflect.Value, text string, f field) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("a value is missing")
	}
	switch out.Kind() {
	case reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		return setText(out.Elem(), text, f)
	case reflect.Slice:
		items := strings.Split(text, ",")
		out.Set(reflect.MakeSlice(out.Type(), len(items), len(items)))
		for i, item := range items {
			if err := setText(out.Index(i), item, f); err != nil {
				return err
			}
		}
		return nil
	}
	return setScalar(out, text, f)
}
