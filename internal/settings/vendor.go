package settings

import "allocbench/internal/input"

// SetVendorDefaults sets what the version's vendor configures and v does not. labels are those of the nodes.
func (v *Values) SetVendorDefaults(labels []string) error {
	for key, value := range v.version.VendorSettings(labels) {
		if _, isSet := v.Entry(key); isSet {
			continue
		}
		if err := v.Set(key, value, input.Place{File: "documents of " + v.version.String()}); err != nil {
			return err
		}
	}
	return nil
}
