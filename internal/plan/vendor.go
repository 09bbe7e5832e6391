package plan

// buildNodes builds the nodes, and adds the settings that a vendor has for their labels.
func (c *compiler) buildNodes() error {
	if err := c.BuildNodes(); err != nil {
		return err
	}
	var labels []string
	for _, node := range c.Nodes {
		if node.Label != "" {
			labels = append(labels, node.Label)
		}
	}
	return c.Settings.SetVendorDefaults(labels)
}
