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

// The first row that matches decides, and a name with none is missing. A row that
// evaluates holds only for the CUDA and cuDNN versions that the release offers.
var versionedRows = []versionedRow{
	{TopLevel, "cudaPackages", VersionRange{v(11, 0), v(12, 0)}, VersionRange{}, Range{2505, 2511}, Warns, read(tree2505 + cudaPackages)},
	{TopLevel, "cudaPackages", VersionRange{}, VersionRange{}, Range{2205, 0}, Present, read(pull + "167016")},
	{TopLevel, "cudaPackages", VersionRange{v(10, 0), v(11, 0)}, VersionRange{}, Range{2505, 2605}, Throws, read(tree2505 + aliases)},
	{TopLevel, "cudaPackages", VersionRange{v(11, 0), v(12, 6)}, VersionRange{}, Range{2511, 0}, Throws, read(treeJuly26 + aliases)},
	{TopLevel, "cudatoolkit", VersionRange{}, VersionRange{}, Range{0, 2205}, Present, read(tree2020 + allPackages)},
	{TopLevel, "cudatoolkit", VersionRange{v(9, 0), v(11, 7)}, VersionRange{}, Range{2105, 2311}, Throws, read(pull + "167016")},
	{TopLevel, "cudnn", VersionRange{}, VersionRange{}, Range{0, 2205}, Present, read(tree2020 + allPackages)},
	{TopLevel, "nccl", VersionRange{}, VersionRange{}, Range{0, 2205}, Present, read(tree2020 + allPackages)},
	{TopLevel, "cutensor", VersionRange{}, VersionRange{}, Range{0, 2205}, Present, read(pull + "167016")},
	{CUDAPackages, "cudnn", VersionRange{}, VersionRange{}, Range{2205, 2511}, Present, srcCuDNNReleases},
	{CUDAPackages, "cutensor", VersionRange{}, VersionRange{v(1, 3), v(2, 2)}, Range{2405, 2511}, Present, read(treeApril25 + cudaModules + "cutensor/extension.nix")},
	{CUDAPackages, "tensorrt", VersionRange{}, VersionRange{v(8, 0), v(10, 10)}, Range{2211, 2511}, Present, read(treeApril25 + cudaModules + "tensorrt/releases.nix")},
}

func (n Versioned) statusOn(scope Scope, release Release) Status {
	// Only top-level names carry a CUDA version; within a set it goes without saying.
	if n.CUDA.IsZero() == (scope == TopLevel) {
		return Missing
	}
	offered := (n.CUDA.IsZero() || CUDAOn(release).Has(n.CUDA)) &&
		(n.Family != "cudnn" || n.Own.IsZero() || CuDNNOn(release).Has(n.Own))
	for _, row := range versionedRows {
		if row.scope == scope && row.family == n.Family && row.releases.Contains(release) &&
			row.cuda.Contains(n.CUDA) && row.own.Contains(n.Own) && (offered || !row.status.Evaluates()) {
			return row.status
		}
	}
	return Missing
}
