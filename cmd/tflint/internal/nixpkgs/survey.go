package nixpkgs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tflint/rules/catalog"
)

// This file asks what every run needs: the release, and the versions on offer.

// versionedName matches the top-level names that offer a version. Nix and Go both read it.
const versionedName = `(cudaPackages_|cudatoolkit_)[0-9]+_[0-9]+|python3[0-9]+|bazel_[0-9]+(_[0-9]+)?`

func (t *Tree) survey(ctx context.Context) error {
	path, err := t.Path(ctx)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if _, err := os.Stat(filepath.Join(path, "default.nix")); err != nil {
			return fmt.Errorf("%w: the folder has no default.nix", ErrUnusable)
		}
	}
	results, err := t.evaluate(ctx, []job{{List: versionedName}})
	if err != nil {
		return err
	}
	listing := results[0]
	switch {
	case listing.Err != nil && nixTooOld.MatchString(listing.Err.Error()):
		versions := nixTooOld.FindStringSubmatch(listing.Err.Error())
		return fmt.Errorf("%w: it needs Nix %s or later, and yours is %s", ErrUnusable, versions[1], versions[2])
	case listing.Err != nil:
		return fmt.Errorf("%w: Nix fails on it: %w", ErrUnusable, listing.Err)
	case listing.Answer.Version == "":
		return fmt.Errorf("%w: it gives no package set with `callPackage` and `lib.version`", ErrUnusable)
	}
	t.record = record{}
	if t.record.Release, err = catalog.ParseRelease(releaseInVersion.FindString(listing.Answer.Version)); err != nil {
		return fmt.Errorf("%w: its version, %q, does not start with a release", ErrUnusable, listing.Answer.Version)
	}
	t.record.Root, _ = filepath.Rel(path, t.nix.Store().Locate(listing.Answer.Root))
	return t.surveyOffers(ctx, listing.Answer.Names)
}

// nixTooOld matches the page of advice with which nixpkgs refuses a Nix, and takes the least version and the actual one.
var nixTooOld = regexp.MustCompile(`(?s)version of Nixpkgs requires.*?(\d+\.\d+).*?evaluating with Nix (\d+(?:\.\d+)*)`)

var releaseInVersion = regexp.MustCompile(`^\d\d\.\d\d`)

func (t *Tree) surveyOffers(ctx context.Context, versioned []string) error {
	r := &t.record
	var jobs []job
	for _, name := range append([]string{"cudatoolkit", "cudaPackages", "python3", "bazel"}, versioned...) {
		jobs = append(jobs, job{Offer: name})
	}
	results, err := t.evaluate(ctx, jobs)
	if err != nil {
		return err
	}
	for i, result := range results {
		name, reply := jobs[i].Offer, result.Answer
		if !reply.Exists {
			continue
		}
		version, _ := catalog.ParseVersion(reply.Version)
		cudnn, _ := catalog.ParseVersion(reply.CuDNN)
		add(&r.CuDNN, cudnn, true)
		for _, member := range reply.Names {
			add(&r.CuDNN, versionIn(member, "cudnn_"), false)
		}
		switch {
		case name == "cudatoolkit", name == "cudaPackages":
			add(&r.CUDA, version, true)
		case name == "python3":
			add(&r.Python, version, true)
		case name == "bazel":
			add(&r.Bazel, bazelSeries(version), true)
		case strings.HasPrefix(name, "cuda"):
			pinned, _ := catalog.ParseVersioned(name)
			add(&r.CUDA, pinned.CUDA, false)
		case strings.HasPrefix(name, "python"):
			add(&r.Python, versionIn("3_"+name[len("python3"):], ""), false)
		default:
			add(&r.Bazel, bazelSeries(versionIn(name, "bazel_")), false)
		}
	}
	return nil
}

// versionIn reads the version that follows a prefix in a name, as in bazel_0_26. It is zero if there is none.
func versionIn(name, prefix string) catalog.Version {
	version, _ := catalog.ParseVersion(strings.ReplaceAll(strings.TrimPrefix(name, prefix), "_", "."))
	return version
}

// bazelSeries drops the minor version, except before 1.0, when each was a series of its own.
func bazelSeries(version catalog.Version) catalog.Version {
	if version.Major == 0 {
		return version
	}
	return catalog.Version{Major: version.Major}
}

// add puts a version on offer, unless it is zero. If no default is told, the first version stands in.
func add(offer *catalog.Offer, version catalog.Version, isDefault bool) {
	if version.IsZero() {
		return
	}
	if at, has := slices.BinarySearchFunc(offer.Versions, version, catalog.Version.Compare); !has {
		offer.Versions = slices.Insert(offer.Versions, at, version)
	}
	if isDefault || offer.Default.IsZero() {
		offer.Default = version
	}
	offer.Source = catalog.Source{Place: "the user's nixpkgs", Verified: true}
}
