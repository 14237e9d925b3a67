package catalog

// A Tested is the versions with which one TensorFlow version was built and tested for Linux GPUs.
type Tested struct {
	TensorFlow, CUDA, CuDNN, Bazel Version
}

var tensorFlow = struct {
	builds         []Tested
	buildsSource   Source
	firstHermetic  Version
	hermeticSource Source
}{
	testedBuilds, read("tensorflow/docs 7c365021 site/en/install/source.md"),
	v(2, 18), read("tensorflow/tensorflow, notes of release 2.18.0"),
}

var testedBuilds = []Tested{
	{v(1, 0), series(8), v(5, 1), v(0, 4)},
	{v(1, 1), series(8), v(5, 1), v(0, 4)},
	{v(1, 2), series(8), v(5, 1), v(0, 4)},
	{v(1, 3), series(8), series(6), v(0, 4)},
	{v(1, 4), series(8), series(6), v(0, 5)},
	{v(1, 5), series(9), series(7), v(0, 8)},
	{v(1, 6), series(9), series(7), v(0, 9)},
	{v(1, 7), series(9), series(7), v(0, 9)},
	{v(1, 8), series(9), series(7), v(0, 10)},
	{v(1, 9), series(9), series(7), v(0, 11)},
	{v(1, 10), series(9), series(7), v(0, 15)},
	{v(1, 11), series(9), series(7), v(0, 15)},
	{v(1, 12), series(9), series(7), v(0, 15)},
	{v(1, 13), v(10, 0), v(7, 4), v(0, 19)},
	{v(1, 14), v(10, 0), v(7, 4), v(0, 24)},
	{v(1, 15), v(10, 0), v(7, 4), v(0, 26)},
	{v(2, 0), v(10, 0), v(7, 4), v(0, 26)},
	{v(2, 1), v(10, 1), v(7, 6), v(0, 27)},
	{v(2, 2), v(10, 1), v(7, 6), v(2, 0)},
	{v(2, 3), v(10, 1), v(7, 6), v(3, 1)},
	{v(2, 4), v(11, 0), v(8, 0), v(3, 1)},
	{v(2, 5), v(11, 2), v(8, 1), v(3, 7)},
	{v(2, 6), v(11, 2), v(8, 1), v(3, 7)},
	{v(2, 7), v(11, 2), v(8, 1), v(3, 7)},
	{v(2, 8), v(11, 2), v(8, 1), v(4, 2)},
	{v(2, 9), v(11, 2), v(8, 1), v(5, 0)},
	{v(2, 10), v(11, 2), v(8, 1), v(5, 1)},
	{v(2, 11), v(11, 2), v(8, 1), v(5, 3)},
	{v(2, 12), v(11, 8), v(8, 6), v(5, 3)},
	{v(2, 13), v(11, 8), v(8, 6), v(5, 3)},
	{v(2, 14), v(11, 8), v(8, 7), v(6, 1)},
	{v(2, 15), v(12, 2), v(8, 9), v(6, 1)},
	{v(2, 16), v(12, 3), v(8, 9), v(6, 5)},
	{v(2, 17), v(12, 3), v(8, 9), v(6, 5)},
	{v(2, 18), v(12, 5), v(9, 3), v(6, 5)},
	{v(2, 19), v(12, 5), v(9, 3), v(6, 5)},
	{v(2, 20), v(12, 5), v(9, 3), v(7, 4)},
	{v(2, 21), v(12, 5), v(9, 3), v(7, 4)},
}

// TestedWith returns the tested build of a TensorFlow version.
func TestedWith(tensorflow Version) (Tested, bool) {
	for _, build := range tensorFlow.builds {
		if build.TensorFlow == tensorflow {
			return build, true
		}
	}
	return Tested{}, false
}

// Serves reports whether the offer has a version that can stand in for a tested one: of the same
// major version and no older. TensorFlow loads CUDA and cuDNN by their major version.
// Before 1.0 only the same minor version will do.
func (o Offer) Serves(tested Version) bool {
	for _, version := range o.Versions {
		if version.Matches(tested) || tested.Major != 0 && version.Major == tested.Major && version.Minor > tested.Minor {
			return true
		}
	}
	return false
}

// OldestTensorFlow returns the oldest TensorFlow whose tested CUDA and cuDNN the offers serve: see [Offer.Serves].
// A build from source needs its Bazel too.
func (f *Facts) OldestTensorFlow(fromSource bool) (Version, bool) {
	for _, build := range tensorFlow.builds {
		if f.CUDA.Serves(build.CUDA) && f.CuDNN.Serves(build.CuDNN) && (!fromSource || f.Bazel.Serves(build.Bazel)) {
			return build.TensorFlow, true
		}
	}
	return Version{}, false
}

// FirstHermeticTensorFlow returns the version from which the build fetches a CUDA of its own and ignores TF_CUDA_PATHS.
func FirstHermeticTensorFlow() Version { return tensorFlow.firstHermetic }

// Each row holds from its CUDA or its cuDNN version on.
var capabilityRows = []struct {
	cuda, cudnn, minimum Version
	source               Source
}{
	{cuda: v(11, 0), minimum: v(3, 5), source: read(treeJuly24 + cudaModules + "gpus.nix")},
	{cuda: v(12, 0), minimum: v(5, 0), source: read(treeJuly24 + cudaModules + "gpus.nix")},
	{cudnn: v(8, 8), minimum: v(5, 0), source: read(treeJuly26 + cudaModules + "packages/cudnn.nix")},
	{cudnn: v(9, 12), minimum: v(7, 5), source: read(treeJuly26 + cudaModules + "packages/cudnn.nix")},
	{cuda: v(13, 0), minimum: v(7, 5), source: read(treeJuly26 + cudaModules + "_cuda/db/bootstrap/cuda.nix")},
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
