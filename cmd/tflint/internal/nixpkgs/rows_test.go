package nixpkgs

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tflint/corpus/testenv"
	"tflint/rules/catalog"
)

// TestRowsAgreeWithTheTrees asks each nixpkgs in the folder of real trees about all that the rows speak of.
//
// A tree may have been taken at any time since the release before its own, so it passes with the rows of
// either. With -v, the test lists where it still has those of the earlier one.
func TestRowsAgreeWithTheTrees(t *testing.T) {
	aliasFiles, err := filepath.Glob(filepath.Join(testenv.RealTree(t, "."), "*/pkgs/top-level/aliases.nix"))
	if err != nil || len(aliasFiles) == 0 {
		t.Fatalf("no nixpkgs among the real trees: %v", err)
	}
	for _, file := range aliasFiles {
		dir := filepath.Join(file, "../../..")
		t.Run(filepath.Base(dir), func(t *testing.T) { compareRows(t, dir) })
	}
}

func compareRows(t *testing.T, dir string) {
	tree, facts := open(t, Options{Name: dir})
	rows := catalog.BuiltIn(facts.Release)
	earlier := rows
	for _, release := range catalog.Releases() {
		if release < facts.Release {
			earlier = catalog.BuiltIn(release)
		}
	}
	claimed, claimedEarlier := statements(rows, rows), statements(earlier, rows)
	told := statements(facts, rows)
	for learn(t, tree) {
		told = statements(facts, rows)
	}
	compared := 0
	for _, topic := range slices.Sorted(maps.Keys(claimed)) {
		answer, isTold := told[topic]
		before, wasClaimed := claimedEarlier[topic]
		switch difference := fmt.Sprintf("%s: the rows say %s, and the tree %s", topic, claimed[topic], answer); {
		case !isTold:
			continue
		case answer == claimed[topic]:
		case answer == before || !wasClaimed:
			t.Log("not yet: " + difference)
		case inBetween[facts.Release.String()+" "+topic]:
			t.Log("in between: " + difference)
		default:
			t.Error(difference)
		}
		compared++
	}
	t.Logf("compared %d of the %d statements that the rows make of %s", compared, len(claimed), facts.Release)
}

// inBetween lists, by release and topic, where a tree is known to show a state that neither release had.
var inBetween = map[string]bool{
	// TensorFlow 1.15 refuses the default Python of the 2020 tree.
	"20.09 libtensorflow": true, "20.09 python3Packages.tensorflow-build": true, "20.09 python3Packages.tensorflow-build_2": true,
	"20.09 python3Packages.tensorflow-bin_2": true, "20.09 python3Packages.tensorflow_2": true,
	// These versions were there, as cudatoolkit_6 and so on, and cudaPackages was only a set of such names.
	"20.09 CUDA 6.0": true, "20.09 CUDA 7.0": true, "20.09 CUDA 8.0": true, "20.09 cudaPackages": true,
	"20.09 cudatoolkit_6_0": true, "20.09 cudatoolkit_7_0": true, "20.09 cudatoolkit_8_0": true,
	// It needs the list of Haskell packages, which the tree lacks.
	"23.11 python3Packages.pytorchWithCuda": true,
	// A function warns only when it is called.
	"24.11 cudaPackages.overrideScope'": true,
}

var (
	scopeNames = map[catalog.Scope]string{
		catalog.CUDAPackages: "cudaPackages.", catalog.Python: "python3Packages.", catalog.Toolkit: "cudatoolkit.",
		catalog.CuDNN: "cudnn.", catalog.Lib: "lib.", catalog.Flags: "cudaPackages.flags.",
	}
	statusNames = map[catalog.Status]string{
		catalog.Present: "present", catalog.Aliased: "an alias", catalog.Warns: "warns", catalog.Throws: "throws", catalog.Missing: "missing",
	}
)

// statements spells what some facts say, by topic. It leaves out the arguments that the rows under test do not know.
func statements(facts, rows *catalog.Facts) map[string]string {
	said := map[string]string{}
	for program, offer := range map[string]catalog.Offer{"CUDA": facts.CUDA, "cuDNN": facts.CuDNN, "Bazel": facts.Bazel, "Python": facts.Python} {
		said["the default "+program] = offer.Default.String()
		for _, release := range catalog.Releases() {
			f := catalog.BuiltIn(release)
			known := map[string]catalog.Offer{"CUDA": f.CUDA, "cuDNN": f.CuDNN, "Bazel": f.Bazel, "Python": f.Python}[program]
			for _, version := range known.Versions {
				said[program+" "+version.String()] = map[bool]string{true: "on offer", false: "not on offer"}[slices.Contains(offer.Versions, version)]
			}
		}
	}
	for _, s := range catalog.Subjects() {
		topic := scopeNames[s.Scope] + s.Name
		if s.Argument != "" {
			if _, isClaimed := rows.Takes(s.Scope, s.Name, s.Argument); isClaimed && rows.Has(s.Scope, s.Name) {
				if takes, known := facts.Takes(s.Scope, s.Name, s.Argument); known {
					said[topic+" takes "+s.Argument] = fmt.Sprint(takes)
				}
			}
			continue
		}
		status := facts.Status(s.Scope, s.Name)
		said[topic] = statusNames[status]
		if to, ok := facts.Successor(s.Scope, s.Name); ok {
			said[topic+"'s successor"] = scopeNames[to.Scope] + to.Path
		}
		if component, ok := catalog.ComponentNamed(s.Name); ok && s.Scope == catalog.CUDAPackages && status.Evaluates() {
			if outputs, known := facts.Outputs(component); known {
				said[topic+"'s outputs"] = "[" + strings.Join(slices.Sorted(slices.Values(outputs)), " ") + "]"
			}
		}
	}
	return said
}
