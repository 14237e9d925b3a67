package target

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"tflint/rules/catalog"
)

// pin is one pinned source, whatever the format of its file.
type pin struct {
	// name is what the project calls it.
	name string
	// repo is the repository's name, if the format gives one.
	repo string
	// branch may also be a tag or a channel.
	branch string
	urls   []string
	// date is that of the commit, if that was the tip of a branch.
	date time.Time
}

// nixpkgsAmong picks the pins that the project builds with: the one called nixpkgs,
// else all that lead to nixpkgs.
func nixpkgsAmong(pins []pin) []pin {
	var others []pin
	for _, p := range pins {
		switch {
		case p.repo == "nixpkgs.lib": // has no packages
		case p.name == "nixpkgs":
			return []pin{p}
		case p.leadsToNixpkgs():
			others = append(others, p)
		}
	}
	return others
}

func (p pin) leadsToNixpkgs() bool {
	isNixpkgs := func(name string) bool {
		name = strings.TrimSuffix(strings.ToLower(name), ".git")
		return name == "nixpkgs" || name == "nixpkgs-channels" || strings.HasPrefix(name, "nixexprs.tar")
	}
	return isNixpkgs(p.repo) || slices.ContainsFunc(p.urls, func(address string) bool {
		return slices.ContainsFunc(strings.Split(address, "/"), isNixpkgs)
	})
}

// oldest gives the oldest release among the pins: a project with a stable and an unstable
// nixpkgs mostly builds with the stable one.
func oldest(pins []pin) (release catalog.Release, ok bool) {
	for _, p := range pins {
		if r, known := p.release(); known && (!ok || r < release) {
			release, ok = r, true
		}
	}
	return release, ok
}

func (p pin) release() (catalog.Release, bool) {
	names := []string{p.branch}
	for _, address := range p.urls {
		if u, err := url.Parse(address); err == nil {
			names = append(names, u.Path)
		}
	}
	for _, name := range names {
		if release, ok := releaseIn(name); ok {
			return release, true
		}
	}
	// Where Nix knows no date, it writes the first second of 1970 or 1980.
	if p.date.Year() > 1980 {
		return catalog.ReleaseAt(p.date), true
	}
	return 0, false
}

// releasePattern matches the release in "nixos-24.11-small", in a channel's
// "nixpkgs-25.05pre7" and in FlakeHub's "/0.2411.7".
var releasePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:(?:^|[-/])(\d\d)\.(\d\d)|/0\.(\d\d)(\d\d))(?:$|\D)`)
})

func releaseIn(name string) (catalog.Release, bool) {
	if !strings.Contains(name, ".") {
		return 0, false
	}
	for _, m := range releasePattern().FindAllStringSubmatch(name, -1) {
		release, err := catalog.ParseRelease(m[1] + m[3] + "." + m[2] + m[4])
		// A fork's branch may be named for some other version, as in "cuda-12.10".
		if err == nil && (slices.Contains(catalog.Releases(), release) || release > catalog.Newest) {
			return release, true
		}
	}
	return 0, false
}
