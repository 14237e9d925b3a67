package corpus_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// decision is something in a sample that only a person can settle.
type decision struct {
	// rule must still report after the fix, on a line that matches at, in the releases from this one on.
	rule, at, from string
	// edits is what the person then does: pairs of a pattern and its replacement.
	edits []string
}

var decisions = map[string][]decision{
	"libtensorflow-1.14": {
		{"tensorflow-versions", `1\.14`, "24.11", nil},
		{"bazel-arguments", `buildBazelPackage`, "24.11", []string{`, glibcLocales`, `$0, bazel`, `buildBazelPackage rec \{`, `$0 inherit bazel;`}},
	},
	"tensorflow-1.3": {
		{"tensorflow-versions", `1\.3`, "24.11", nil},
	},
	"tensorflow-2.13": {
		{"tensorflow-versions", `2\.13`, "25.11", nil},
	},
	"tensorflow-wheel": {
		{"python-arguments", `disabled`, "24.11", []string{`disabled = .*`, ``}},
		{"removed-attribute", `keras-applications`, "26.11", []string{`(, )?keras-applications`, ``}},
		{"removed-attribute", `keras-preprocessing`, "26.11", []string{`(, )?keras-preprocessing`, ``}},
	},
}

// sampleSubject evaluates a sample. The wheel's table of hashes, which is no text of the
// sample's to mend, knows only Python 3.7.
func sampleSubject(name string) string {
	if name == "tensorflow-wheel" {
		return `(callWith { python = pkgs.python3 // { pythonVersion = "3.7"; }; } ./default.nix)`
	}
	return "(call ./default.nix)"
}

// decide makes the decisions that the run left, and fails if one that is due was not reported.
func decide(t *testing.T, name, release string, result fixed, flags []string) string {
	t.Helper()
	left := check(t, result.dir, flags...)
	text := result.files["default.nix"]
	lines := strings.Split(text, "\n")
	for _, d := range decisions[name] {
		at := regexp.MustCompile(d.at)
		reported := slices.ContainsFunc(left.Findings, func(f finding) bool {
			return f.Rule == d.rule && at.MatchString(lines[f.Line-1])
		})
		if !reported {
			if release >= d.from {
				t.Errorf("%s does not report at %s; left:\n%s", d.rule, d.at, left)
			}
			continue
		}
		for edit := range slices.Chunk(d.edits, 2) {
			text = regexp.MustCompile(edit[0]).ReplaceAllString(text, edit[1])
		}
	}
	result.files["default.nix"] = text
	return result.files.write(t)
}

// Whatever stands between a sample and a release is fixed or reported: once the reported
// decisions are made, and no others, the sample evaluates.
func TestSamplesEvaluateOnceDecided(t *testing.T) {
	t.Parallel()
	for _, name := range sampleNames {
		for _, release := range releases {
			t.Run(name+"/"+release, func(t *testing.T) {
				t.Parallel()
				flags := []string{"--nixpkgs", release, "--cuda", "default"}
				input := sample(t, name)
				// A caller in view settles that the sample gets the default CUDA.
				input["caller.nix"] = "{ callPackage }: callPackage ./default.nix { }\n"
				result := fix(t, input, flags...)
				wantEvaluates(t, release, decide(t, name, release, result, flags), sampleSubject(name))
			})
		}
	}
}

func TestSamplesKeepTheirBuildWithoutCuda(t *testing.T) {
	t.Parallel()
	w := world{release: "legacy", poisonCuda: true}
	for _, name := range sampleNames {
		input := sample(t, name)
		want := w.value(t, input.write(t), "digest (call ./default.nix)")
		for _, release := range []string{"24.11", "26.11"} {
			result := fix(t, input, "--nixpkgs", release, "--cuda", "default", "--ignore", "bazel-arguments")
			if got := w.value(t, result.dir, "digest (call ./default.nix)"); got != want {
				t.Errorf("%s for %s: got %s, want %s", name, release, got, want)
			}
		}
	}
}

func TestTwoStepsReachTheSameFilesAsOne(t *testing.T) {
	t.Parallel()
	flags := []string{"--nixpkgs", "26.11", "--cuda", "default"}
	for name, attribute := range map[string]string{
		"libtensorflow-1.14": "TF_CUDA_PATHS",
		"tensorflow-1.3":     "preConfigure",
		"tensorflow-2.13":    "src.TF_CUDA_PATHS",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			input := sample(t, name)
			once := decide(t, name, "26.11", fix(t, input, flags...), flags)
			twice := decide(t, name, "26.11", fix(t, fix(t, input, "--nixpkgs", "24.11").files, flags...), flags)
			w := world{release: "26.11", cuda: true}
			for _, set := range []string{"cudaPackages", "cudaPackages_13"} {
				expr := fmt.Sprintf("filesBelow (callWith { cudaPackages = pkgs.%s; } ./default.nix).%s", set, attribute)
				got, want := w.value(t, twice, expr), w.value(t, once, expr)
				if got != want || !strings.Contains(want, "include/cudnn.h") {
					t.Errorf("with %s, two steps reach\n%s\nand one\n%s", set, got, want)
				}
			}
		})
	}
}

func TestSampleSummaryWarnsOfTheHash(t *testing.T) {
	t.Parallel()
	for _, name := range sampleNames {
		summary := fix(t, sample(t, name), "--nixpkgs", "26.05").stderr
		if got, want := strings.Contains(summary, "hash"), name != "tensorflow-wheel"; got != want {
			t.Errorf("%s: the summary speaks of a hash: got %t, want %t\n%s", name, got, want, summary)
		}
	}
}
