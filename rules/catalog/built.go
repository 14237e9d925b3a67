package catalog

import "slices"

// WithOutputs returns the component as one derivation of it has it: with these outputs on every release.
func (c *Component) WithOutputs(outputs []string) *Component {
	built := *c
	besides := slices.DeleteFunc(slices.Clone(outputs), func(name string) bool { return name == "out" })
	built.outputs = []outputRow{{names: besides}}
	return &built
}
