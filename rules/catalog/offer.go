package catalog

import (
	"slices"
	"strings"
)

// An Offer is the versions of one program that a run of releases has.
type Offer struct {
	Releases Range
	// Versions is never empty and runs from oldest to newest.
	Versions []Version
	// Default is what the unversioned attribute gives.
	Default Version
	Source  Source
}

// Has reports whether the offer holds version, or for a series any member of it.
func (o Offer) Has(version Version) bool { return slices.ContainsFunc(o.Versions, version.Matches) }

// Oldest returns the first version on offer.
func (o Offer) Oldest() Version { return o.Versions[0] }

// Newest returns the last version on offer.
func (o Offer) Newest() Version { return o.Versions[len(o.Versions)-1] }

// Given returns the version that an attribute pinned to a version gives: the default for no version,
// and for a series the default if that is in it, else its newest. It reports false if none is on offer.
func (o Offer) Given(pin Version) (Version, bool) {
	if pin.IsZero() || pin.Matches(o.Default) {
		return o.Default, true
	}
	return o.NewestWhere(pin.Matches)
}

// NewestWhere returns the newest version on offer that passes a test, if one does.
func (o Offer) NewestWhere(test func(Version) bool) (Version, bool) {
	for _, version := range slices.Backward(o.Versions) {
		if test(version) {
			return version, true
		}
	}
	return Version{}, false
}

// SetWhere returns the name of a package set whose CUDA passes a test, if there is one.
// It prefers a name that will last, such as cudaPackages_12.
func (f *Facts) SetWhere(test func(cuda Version) bool) (string, bool) {
	cuda, ok := f.CUDA.NewestWhere(test)
	if ofSeries, _ := f.CUDA.Given(series(cuda.Major)); ok && test(ofSeries) {
		cuda = series(cuda.Major)
	}
	return cuda.Attribute(), ok
}

// HasDropped reports whether a CUDA version is older than all on offer.
func (f *Facts) HasDropped(cuda Version) bool {
	return !f.CUDA.Has(cuda) && cuda.Compare(f.CUDA.Oldest()) < 0
}

// LegacyCUDA says where to get a CUDA that nixpkgs has dropped.
const LegacyCUDA = "the overlay nixos-cuda/cuda-legacy keeps dropped versions from CUDA 11.4 on"

// LastWithCUDA returns the last release that had a CUDA version, or false if no known one did.
func LastWithCUDA(version Version) (Release, bool) { return lastWhere(cudaOffers, version.Matches) }

// LastWithCuDNN is [LastWithCUDA] for cuDNN.
func LastWithCuDNN(version Version) (Release, bool) { return lastWhere(cudnnOffers, version.Matches) }

// LastWithBazel is [LastWithCUDA] for Bazel.
func LastWithBazel(version Version) (Release, bool) { return lastWhere(bazelOffers, version.Matches) }

// CuDNNSupports reports whether the package set of a CUDA version can hold that cuDNN.
// It is true where the catalog knows no limit.
func CuDNNSupports(cudnn, cuda Version) bool {
	for _, row := range cudnnNeeds {
		if row.cudnn == cudnn {
			return row.cuda.Contains(cuda)
		}
	}
	return true
}

// FitsCUDA reports whether the package set of a CUDA version can hold this version of cuDNN or TensorRT.
// It is true where the catalog knows no limit.
func (n Versioned) FitsCUDA(cuda Version) bool {
	for _, row := range tensorRTNeeds {
		if n.Family == "tensorrt" && row.tensorrt == n.Own {
			return row.cuda.Contains(cuda)
		}
	}
	return n.Family != "cudnn" || CuDNNSupports(n.Own, cuda)
}

// offerOn relies on the rows covering all releases, in order.
func offerOn(offers []Offer, release Release) Offer {
	return offers[slices.IndexFunc(offers, func(o Offer) bool { return o.Releases.Contains(release) })]
}

func lastWhere(offers []Offer, test func(Version) bool) (Release, bool) {
	for _, b := range slices.Backward(branchOffs[:]) {
		if slices.ContainsFunc(offerOn(offers, b.release).Versions, test) {
			return b.release, true
		}
	}
	return 0, false
}

// String lists the versions, such as "12.6, 12.8".
func (o Offer) String() string {
	versions := make([]string, len(o.Versions))
	for i, version := range o.Versions {
		versions[i] = version.String()
	}
	return strings.Join(versions, ", ")
}

// isSurelyOffered reports whether it has been read in the source that an offer has a version: in its
// own row, or in verified rows on both sides, since no version leaves and comes back.
func isSurelyOffered(version Version, offer Offer, rows []Offer) bool {
	if offer.Source.Verified {
		return true
	}
	before, after := false, false
	for _, row := range rows {
		if row.Source.Verified && row.Has(version) {
			before, after = before || row.Releases.From < offer.Releases.From, after || row.Releases.From > offer.Releases.From
		}
	}
	return before && after
}
