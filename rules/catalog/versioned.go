package catalog

import "strings"

// A Versioned is an attribute name with a version in it, taken apart.
type Versioned struct {
	// Family is the name without versions: "cudaPackages", "cudatoolkit", "cudnn", "nccl", "cutensor" or "tensorrt".
	Family string
	// CUDA is the CUDA version that the name pins and Own the version of the library itself. One of them may be zero.
	CUDA, Own Version
}

// ParseVersioned takes apart names such as cudatoolkit_10_1, cudatoolkit75,
// cudaPackages_12, cudnn_7_6_cudatoolkit_10_0 and tensorrt_8_5.
func ParseVersioned(name string) (Versioned, bool) {
	if name == "" || name[len(name)-1] < '0' || name[len(name)-1] > '9' {
		return Versioned{}, false
	}
	for _, family := range [...]string{"cudaPackages", "cudatoolkit"} {
		if suffix, ok := strings.CutPrefix(name, family); ok {
			if cuda, ok := versionSuffix(suffix); ok {
				return Versioned{Family: family, CUDA: cuda}, true
			}
		}
	}
	for _, family := range [...]string{"cudnn", "nccl", "cutensor", "tensorrt"} {
		if suffix, ok := strings.CutPrefix(name, family); ok {
			return parseLibrary(family, suffix)
		}
	}
	return Versioned{}, false
}

func parseLibrary(family, suffix string) (Versioned, bool) {
	ownSuffix, cudaSuffix, namesCUDA := strings.Cut(suffix, "_cudatoolkit")
	own, ownOK := versionSuffix(ownSuffix)
	cuda, cudaOK := versionSuffix(cudaSuffix)
	if namesCUDA && cudaOK && (ownOK || ownSuffix == "") || !namesCUDA && ownOK && ownSuffix[0] == '_' {
		return Versioned{family, cuda, own}, true
	}
	return Versioned{}, false
}

// versionSuffix reads "_10", "_10_1" and "_8_3_2", and the older "8" and "75".
func versionSuffix(suffix string) (Version, bool) {
	places, separated := strings.CutPrefix(suffix, "_")
	if !separated {
		n, ok := number(suffix)
		switch {
		case !ok || n == 0 || n > 99:
			return Version{}, false
		case n < 20:
			return series(n), true
		default:
			return v(n/10, n%10), true
		}
	}
	majorText, rest, hasMinor := strings.Cut(places, "_")
	minorText, patchText, hasPatch := strings.Cut(rest, "_")
	major, majorOK := number(majorText)
	minor, minorOK := number(minorText)
	_, patchOK := number(patchText)
	if !majorOK || major == 0 || hasMinor != minorOK || hasPatch != patchOK {
		return Version{}, false
	}
	return Version{major, minor, hasMinor}, true
}

// A versionedRow gives the status of the names of one family whose versions lie in its ranges.
type versionedRow struct {
	scope     Scope
	family    string
	cuda, own VersionRange
	releases  Range
	status    Status
	source    Source
}

var srcOverhaul = read(pull + "167016")

// The first row that matches decides, and a name with none is missing. A row that
// evaluates holds only for the CUDA and cuDNN versions that the release offers.
var versionedRows = []versionedRow{
	{TopLevel, "cudaPackages", VersionRange{Until: v(12, 0)}, always, Range{2411, 2511}, Warns, read(pull + "342112")},
	{TopLevel, "cudaPackages", always, always, Range{2205, 0}, Present, srcOverhaul},
	{TopLevel, "cudaPackages", VersionRange{v(10, 0), v(11, 0)}, always, Range{2505, 2605}, Throws, read(anyTree + aliases + ", entry of 2024-11-20")},
	{TopLevel, "cudaPackages", VersionRange{v(11, 0), v(12, 6)}, always, Range{2511, 0}, Throws, read(treeJuly26 + aliases)},
	{TopLevel, "cudatoolkit", always, always, Range{0, 2205}, Present, read(tree2020 + allPackages)},
	{TopLevel, "cudatoolkit", VersionRange{v(7, 5), v(8, 0)}, always, Range{2105, 2311}, Throws, read(tree2311 + aliases)},
	{TopLevel, "cudatoolkit", VersionRange{v(9, 0), v(10, 0)}, always, Range{2105, 2311}, Throws, read(anyTree + aliases + ", entry of 2021-04-18")},
	{TopLevel, "cudatoolkit", VersionRange{v(10, 0), v(11, 7)}, always, Range{2205, 2311}, Throws, srcOverhaul},
	{TopLevel, "cudnn", always, always, Range{0, 2205}, Present, read(tree2020 + allPackages)},
	{TopLevel, "cudnn", always, VersionRange{v(7, 4), v(8, 4)}, Range{2205, 2311}, Throws, srcOverhaul},
	{TopLevel, "nccl", always, always, Range{0, 2205}, Present, read(tree2020 + allPackages)},
	{TopLevel, "nccl", VersionRange{v(10, 0), v(12, 0)}, always, Range{2205, 2311}, Throws, srcOverhaul},
	{TopLevel, "cutensor", always, always, Range{0, 2205}, Present, srcOverhaul},
	{TopLevel, "cutensor", VersionRange{v(10, 0), v(12, 0)}, always, Range{2205, 2311}, Throws, srcOverhaul},
	{CUDAPackages, "cudatoolkit", always, always, Range{0, 2205}, Present, read(tree2020 + allPackages)},
	{CUDAPackages, "cudnn", always, always, Range{2205, 2511}, Present, srcCuDNNReleases},
	{CUDAPackages, "cutensor", always, VersionRange{v(1, 3), v(1, 8)}, Range{2405, 2511}, Present, read(treeMay24 + cudaModules + "cutensor/manifests")},
	{CUDAPackages, "cutensor", always, VersionRange{v(2, 0), v(2, 1)}, Range{2411, 2511}, Present, read(treeNov24 + cudaModules + "cutensor/manifests")},
	{CUDAPackages, "cutensor", always, VersionRange{v(2, 1), v(2, 2)}, Range{2505, 2511}, Present, read(treeApril25 + cudaModules + "cutensor/manifests")},
	{CUDAPackages, "tensorrt", always, VersionRange{v(8, 0), v(8, 7)}, Range{2211, 2511}, Present, read(treeMay24 + cudaModules + "tensorrt/releases.nix")},
	{CUDAPackages, "tensorrt", always, VersionRange{v(10, 3), v(10, 4)}, Range{2411, 2511}, Present, read(treeNov24 + cudaModules + "tensorrt/releases.nix")},
	{CUDAPackages, "tensorrt", always, VersionRange{v(10, 8), v(10, 10)}, Range{2505, 2511}, Present, read(treeApril25 + cudaModules + "tensorrt/releases.nix")},
}

// twoPlaceNamesOnly is the release by which names such as cudnn_8_6_0 had given way to cudnn_8_6 (nixos-cuda/cuda-legacy d328bcd1).
const twoPlaceNamesOnly Release = 2405

// spelledFor reports whether name, which n was read from, has the form of the names in scope.
func (n Versioned) spelledFor(scope Scope, name string, release Release) bool {
	if scope == TopLevel || release < CUDAPackagesBegin {
		return !n.CUDA.IsZero()
	}
	// Within a package set the CUDA version goes without saying.
	return n.CUDA.IsZero() && n.Own.HasMinor && (release < twoPlaceNamesOnly || strings.Count(name, "_") == 2)
}

func (f *Facts) versionedStatus(n Versioned, scope Scope, name string) Status {
	if !n.spelledFor(scope, name, f.Release) {
		return Missing
	}
	offered := (n.CUDA.IsZero() || f.CUDA.Has(n.CUDA)) &&
		(n.Family != "cudnn" || n.Own.IsZero() || f.CuDNN.Has(n.Own))
	for _, row := range versionedRows {
		if row.scope == scope && row.family == n.Family && row.releases.Contains(f.Release) &&
			row.cuda.Contains(n.CUDA) && row.own.Contains(n.Own) && (offered || !row.status.Evaluates()) {
			return row.status
		}
	}
	return Missing
}
