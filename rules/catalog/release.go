// Package catalog holds what changed in nixpkgs' CUDA and TensorFlow packaging, and when.
//
// Every fact is a row with the releases it holds for and the public place where
// it can be read. A new rename or release is a new row; docs/releases.md shows
// how to add one. Lookups by name are cheap enough to call for every identifier
// of a file: a miss allocates nothing. Slices that the package returns may be
// shared and must not be changed.
package catalog

import (
	"fmt"
	"strings"
	"time"
)

// A Release is a nixpkgs release written as YYMM, so 2411 is 24.11 and releases
// compare with <. It need not be one that was made: 2502 takes the facts of the
// ranges it falls in, which are those of 24.11.
type Release uint16

// Newest is the latest release that the catalog describes.
const Newest Release = 2611

// The releases from which something differs. A number is that of a pull request to NixOS/nixpkgs.
const (
	StdenvLibWarns       Release = 2105 // stdenv.lib prints a warning (#111284)
	StdenvLibRemoved     Release = 2111 // stdenv.lib is gone (#125494)
	CUDAPackagesBegin    Release = 2205 // cudaPackages and the redist components exist (#167016)
	BackendStdenvBegins  Release = 2305 // cudaPackages.backendStdenv exists (#218265)
	BazelTargetsBegin    Release = 2305 // buildBazelPackage reads bazelTargets and ignores bazelTarget (#224756)
	BazelRequired        Release = 2305 // buildBazelPackage has no default for bazel (#210269)
	FatLayoutBegins      Release = 2311 // components have several outputs, all linked into the default one (#240498)
	RedistToolkitBegins  Release = 2405 // cudatoolkit is a join of components (nixos-cuda/cuda-legacy 7456af6)
	CUDAAtLeastBegins    Release = 2405 // cudaPackages.cudaAtLeast and cudaOlder exist (nixos-cuda/cuda-legacy dac75ed)
	SetHoldsItselfBegins Release = 2405 // the callPackage of a CUDA set gives that set as cudaPackages (nixos-cuda/cuda-legacy d328bcd)
	SplitLayoutBegins    Release = 2411 // a component's default output holds only leftovers (#323056)
	FHSCacheBegins       Release = 2505 // an FHS environment's /usr/lib comes before the machine's driver (after September 2024; the release is recalled)
	FHSCacheVerified     Release = 2611 // the first in which that was read, in build-fhsenv-bubblewrap/container-init.cc
	IncludeLayoutBegins  Release = 2511 // headers move from dev to include (#437723)
	PythonFormatRequired Release = 2511 // buildPythonPackage needs format or pyproject; format was "setuptools" by default

	PythonStdenvDeprecated Release = 2511 // buildPythonPackage takes stdenv by .override, and deprecates the attribute (#271762)
	PytestFlagsArrayThrows Release = 2605 // buildPythonPackage refuses pytestFlagsArray (NixOS/nixpkgs 00cb67b4, release notes)
	PythonStdenvRemoved    Release = 2611 // buildPythonPackage refuses the attribute stdenv (NixOS/nixpkgs 002d6738, release notes)
)

// String returns the release as nixpkgs writes it, such as "24.11".
func (r Release) String() string { return fmt.Sprintf("%02d.%02d", uint16(r/100), uint16(r%100)) }

// Provisional reports whether the facts for r were read before its branch-off, and so may still change.
func (r Release) Provisional() bool { return r >= Newest }

// ParseRelease reads "YY.MM", "unstable", or the name of a channel or branch,
// such as "nixos-25.05-small". Unstable is [Newest].
func ParseRelease(text string) (Release, error) {
	name := text
	for _, prefix := range [...]string{"nixos-", "nixpkgs-", "release-"} {
		if rest, ok := strings.CutPrefix(text, prefix); ok {
			name = rest
		}
	}
	if name != text {
		name = strings.TrimSuffix(strings.TrimSuffix(name, "-small"), "-darwin")
	}
	if name == "unstable" {
		return Newest, nil
	}
	if len(name) == len("YY.MM") && name[2] == '.' {
		year, yearOK := number(name[:2])
		month, monthOK := number(name[3:])
		if yearOK && monthOK && 1 <= month && month <= 12 {
			return Release(year*100 + month), nil
		}
	}
	return 0, fmt.Errorf("%q is not a nixpkgs release: write YY.MM, such as %v, or \"unstable\"", text, Newest)
}

// A branchOff is the day on which a release left the master branch.
type branchOff struct {
	release Release
	day     int // YYYYMMDD; zero while it lies ahead
	source  Source
}

var branchOffs = [...]branchOff{
	{1703, 20170227, srcDotVersion},
	{1709, 20170830, srcDotVersion},
	{1803, 20180305, srcDotVersion},
	{1809, 20180902, srcDotVersion},
	{1903, 20190225, srcCodeName},
	{1909, 20190909, srcCodeName},
	{2003, 20200210, srcCodeName},
	{2009, 20200907, srcCodeName},
	{2105, 20210522, srcCodeName},
	{2111, 20211122, srcCodeName},
	{2205, 20220523, srcCodeName},
	{2211, 20221121, srcCodeName},
	{2305, 20230522, srcCodeName},
	{2311, 20231121, srcCodeName},
	{2405, 20240522, srcCodeName},
	{2411, 20241114, srcCodeName},
	{2505, 20250516, srcCodeName},
	{2511, 20251124, srcCodeName},
	{2605, 20260524, srcCodeName},
	{2611, 0, srcCodeName},
}

// Releases returns the real releases that the catalog knows, oldest first.
func Releases() []Release {
	releases := make([]Release, len(branchOffs))
	for i, b := range branchOffs {
		releases[i] = b.release
	}
	return releases
}

// ReleaseAt returns the release that the unstable branch of that moment was to become.
func ReleaseAt(moment time.Time) Release {
	year, month, day := moment.UTC().Date()
	for _, b := range branchOffs {
		if year*10000+int(month)*100+day <= b.day {
			return b.release
		}
	}
	return Newest
}

// A Range is the releases from From up to, but without, Until. A zero end is open.
type Range struct{ From, Until Release }

// Contains reports whether release lies in the range.
func (r Range) Contains(release Release) bool {
	return r.From <= release && (r.Until == 0 || release < r.Until)
}
