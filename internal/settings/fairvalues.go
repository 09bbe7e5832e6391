package settings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Limit is an amount of resources as an allocation file writes it. The zero value names none.
type Limit struct {
	Percent bool               // of the cluster
	Named   map[string]float64 // by resource name
	// Rest is the value of the resources that are not named. If nil, the setting decides.
	Rest *float64
}

func limit(pattern, help string) *Key[Limit] {
	return Custom(FairAllocations, pattern, "resources", Limit{}, help, parseLimit).Format(func(Limit) string { return "" })
}

var (
	percentSyntax = regexp.MustCompile(`^(\d+(?:\.\d*)?)\s*%\s*(memory|cpu)?$`)
	amountSyntax  = regexp.MustCompile(`^(\d+)(?:\.\d*)?\s*(mb|vcores)`)
	amountWords   = regexp.MustCompile(`-?\d+(?:\.\d*)?\s*[a-z]+`)
)

func parseLimit(text string) (Limit, error) {
	switch {
	case strings.Contains(text, "="):
		return parseNamedLimit(text)
	case strings.Contains(text, "%"):
		return parsePercentLimit(strings.ToLower(text))
	}
	return parseAmountLimit(strings.ToLower(text))
}

// javaSplit drops empty items at the end, as Java's split does.
func javaSplit(text string) []string { return strings.Split(strings.TrimRight(text, ","), ",") }

// parseNamedLimit reads memory-mb=1024, vcores=2 or vcores=60%, memory-mb=40%.
func parseNamedLimit(text string) (Limit, error) {
	l := Limit{Percent: strings.Contains(text, "%"), Named: map[string]float64{}}
	for _, item := range javaSplit(text) {
		name, value, _ := strings.Cut(item, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		whole, err := strconv.ParseInt(value, 10, 64)
		switch parts := percentSyntax.FindStringSubmatch(value); {
		case l.Percent && parts != nil && parts[2] == "":
			l.Named[name], _ = strconv.ParseFloat(parts[1], 64)
		case !l.Percent && err == nil && whole >= 0:
			l.Named[name] = float64(whole)
		default:
			return l, fmt.Errorf("%.40q must be RESOURCE=AMOUNT, with whole numbers and no units, or with percentages throughout", strings.TrimSpace(item))
		}
	}
	return l, nil
}

// parsePercentLimit reads 50% or 40% memory, 60% cpu.
func parsePercentLimit(text string) (Limit, error) {
	items := javaSplit(text)
	if parts := percentSyntax.FindStringSubmatch(strings.TrimSpace(items[0])); len(items) == 1 && parts != nil && parts[2] == "" {
		all, _ := strconv.ParseFloat(parts[1], 64)
		return Limit{Percent: true, Rest: &all}, nil
	}
	named, ok := memoryAndVCores(items, percentSyntax, "memory", "cpu")
	if !ok {
		return Limit{}, errors.New("must be one percentage (50%), or one for each of memory and cpu (40% memory, 60% cpu)")
	}
	return Limit{Percent: true, Named: named, Rest: new(0.0)}, nil
}

// parseAmountLimit reads 1024 mb, 2 vcores.
func parseAmountLimit(text string) (Limit, error) {
	items := javaSplit(text)
	if len(items) != 2 {
		items = amountWords.FindAllString(text, 3)
	}
	named, ok := memoryAndVCores(items, amountSyntax, "mb", "vcores")
	if !ok || len(items) != 2 || max(named[Memory], named[VCores]) > NoLimit {
		return Limit{}, errors.New("must give both mb and vcores, as in 8192 mb, 4 vcores; Hadoop knows no other units")
	}
	return Limit{Named: named, Rest: new(0.0)}, nil
}

// memoryAndVCores reads the number from the first item that mentions each of two words.
func memoryAndVCores(items []string, syntax *regexp.Regexp, memoryWord, vcoresWord string) (map[string]float64, bool) {
	named := map[string]float64{}
	for name, word := range map[string]string{Memory: memoryWord, VCores: vcoresWord} {
		i := slices.IndexFunc(items, func(item string) bool { return strings.Contains(item, word) })
		if i < 0 {
			return nil, false
		}
		parts := syntax.FindStringSubmatch(strings.TrimSpace(items[i]))
		if parts == nil || parts[2] != word {
			return nil, false
		}
		named[name], _ = strconv.ParseFloat(parts[1], 64)
	}
	return named, true
}
