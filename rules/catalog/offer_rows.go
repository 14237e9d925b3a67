package catalog

import "slices"

// Every version that nixpkgs has packaged. A release has a run of them.
var (
	everyCUDA = []Version{
		v(6, 0), v(6, 5), v(7, 0), v(7, 5), v(8, 0), v(9, 0), v(9, 1), v(9, 2), v(10, 0), v(10, 1), v(10, 2),
		v(11, 0), v(11, 1), v(11, 2), v(11, 3), v(11, 4), v(11, 5), v(11, 6), v(11, 7), v(11, 8),
		v(12, 0), v(12, 1), v(12, 2), v(12, 3), v(12, 4), v(12, 5), v(12, 6), v(12, 8), v(12, 9),
		v(13, 0), v(13, 1), v(13, 2), v(13, 3), v(13, 4),
	}
	everyCuDNN = []Version{
		v(7, 4), v(7, 6), v(8, 0), v(8, 1), v(8, 2), v(8, 3), v(8, 4), v(8, 5), v(8, 6), v(8, 7), v(8, 8), v(8, 9),
		v(9, 3), v(9, 7), v(9, 8),
	}
	everyPython = []Version{
		v(3, 3), v(3, 4), v(3, 5), v(3, 6), v(3, 7), v(3, 8), v(3, 9), v(3, 10), v(3, 11), v(3, 12), v(3, 13), v(3, 14), v(3, 15),
	}
)

// run returns the members of every from first to last.
func run(every []Version, first, last Version) []Version {
	return slices.Clip(every[slices.Index(every, first) : slices.Index(every, last)+1])
}

var cudaOffers = []Offer{
	{Range{0, 1803}, run(everyCUDA, v(6, 0), v(8, 0)), v(8, 0), recalled(anyTree + allPackages)},
	{Range{1803, 1903}, run(everyCUDA, v(6, 0), v(9, 2)), v(9, 1), recalled(anyTree + allPackages)},
	{Range{1903, 2009}, run(everyCUDA, v(6, 0), v(10, 2)), v(10, 1), recalled(anyTree + allPackages)},
	{Range{2009, 2105}, run(everyCUDA, v(6, 0), v(11, 0)), v(10, 2), recalled(tree2020 + allPackages)},
	{Range{2105, 2111}, run(everyCUDA, v(10, 0), v(11, 2)), v(10, 2), recalled(anyTree + allPackages)},
	{Range{2111, 2205}, run(everyCUDA, v(10, 0), v(11, 4)), v(10, 2), recalled(anyTree + allPackages)},
	{Range{2205, 2211}, run(everyCUDA, v(10, 0), v(11, 6)), v(11, 6), read(pull + "167016")},
	{Range{2211, 2305}, run(everyCUDA, v(10, 0), v(11, 8)), v(11, 7), read(pull + "200426")},
	{Range{2305, 2311}, run(everyCUDA, v(10, 0), v(12, 1)), v(11, 7), read(pull + "227962")},
	{Range{2311, 2405}, run(everyCUDA, v(10, 0), v(12, 2)), v(11, 8), read(tree2311 + allPackages)},
	{Range{2405, 2411}, run(everyCUDA, v(10, 0), v(12, 3)), v(12, 2), read(treeMay24 + cudaModules + "cuda/manifests")},
	{Range{2411, 2505}, run(everyCUDA, v(10, 0), v(12, 4)), v(12, 4), read(treeNov24 + cudaModules + "cuda/manifests")},
	{Range{2505, 2511}, run(everyCUDA, v(11, 0), v(12, 8)), v(12, 8), read(treeApril25 + cudaModules + "cudatoolkit/releases.nix")},
	{Range{2511, 2605}, run(everyCUDA, v(12, 6), v(13, 0)), v(12, 8), read(tree2511 + cudaPackages)},
	{Range{2605, 2611}, run(everyCUDA, v(12, 6), v(13, 2)), v(12, 9), read(pull + "498861")},
	{Range{2611, 0}, run(everyCUDA, v(12, 6), v(13, 4)), v(13, 4), read(treeFall26 + allPackages)},
}

// oldCuDNN is where cuDNN was packaged until 23.11.
const oldCuDNN = "pkgs/development/libraries/science/math/cudnn/"

var srcCuDNNReleases = read(treeApril25 + cudaModules + "cudnn/releases.nix")

var cudnnOffers = []Offer{
	{Range{0, 2105}, []Version{v(5, 1), v(6, 0), v(7, 0), v(7, 1), v(7, 2), v(7, 3), v(7, 4), v(7, 6)}, v(7, 6), recalled(anyTree + allPackages)},
	{Range{2105, 2205}, []Version{v(7, 4), v(7, 6), v(8, 1)}, v(7, 6), recalled(anyTree + allPackages)},
	{Range{2205, 2211}, []Version{v(7, 4), v(7, 6), v(8, 1), v(8, 3)}, v(8, 3), read(anyTree + "dcb2e8ee " + oldCuDNN + "extension.nix")},
	{Range{2211, 2305}, []Version{v(7, 4), v(7, 6), v(8, 1), v(8, 3), v(8, 4), v(8, 5), v(8, 6)}, v(8, 6), recalled(anyTree + oldCuDNN + "extension.nix")},
	{Range{2305, 2311}, run(everyCuDNN, v(7, 4), v(8, 8)), v(8, 8), read("ConnorBaker/nixpkgs b177b0f5 " + oldCuDNN + "extension.nix")},
	{Range{2311, 2405}, run(everyCuDNN, v(7, 4), v(8, 9)), v(8, 9), read(tree2311 + oldCuDNN + "releases.nix")},
	{Range{2405, 2411}, run(everyCuDNN, v(7, 4), v(8, 9)), v(8, 9), read(treeMay24 + cudaModules + "cudnn/releases.nix")},
	{Range{2411, 2505}, run(everyCuDNN, v(7, 4), v(9, 3)), v(9, 3), read(treeNov24 + cudaModules + "cudnn/releases.nix")},
	{Range{2505, 2511}, run(everyCuDNN, v(8, 0), v(9, 8)), v(9, 8), srcCuDNNReleases},
	{Range{2511, 2605}, []Version{v(9, 13)}, v(9, 13), read(tree2511 + cudaPackages)},
	{Range{2605, 2611}, []Version{v(9, 22)}, v(9, 22), read(pull + "517764")},
	{Range{2611, 0}, []Version{v(9, 27)}, v(9, 27), read("nixos-cuda/nixpkgs 2268c4f6 " + cudaPackages)},
}

var cudnnNeeds = []struct {
	cudnn  Version
	cuda   VersionRange
	source Source
}{
	{v(7, 4), VersionRange{v(10, 0), v(10, 1)}, read(treeJuly24 + cudaModules + "cudnn/releases.nix")},
	{v(7, 6), VersionRange{v(10, 0), v(11, 0)}, read(treeJuly24 + cudaModules + "cudnn/releases.nix")},
	{v(8, 0), VersionRange{v(10, 1), v(11, 2)}, srcCuDNNReleases},
	{v(8, 1), VersionRange{v(10, 2), v(11, 3)}, srcCuDNNReleases},
	{v(8, 2), VersionRange{v(10, 2), v(11, 5)}, srcCuDNNReleases},
	{v(8, 3), VersionRange{v(10, 2), v(11, 7)}, srcCuDNNReleases},
	{v(8, 4), VersionRange{v(10, 2), v(11, 8)}, srcCuDNNReleases},
	{v(8, 5), VersionRange{v(10, 2), v(11, 8)}, srcCuDNNReleases},
	{v(8, 6), VersionRange{v(10, 2), v(12, 0)}, srcCuDNNReleases},
	{v(8, 7), VersionRange{v(10, 2), v(12, 0)}, srcCuDNNReleases},
	{v(8, 8), VersionRange{v(11, 0), v(12, 1)}, srcCuDNNReleases},
	{v(8, 9), VersionRange{v(11, 0), v(12, 9)}, srcCuDNNReleases},
	{v(9, 3), VersionRange{v(11, 8), v(12, 8)}, srcCuDNNReleases},
	{v(9, 7), VersionRange{v(11, 8), v(12, 9)}, srcCuDNNReleases},
	{v(9, 8), VersionRange{v(11, 8), v(12, 9)}, srcCuDNNReleases},
}

var srcTensorRTReleases = read(treeApril25 + cudaModules + "tensorrt/releases.nix")

var tensorRTNeeds = []struct {
	tensorrt Version
	cuda     VersionRange
	source   Source
}{
	{v(8, 0), VersionRange{Until: v(11, 4)}, srcTensorRTReleases},
	{v(8, 2), VersionRange{Until: v(11, 6)}, srcTensorRTReleases},
	{v(8, 4), VersionRange{Until: v(11, 8)}, srcTensorRTReleases},
	{v(8, 5), VersionRange{Until: v(12, 0)}, srcTensorRTReleases},
	{v(8, 6), VersionRange{Until: v(12, 2)}, srcTensorRTReleases},
	{v(10, 3), VersionRange{Until: v(12, 6)}, srcTensorRTReleases},
}

// Before 1.0 every minor version of Bazel was a series of its own.
var bazelOffers = []Offer{
	{Range{0, 1803}, []Version{v(0, 4)}, v(0, 4), recalled(anyTree + allPackages)},
	{Range{1803, 1809}, []Version{v(0, 4), v(0, 10)}, v(0, 10), recalled(anyTree + allPackages)},
	{Range{1809, 1903}, []Version{v(0, 4), v(0, 16)}, v(0, 16), recalled(anyTree + allPackages)},
	{Range{1903, 1909}, []Version{v(0, 22)}, v(0, 22), recalled(anyTree + allPackages)},
	{Range{1909, 2003}, []Version{v(0, 29)}, v(0, 29), recalled(anyTree + allPackages)},
	{Range{2003, 2009}, []Version{series(2)}, series(2), recalled(anyTree + allPackages)},
	{Range{2009, 2105}, []Version{v(0, 26), v(0, 29), series(1), series(3)}, series(3), read(tree2020 + allPackages)},
	{Range{2105, 2205}, []Version{v(0, 26), v(0, 29), series(1), series(3), series(4)}, series(3), recalled(anyTree + allPackages)},
	{Range{2205, 2305}, []Version{series(3), series(4), series(5)}, series(3), recalled(anyTree + allPackages)},
	{Range{2305, 2405}, []Version{series(4), series(5), series(6)}, series(6), read(tree2311 + allPackages)},
	{Range{2405, 2511}, []Version{series(5), series(6), series(7)}, series(6), read(tree2411 + allPackages)},
	{Range{2511, 2605}, []Version{series(7), series(8)}, series(7), read(pull + "400941")},
	{Range{2605, 0}, []Version{series(7), series(8), series(9)}, series(7), read(pull + "476183")},
}

var pythonOffers = []Offer{
	{Range{0, 1903}, run(everyPython, v(3, 3), v(3, 7)), v(3, 6), recalled(anyTree + allPackages)},
	{Range{1903, 2009}, run(everyPython, v(3, 5), v(3, 9)), v(3, 7), recalled(anyTree + allPackages)},
	{Range{2009, 2105}, run(everyPython, v(3, 5), v(3, 9)), v(3, 8), read(tree2020 + allPackages)},
	{Range{2105, 2111}, run(everyPython, v(3, 6), v(3, 10)), v(3, 8), recalled(anyTree + allPackages)},
	{Range{2111, 2211}, run(everyPython, v(3, 7), v(3, 11)), v(3, 9), recalled(anyTree + allPackages)},
	{Range{2211, 2305}, run(everyPython, v(3, 7), v(3, 12)), v(3, 10), recalled(anyTree + allPackages)},
	{Range{2305, 2311}, run(everyPython, v(3, 8), v(3, 12)), v(3, 10), recalled(anyTree + interpreters)},
	{Range{2311, 2405}, run(everyPython, v(3, 8), v(3, 13)), v(3, 11), recalled(anyTree + allPackages)},
	{Range{2405, 2411}, run(everyPython, v(3, 9), v(3, 13)), v(3, 11), read("infinixbot/nixpkgs 005c0eef " + interpreters)},
	{Range{2411, 2505}, run(everyPython, v(3, 9), v(3, 14)), v(3, 12), read("KittenConnect/nixpkgs 53ba623f " + interpreters)},
	{Range{2505, 2511}, run(everyPython, v(3, 10), v(3, 14)), v(3, 12), read(tree2505 + interpreters)},
	{Range{2511, 2605}, run(everyPython, v(3, 10), v(3, 15)), v(3, 13), read(tree2511 + interpreters)},
	{Range{2605, 2611}, run(everyPython, v(3, 11), v(3, 15)), v(3, 13), read(pull + "490538")},
	{Range{2611, 0}, run(everyPython, v(3, 11), v(3, 15)), v(3, 14), read(treeJuly26 + interpreters + "; the default: " + pull + "556423")},
}
