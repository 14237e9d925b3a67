package catalog

// These ask the [BuiltIn] facts of a release one question.

// StatusOf is [Facts.Status].
func StatusOf(scope Scope, name string, release Release) Status {
	return BuiltIn(release).Status(scope, name)
}

// Has is [Facts.Has], as in Has(Lib, "getInclude", 2405).
func Has(scope Scope, name string, release Release) bool { return BuiltIn(release).Has(scope, name) }

// Replacement is [Facts.Successor].
func (a *Attribute) Replacement(release Release) (Replacement, bool) {
	return BuiltIn(release).followRenames(a)
}

// CUDAOn returns the CUDA versions of a release.
func CUDAOn(release Release) Offer { return BuiltIn(release).CUDA }

// CuDNNOn returns the cuDNN versions of a release. Not each goes with every CUDA: see [CuDNNSupports].
func CuDNNOn(release Release) Offer { return BuiltIn(release).CuDNN }

// BazelOn returns the Bazel series of a release.
func BazelOn(release Release) Offer { return BuiltIn(release).Bazel }

// PythonOn returns the Python 3 versions of a release.
func PythonOn(release Release) Offer { return BuiltIn(release).Python }

// NameOn is [Facts.MemberName].
func (c *Component) NameOn(release Release) string { return BuiltIn(release).MemberName(c.Name) }

// Outputs is [Facts.Outputs].
func (c *Component) Outputs(release Release) ([]string, bool) { return BuiltIn(release).Outputs(c) }

// Pick is [Facts.Pick].
func (c *Component) Pick(release Release, candidates ...string) string {
	return BuiltIn(release).Pick(c, candidates...)
}

// OutputHolding is [Facts.OutputHolding].
func (c *Component) OutputHolding(file string, release Release) (Location, bool) {
	return BuiltIn(release).OutputHolding(c, file)
}

// Holds is [Facts.Holds].
func (c *Component) Holds(output, file string, release Release) bool {
	return BuiltIn(release).Holds(c, output, file)
}

// ToolkitComponents is [Facts.ToolkitComponents].
func ToolkitComponents(release Release) []Member { return BuiltIn(release).ToolkitComponents() }

// TensorFlowComponents is [Facts.TensorFlowComponents].
func TensorFlowComponents(release Release) []Member { return BuiltIn(release).TensorFlowComponents() }

// OldestTensorFlow is [Facts.OldestTensorFlow].
func OldestTensorFlow(release Release, fromSource bool) (Version, bool) {
	return BuiltIn(release).OldestTensorFlow(fromSource)
}
