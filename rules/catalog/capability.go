package catalog

// Each row holds from its CUDA or its cuDNN version on.
var capabilityRows = []struct {
	cuda, cudnn, minimum Version
	source               Source
}{
	{cuda: v(11, 0), minimum: v(3, 5), source: read(treeJuly24 + cudaModules + "gpus.nix")},
	{cuda: v(12, 0), minimum: v(5, 0), source: read(treeJuly24 + cudaModules + "gpus.nix")},
	{cudnn: v(8, 8), minimum: v(5, 0), source: read(treeJuly26 + cudaModules + "packages/cudnn.nix")},
	{cudnn: v(9, 12), minimum: v(7, 5), source: read(treeJuly26 + cudaModules + "packages/cudnn.nix")},
	{cuda: v(13, 0), minimum: v(7, 5), source: srcCapabilities},
}

// MinimumCapability returns the lowest GPU compute capability that a CUDA and a cuDNN version
// both support. Either may be zero, and so is the result where no limit is known.
func MinimumCapability(cuda, cudnn Version) (minimum Version) {
	reached := func(have, from Version) bool { return !from.IsZero() && have.Compare(from) >= 0 }
	for _, row := range capabilityRows {
		if (reached(cuda, row.cuda) || reached(cudnn, row.cudnn)) && row.minimum.Compare(minimum) > 0 {
			minimum = row.minimum
		}
	}
	return minimum
}

// Each row gives the first CUDA that builds for a compute capability, as srcCapabilities has it.
var newCapabilityRows = []struct {
	capability, cuda Version
}{
	{v(8, 0), v(11, 2)}, {v(8, 6), v(11, 2)}, {v(8, 7), v(11, 4)}, {v(8, 9), v(11, 8)}, {v(9, 0), v(11, 8)},
	{v(10, 0), v(12, 8)}, {v(10, 1), v(12, 8)}, {v(12, 0), v(12, 8)}, {v(10, 3), v(12, 9)}, {v(12, 1), v(12, 9)}, {v(11, 0), v(13, 0)},
}

var srcCapabilities = read(treeJuly26 + cudaModules + "_cuda/db/bootstrap/cuda.nix")

// SupportsCapability reports whether nixpkgs lets a CUDA version build for a compute capability, as far as is known.
func SupportsCapability(cuda, capability Version) bool {
	for _, row := range newCapabilityRows {
		if row.capability == capability {
			return cuda.Compare(row.cuda) >= 0
		}
	}
	return capability.Compare(MinimumCapability(cuda, Version{})) >= 0
}

// LastWithCuDNNFor returns the last release that had a cuDNN for a compute capability, or false if no known one did.
func LastWithCuDNNFor(capability Version) (Release, bool) {
	return lastWhere(cudnnOffers, func(cudnn Version) bool { return capability.Compare(MinimumCapability(Version{}, cudnn)) >= 0 })
}
