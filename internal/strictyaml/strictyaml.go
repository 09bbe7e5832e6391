// Package strictyaml decodes YAML into structs and forgives nothing that could change a result:
// unknown or repeated keys, fractions for whole numbers and values out of range are errors that
// name the line.
//
// Fields need yaml tags. An integer field, or a list of them, may have a tag range:"MIN,MAX".
// A single value is accepted wherever a list is expected.
package strictyaml

import (
	"bytes"
	"encoding"
	"errors"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"allocbench/internal/input"
)

// Limits on a document once its aliases are expanded.
const (
	MaxDepth  = 32
	MaxValues = 500_000
)

// Placed is implemented by structs that remember where they came from. The empty key stands for the
// struct itself.
type Placed interface {
	SetPlace(key string, place input.Place)
}

// Entries is implemented by types that take a mapping in file order, each value as a list of texts.
type Entries interface {
	AddEntry(key string, values []string, place input.Place)
}

// Decode reads the one document in data into the struct that out points to. Errors name file.
func Decode(file string, data []byte, out any) error {
	var document yaml.Node
	parser := yaml.NewDecoder(bytes.NewReader(data))
	if err := parser.Decode(&document); err != nil {
		return syntaxError(file, err)
	}
	d := &decoder{file: file}
	if err := d.refuseMore(parser); err != nil {
		return err
	}
	if err := d.measure(document.Content[0], 0); err != nil {
		return err
	}
	return d.decode(document.Content[0], reflect.ValueOf(out).Elem(), field{name: "the file"})
}

var syntaxLine = regexp.MustCompile(`^line (\d+): `)

func syntaxError(file string, err error) error {
	place := input.Place{File: file}
	if errors.Is(err, io.EOF) {
		return place.Errorf("the file is empty")
	}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if match := syntaxLine.FindStringSubmatch(message); match != nil {
		place.Line, _ = strconv.Atoi(match[1])
		message = message[len(match[0]):]
	}
	return place.Errorf("not valid YAML: %s; check the quotes, and indent with spaces", message)
}

type decoder struct {
	file   string
	values int
}

func (d *decoder) place(node *yaml.Node) input.Place {
	return input.Place{File: d.file, Line: node.Line}
}

// refuseMore allows only empty documents after the first, such as a closing --- makes.
func (d *decoder) refuseMore(parser *yaml.Decoder) error {
	for {
		var document yaml.Node
		switch err := parser.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return syntaxError(d.file, err)
		case !isNull(document.Content[0]):
			return d.place(&document).Errorf("a second YAML document starts here; keep one per file")
		}
	}
}

// measure refuses a document that is too large or deep when expanded, which covers alias cycles.
func (d *decoder) measure(node *yaml.Node, depth int) error {
	if d.values++; d.values > MaxValues {
		return d.place(node).Errorf("more than %d values once aliases are expanded", MaxValues)
	}
	if depth > MaxDepth {
		return d.place(node).Errorf("nested more than %d deep", MaxDepth)
	}
	for _, child := range resolve(node).Content {
		if err := d.measure(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

func (d *decoder) decode(node *yaml.Node, out reflect.Value, f field) error {
	node = resolve(node)
	if isNull(node) {
		return d.place(node).Errorf("%s has no value; give one or remove it", f.name)
	}
	if entries, ok := out.Addr().Interface().(Entries); ok {
		return d.entries(node, entries, f)
	}
	_, isText := out.Addr().Interface().(encoding.TextUnmarshaler)
	switch kind := out.Kind(); {
	case kind == reflect.Pointer:
		out.Set(reflect.New(out.Type().Elem()))
		return d.decode(node, out.Elem(), f)
	case kind == reflect.Struct && !isText:
		return d.structure(node, out, f)
	case kind == reflect.Slice:
		return d.list(node, out, f)
	case kind == reflect.Map:
		return d.mapping(node, out, f)
	case node.Kind != yaml.ScalarNode:
		return d.place(node).Errorf("%s takes a single value", f.name)
	}
	if err := setScalar(out, node.Value, f); err != nil {
		return d.place(node).Errorf("%s: %w", f.name, err)
	}
	return nil
}

func (d *decoder) list(node *yaml.Node, out reflect.Value, f field) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	if len(items) == 0 {
		return d.place(node).Errorf("%s is an empty list; add an item or remove it", f.name)
	}
	out.Set(reflect.MakeSlice(out.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.decode(item, out.Index(i), f); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) mapping(node *yaml.Node, out reflect.Value, f field) error {
	out.Set(reflect.MakeMap(out.Type()))
	return d.eachPair(node, f, func(key, value *yaml.Node) error {
		item := reflect.New(out.Type().Elem()).Elem()
		err := d.decode(value, item, field{name: strconv.Quote(key.Value), bounds: f.bounds})
		out.SetMapIndex(reflect.ValueOf(key.Value), item)
		return err
	})
}

func (d *decoder) entries(node *yaml.Node, out Entries, f field) error {
	return d.eachPair(node, f, func(key, value *yaml.Node) error {
		var texts []string
		if err := d.decode(value, reflect.ValueOf(&texts).Elem(), field{name: strconv.Quote(key.Value), verbatim: true}); err != nil {
			return err
		}
		out.AddEntry(strings.TrimSpace(key.Value), texts, d.place(key))
		return nil
	})
}

func (d *decoder) structure(node *yaml.Node, out reflect.Value, f field) error {
	fields := fieldsOf(out.Type())
	placed, _ := out.Addr().Interface().(Placed)
	if placed != nil {
		placed.SetPlace("", d.place(node))
	}
	return d.eachPair(node, f, func(key, value *yaml.Node) error {
		member, err := fields.find(key.Value)
		if err != nil {
			return d.place(key).Errorf("%w", err)
		}
		if placed != nil {
			placed.SetPlace(member.name, d.place(key))
		}
		return d.decode(value, out.FieldByIndex(member.index), member)
	})
}

// eachPair visits a mapping's pairs, those that it merges in with << first, so that its own win.
func (d *decoder) eachPair(node *yaml.Node, f field, visit func(key, value *yaml.Node) error) error {
	if node = resolve(node); node.Kind != yaml.MappingNode {
		return d.place(node).Errorf("%s takes lines of the form key: value", f.name)
	}
	lines := map[string]int{}
	var own []*yaml.Node
	for i := 0; i < len(node.Content); i += 2 {
		key, value := resolve(node.Content[i]), node.Content[i+1]
		identity := strings.TrimSpace(key.Value)
		if line, seen := lines[identity]; seen {
			return d.place(key).Errorf("%q is already given on line %d; keep one", key.Value, line)
		}
		lines[identity] = key.Line
		if key.Tag != "!!merge" {
			own = append(own, key, value)
		} else if err := d.eachPair(value, field{name: "<<"}, visit); err != nil {
			return err
		}
	}
	for i := 0; i < len(own); i += 2 {
		if err := visit(own[i], own[i+1]); err != nil {
			return err
		}
	}
	return nil
}
