package record

import (
	"fmt"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// These are moving to internal/view/phrase.

var english = message.NewPrinter(language.English)

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return english.Sprint(n) + " " + noun
}

// Label names a cell in words, such as "baremetal, 100 containers, sync".
func (a Axes) Label(c *Cell) string {
	var words []string
	for _, axis := range a {
		switch value := axis.Value(c); {
		case value == "":
		case axis.Kind == BySweep:
			words = append(words, axis.Name+"="+value)
		case axis.Kind == ByContainers:
			words = append(words, plural(c.Containers, "container"))
		default:
			words = append(words, value)
		}
	}
	return strings.Join(words, ", ")
}

// Shortfall is "71 of 100", or just "100" when all were granted.
func (c *Cell) Shortfall() string {
	if c.Granted == c.Requested {
		return english.Sprint(c.Requested)
	}
	return fmt.Sprintf("%s of %s", english.Sprint(c.Granted), english.Sprint(c.Requested))
}

func (m Machine) String() string {
	if m == (Machine{}) {
		return ""
	}
	return fmt.Sprintf("%s/%s, %s, %s", m.OS, m.Arch, plural(m.Cores, "core"), m.Go)
}
