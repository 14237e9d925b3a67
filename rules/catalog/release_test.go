package catalog

import (
	"strings"
	"testing"
	"time"
)

func TestParseRelease(t *testing.T) {
	for text, want := range map[string]Release{
		"24.11": 2411, "20.09": 2009, "25.02": 2502, "99.12": 9912, "unstable": Newest,
		"nixos-25.05": 2505, "nixos-25.05-small": 2505, "nixpkgs-25.05-darwin": 2505, "release-24.11": 2411,
		"nixpkgs-unstable": Newest, "nixos-unstable-small": Newest,
	} {
		if got, err := ParseRelease(text); got != want || err != nil {
			t.Errorf("ParseRelease(%q) = %v, %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "2411", "24.5", "24.13", "24.00", "24.11.1", "+4.11", "nixos-", "master", "25.05-small", "nixos-nixpkgs-25.05"} {
		if _, err := ParseRelease(text); err == nil || !strings.Contains(err.Error(), `"`+text+`"`) {
			t.Errorf("ParseRelease(%q): error %v does not name it", text, err)
		}
	}
	for _, release := range Releases() {
		if got, _ := ParseRelease(release.String()); got != release {
			t.Errorf("%v reads back as %v", release, got)
		}
	}
}

func TestReleaseAt(t *testing.T) {
	for day, want := range map[string]Release{
		"2010-01-01": 1703, "2020-07-15": 2009, "2020-12-01": 2105,
		"2024-11-14": 2411, "2024-11-15": 2505, "2026-05-25": 2611, "2040-01-01": Newest,
	} {
		moment, err := time.Parse(time.DateOnly, day)
		if got := ReleaseAt(moment); got != want || err != nil {
			t.Errorf("ReleaseAt(%s) = %v, %v, want %v", day, got, err, want)
		}
	}
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]Version{"12": series(12), "12.0": v(12, 0), "0.24.1": v(0, 24), "2.13.0-rc1": v(2, 13)} {
		if got, err := ParseVersion(text); got != want || err != nil {
			t.Errorf("ParseVersion(%q) = %v, %v, want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "0", "12.", ".8", "-1", "12_8", "12.x", "default", "99999999999999999999"} {
		if got, err := ParseVersion(text); err == nil {
			t.Errorf("ParseVersion(%q) = %v, want an error", text, got)
		}
	}
}

func TestVersionsCompareAndMatch(t *testing.T) {
	for _, c := range []struct {
		a, b    Version
		order   int
		matches bool
	}{
		{v(2, 9), v(2, 10), -1, false},
		{v(12, 0), v(11, 8), 1, false},
		{v(11, 8), v(11, 8), 0, true},
		{series(11), v(11, 8), -1, true},
		{v(11, 8), series(11), 1, true},
	} {
		if order, matches := c.a.Compare(c.b), c.a.Matches(c.b); order != c.order || matches != c.matches {
			t.Errorf("%v against %v: order %d, matches %v", c.a, c.b, order, matches)
		}
	}
	for version, want := range map[Version]string{{}: "cudaPackages", series(12): "cudaPackages_12", v(12, 0): "cudaPackages_12_0"} {
		if got := version.Attribute(); got != want {
			t.Errorf("the set of %q is %s, want %s", version, got, want)
		}
	}
}

func TestOffers(t *testing.T) {
	if got := CUDAOn(2502).Default; got != v(12, 4) {
		t.Errorf("25.02 has CUDA %v, want that of 24.11", got)
	}
	if got := PythonOn(3005).Oldest(); got != PythonOn(Newest).Oldest() {
		t.Errorf("30.05 starts at Python %v, unlike the newest release", got)
	}
	for _, c := range []struct {
		last    func(Version) (Release, bool)
		version Version
		want    Release
	}{
		{LastWithCUDA, series(8), 2009}, {LastWithCUDA, v(10, 0), 2411}, {LastWithCUDA, v(11, 8), 2505},
		{LastWithCUDA, v(12, 7), 0}, {LastWithCuDNN, v(7, 4), 2411}, {LastWithCuDNN, v(8, 6), 2505},
		{LastWithBazel, v(5, 3), 2505}, {LastWithBazel, v(0, 24), 0},
	} {
		if got, ok := c.last(c.version); got != c.want || ok != (c.want != 0) {
			t.Errorf("the last release with %v is %v, %v, want %v", c.version, got, ok, c.want)
		}
	}
	if !CuDNNSupports(v(8, 6), v(11, 8)) || CuDNNSupports(v(8, 6), v(12, 4)) || !CuDNNSupports(v(9, 22), v(13, 0)) {
		t.Error("cuDNN 8.6 goes with CUDA 11.8 and not 12.4, and 9.22 with 13.0")
	}
}

func TestTensorFlow(t *testing.T) {
	if got, _ := TestedWith(v(2, 13)); got != (Tested{v(2, 13), v(11, 8), v(8, 6), v(5, 3)}) {
		t.Errorf("2.13 was tested with %v", got)
	}
	if got, ok := TestedWith(v(9, 9)); ok {
		t.Errorf("9.9 was tested with %v", got)
	}
	for _, c := range []struct {
		release    Release
		fromSource bool
		want       Version
	}{{2411, false, v(1, 13)}, {2411, true, v(2, 9)}, {2505, false, v(2, 4)}, {2605, false, v(2, 18)}, {2605, true, v(2, 20)}} {
		if got, _ := OldestTensorFlow(c.release, c.fromSource); got != c.want {
			t.Errorf("OldestTensorFlow(%v, %v) = %v, want %v", c.release, c.fromSource, got, c.want)
		}
	}
	for _, c := range [][3]Version{
		{v(10, 2), v(7, 6), {}}, {v(11, 8), v(8, 6), v(3, 5)}, {v(11, 8), v(8, 9), v(5, 0)},
		{v(12, 8), v(9, 13), v(7, 5)}, {series(13), {}, v(7, 5)},
	} {
		if got := MinimumCapability(c[0], c[1]); got != c[2] {
			t.Errorf("MinimumCapability(%v, %v) = %v, want %v", c[0], c[1], got, c[2])
		}
	}
}
