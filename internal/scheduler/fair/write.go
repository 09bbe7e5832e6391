package fair

import (
	"encoding/xml"
	"strconv"

	policy "allocbench/internal/policy/fair"
	"allocbench/internal/settings"
)

type element struct {
	XMLName  xml.Name
	Name     string `xml:"name,attr,omitempty"`
	Type     string `xml:"type,attr,omitempty"`
	Create   string `xml:"create,attr,omitempty"`
	Queue    string `xml:"queue,attr,omitempty"`
	Text     string `xml:",chardata"`
	Children []element
}

func tag(name string) xml.Name { return xml.Name{Local: name} }

// Write returns the allocation file that v's keys stand for.
func Write(v *settings.Values) []byte {
	file := element{XMLName: tag("allocations"), Children: []element{queueElement(v, "root", "root")}}
	for _, scope := range settings.FairUserMaxApps.Scopes(v) {
		limit := valueElements(v, []settings.Declaration{settings.FairUserMaxApps.Declaration()}, scope...)
		file.Children = append(file.Children, element{XMLName: tag("user"), Name: scope[0], Children: limit})
	}
	file.Children = append(file.Children, valueElements(v, topElements)...)
	rules := settings.FairPlacement.Get(v)
	if v.Version().Release().NestedRuleEndsPolicy {
		rules = settings.ReachableRules(rules)
	}
	if len(rules) > 0 {
		list := element{XMLName: tag("queuePlacementPolicy")}
		for _, rule := range rules {
			list.Children = append(list.Children, ruleElement(rule))
		}
		file.Children = append(file.Children, list)
	}
	text, _ := xml.MarshalIndent(file, "", "  ") // it fails only on types that XML cannot hold
	return append(append([]byte(xml.Header), text...), '\n')
}

func queueElement(v *settings.Values, path, name string) element {
	queue := element{XMLName: tag("queue"), Name: name, Children: valueElements(v, queueElements, path)}
	children := settings.FairQueues.Get(v, path)
	// Hadoop would take a root without children for a leaf.
	if settings.FairQueueType.Get(v, path) == "parent" || path == "root" && len(children) == 0 && !settings.FairMaxAMShare.IsSet(v, path) {
		queue.Type = "parent"
	}
	if settings.FairReservable.Get(v, path) {
		queue.Children = append(queue.Children, element{XMLName: tag("reservation")})
	}
	for _, child := range children {
		queue.Children = append(queue.Children, queueElement(v, path+"."+child, child))
	}
	return queue
}

func valueElements(v *settings.Values, known []settings.Declaration, scope ...string) (elements []element) {
	for _, d := range known {
		if entry, isSet := v.Entry(d.Name(scope...)); isSet && d.ExistsIn(v.Version()) {
			if entry.Value == "" { // an ACL of nobody; Hadoop fails on an empty element
				entry.Value = " "
			}
			elements = append(elements, element{XMLName: tag(d.Element()), Text: entry.Value})
		}
	}
	return elements
}

func ruleElement(rule policy.Rule) element {
	e := element{XMLName: tag("rule"), Name: string(rule.Kind), Create: strconv.FormatBool(rule.Create), Queue: rule.Queue}
	if rule.Parent != nil {
		e.Children = []element{ruleElement(*rule.Parent)}
	}
	return e
}
