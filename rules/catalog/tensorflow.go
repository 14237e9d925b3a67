package catalog

import (
	"fmt"
	"slices"
)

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

// Serves reports whether a version can stand in for a tested one: it is of the same major version
// and no older. TensorFlow loads CUDA and cuDNN by their major version.
// Before 1.0 only the same minor version will do.
func (a Version) Serves(tested Version) bool {
	return a.Matches(tested) || tested.Major != 0 && a.Major == tested.Major && a.Minor > tested.Minor
}

// Serves reports whether the offer has a version that does: see [Version.Serves].
func (o Offer) Serves(tested Version) bool {
	return slices.ContainsFunc(o.Versions, func(version Version) bool { return version.Serves(tested) })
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

// Each row gives the first Python for which nixpkgs has no wheel of TensorFlow. Before 24.11 it built its own.
var wheelRows = []struct {
	releases Range
	until    Version
	source   Source
}{
	{Range{2411, 2511}, v(3, 13), read(pull + "392602")},
	{Range{2511, 0}, v(3, 14), read(treeJuly26 + pythonModules + "tensorflow/binary-hashes.nix")},
}

// TensorFlowRefusal returns why one of the packages of [IsTensorFlowWheel] cannot be had for a Python, as
// words that follow "TensorFlow", or "" if nothing is known against it.
func (f *Facts) TensorFlowRefusal(name string, python Version) string {
	set := f.In(python.Interpreter() + "Packages")
	switch answer, refusal := set.Answer(Python, name), set.Refusal(name); {
	case refusal != "":
		return fmt.Sprintf("refuses Python %s: %s", python, refusal)
	case answer.Status != Unknown:
		return ""
	}
	for _, row := range wheelRows {
		if row.releases.Contains(f.Release) && python.Compare(row.until) >= 0 {
			return "has no wheel for Python " + python.String()
		}
	}
	return ""
}
