package catalog

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A Version is a version of CUDA, cuDNN, Bazel, Python or TensorFlow, to at most
// two places. Without a minor it stands for the whole series. The zero value means none.
type Version struct {
	Major, Minor int
	HasMinor     bool
}

func v(major, minor int) Version { return Version{major, minor, true} }
func series(major int) Version   { return Version{Major: major} }

// ParseVersion reads "12", "12.8" or "2.13.0-rc1". What follows the second dot is dropped.
func ParseVersion(text string) (Version, error) {
	majorText, rest, hasMinor := strings.Cut(text, ".")
	minorText, _, _ := strings.Cut(rest, ".")
	major, majorOK := number(majorText)
	minor, minorOK := number(minorText)
	version := Version{major, minor, hasMinor}
	if !majorOK || hasMinor && !minorOK || version.IsZero() {
		return Version{}, fmt.Errorf("%q is not a version: write X.Y, such as 12.8", text)
	}
	return version, nil
}

// number reads one to six decimal digits. Unlike strconv it takes no sign and allocates no error.
func number(digits string) (n int, ok bool) {
	if digits == "" || len(digits) > 6 {
		return 0, false
	}
	for _, c := range []byte(digits) {
		if c < '0' || c > '9' {
			return 0, false
		}
		n = n*10 + int(c-'0')
	}
	return n, true
}

// IsZero reports whether there is no version.
func (a Version) IsZero() bool { return a == Version{} }

// String returns "11.8" or "12", and "" for no version.
func (a Version) String() string { return a.join(".") }

// Attribute returns the name of the package set for this CUDA version:
// "cudaPackages_11_8", "cudaPackages_12", or "cudaPackages" for no version.
func (a Version) Attribute() string {
	if a.IsZero() {
		return "cudaPackages"
	}
	return "cudaPackages_" + a.join("_")
}

// Interpreter returns the name of the interpreter for this Python version, such as "python312".
func (a Version) Interpreter() string { return "python" + a.join("") }

func (a Version) join(separator string) string {
	switch {
	case a.IsZero():
		return ""
	case a.HasMinor:
		return strconv.Itoa(a.Major) + separator + strconv.Itoa(a.Minor)
	default:
		return strconv.Itoa(a.Major)
	}
}

// Compare returns -1, 0 or +1 as a is older than, level with or newer than b. A missing minor counts as 0.
func (a Version) Compare(b Version) int {
	return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(a.Minor, b.Minor))
}

// Matches reports whether a and b can mean the same version: 11 matches 11.8, either way round.
func (a Version) Matches(b Version) bool {
	return a.Major == b.Major && (!a.HasMinor || !b.HasMinor || a.Minor == b.Minor)
}

// A VersionRange is the versions from From up to, but without, Until. A zero end is open.
type VersionRange struct{ From, Until Version }

// Contains reports whether version lies in the range. A series does if any of its members could.
func (r VersionRange) Contains(version Version) bool {
	return (r.From.Compare(version) <= 0 || r.From.Matches(version)) &&
		(r.Until.IsZero() || version.Compare(r.Until) < 0)
}
