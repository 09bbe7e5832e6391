package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Share is a queue's capacity or maximum capacity as written: one number for every resource, or a
// vector with a part for each.
type Share struct {
	Part                   // when Vector is nil
	Vector map[string]Part // by resource name; memory is memory-mb
}

// Part is a percentage, a weight, or an amount of one resource.
type Part struct {
	Suffix   string // "%", "w", or "" for an amount
	Number   float64
	Quantity Quantity
}

func share(pattern string, percent float64, help string) *Key[Share] {
	return Custom(CapacityScheduler, pattern, "capacity", Share{Part: Part{Suffix: "%", Number: percent}}, help, parseShare).
		Format(func(s Share) string { return strconv.FormatFloat(s.Number, 'g', -1, 64) })
}

func parseShare(text string) (Share, error) {
	if inner, isVector := strings.CutPrefix(text, "["); isVector {
		inner, closed := strings.CutSuffix(inner, "]")
		if !closed {
			return Share{}, errors.New("lacks its closing ]")
		}
		vector, err := parseByResource(inner, parsePart)
		return Share{Vector: vector}, err
	}
	part := Part{Suffix: "%"}
	if number, isWeight := strings.CutSuffix(text, "w"); isWeight {
		part.Suffix, text = "w", number
	}
	var err error
	if part.Number, err = javaFloat(strings.TrimSpace(text)); err != nil {
		return Share{}, errors.New("must be a percentage without its sign (40), a weight (2w) or resources ([memory=10240,vcores=8])")
	}
	return Share{Part: part}, nil
}

func parsePart(text string) (Part, error) {
	for _, suffix := range []string{"%", "w"} {
		if digits, ok := strings.CutSuffix(text, suffix); ok {
			number, err := javaFloat(digits)
			if err == nil {
				err = AtLeast(0.0)(number)
			}
			return Part{Suffix: suffix, Number: number}, err
		}
	}
	quantity, err := parseQuantity(text)
	return Part{Quantity: quantity}, err
}

// parseAllocation reads a queue's maximum-allocation, which has its own units and names: 8G is 8192 MB.
func parseAllocation(text string) (map[string]int64, error) {
	amounts, err := parseByResource(text, func(amount string) (int64, error) {
		if strings.ContainsAny(amount, "mMgG") {
			amount = strings.ToUpper(amount) + "i"
		}
		quantity, err := parseQuantity(amount)
		if err != nil || quantity.Unit != "" && quantity.Unit != "Mi" && quantity.Unit != "Gi" {
			return 0, errors.New("must be a whole number, perhaps followed by M or G")
		}
		return quantity.In("Mi"), nil
	})
	for _, short := range []string{"gpu", "fpga"} {
		if amount, ok := amounts[short]; ok {
			delete(amounts, short)
			amounts["yarn.io/"+short] = amount
		}
	}
	return amounts, err
}

func formatAllocation(amounts map[string]int64) string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		items = append(items, fmt.Sprintf("%s=%d", name, amounts[name]))
	}
	return strings.Join(items, ",")
}

// The names of the two resources that every cluster has.
const (
	Memory = "memory-mb"
	VCores = "vcores"
)

// parseByResource reads NAME=VALUE,NAME=VALUE.
func parseByResource[T any](text string, parse func(string) (T, error)) (map[string]T, error) {
	values := map[string]T{}
	for _, item := range SplitList(text) {
		name, value, found := strings.Cut(item, "=")
		if !found {
			return nil, fmt.Errorf("%.40q must be RESOURCE=AMOUNT, as in vcores=8", item)
		}
		if name = strings.TrimSpace(name); name == "memory" {
			name = Memory
		}
		var err error
		if values[name], err = parse(strings.TrimSpace(value)); err != nil {
			return nil, fmt.Errorf("%.40s: %w", name, err)
		}
	}
	return values, nil
}
