package sparkconf

import (
	"strconv"
	"strings"

	"allocbench/internal/settings"
	"allocbench/internal/xmltree"
)

// ReadPools reads the root of a fairscheduler.xml. As in Spark, every <pool> counts at any depth, the last of
// a name wins, and a value that cannot be read takes its default.
func ReadPools(element *xmltree.Element, into *settings.Values) error {
	// Spark accepts a pool without a name, but no job can be sent to it.
	if name := element.Attrs["name"]; element.Name == "pool" && name != "" {
		if err := readPool(name, element, into); err != nil {
			return err
		}
	}
	for _, child := range element.Children {
		if err := ReadPools(child, into); err != nil {
			return err
		}
	}
	return nil
}

func readPool(name string, pool *xmltree.Element, into *settings.Values) error {
	var unreadable []string
	for _, d := range []settings.Declaration{
		settings.SparkPoolMode.Declaration(), settings.SparkPoolWeight.Declaration(), settings.SparkPoolMinShare.Declaration(),
	} {
		if err := into.Set(d.Name(name), d.Default(into.Version()), pool.Place); err != nil {
			return err
		}
		tag := d.Element()
		child := pool.Child(tag)
		if child == nil {
			continue
		}
		// Unlike Hadoop, Spark takes only decimal numbers.
		_, notDecimal := strconv.Atoi(strings.TrimSpace(child.Text))
		if d.Type == "int" && notDecimal != nil || into.Set(d.Name(name), child.Text, child.Place) != nil {
			unreadable = append(unreadable, tag)
		}
	}
	key := settings.SparkPoolUnreadable.Name(name)
	if into.Unset(key); unreadable == nil {
		return nil
	}
	return into.Set(key, strings.Join(unreadable, ","), pool.Place)
}
