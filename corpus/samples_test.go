package corpus_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"tflint/corpus/testenv"
)

const firstRules = "stdenv-lib,cudatoolkit-joined,split-outputs,cuda-arguments"

var (
	releases    = []string{"24.11", "25.05", "25.11", "26.05", "26.11"}
	sampleNames = []string{"libtensorflow-1.14", "tensorflow-1.3", "tensorflow-2.13", "tensorflow-wheel"}
)

func sample(t *testing.T, name string) tree {
	t.Helper()
	return readTree(t, testenv.Shared(t, "samples/"+name))
}

// upstreamResult is tensorflow-2.13 as nixpkgs migrated it.
func upstreamResult(t *testing.T) tree {
	t.Helper()
	text, err := os.ReadFile(testenv.Shared(t, "expected/tensorflow-2.13.nix"))
	must(t, err)
	return tree{"default.nix": string(text)}
}

func wantReached(t *testing.T, release, dir, expr string, files ...string) {
	t.Helper()
	for _, file := range files {
		if !(world{release: release, cuda: true}).reaches(t, dir, expr, file) {
			t.Errorf("on %s, %s lacks %s", release, expr, file)
		}
	}
}

func TestExampleIsMigratedCompletely(t *testing.T) {
	t.Parallel()
	input := readTree(t, "example")
	result := fix(t, input)
	if result.pending {
		t.Errorf("something is left:\n%s", result.stderr)
	}
	wantDiffGives(t, input, nil, result.files)
	for _, release := range []string{"25.11", "26.05", "26.11"} {
		wantEvaluates(t, release, result.dir, "(load ./default.nix { })")
		wantReached(t, release, result.dir, "(load ./default.nix { }).libtensorflowWithCuda.TF_CUDA_PATHS",
			"bin/nvcc", "include/cublas_api.h", "include/cudnn.h", "lib/libcudnn.so", "lib/libnccl.so")
	}
}

func TestSampleMatchesUpstream(t *testing.T) {
	t.Parallel()
	input := sample(t, "tensorflow-2.13")
	result := fix(t, input, "--nixpkgs", "24.11", "--select", firstRules)
	const drv = "(callWith { cudaPackages = pkgs.cudaPackages_11_8; } ./default.nix).drvPath"
	for w, want := range map[world]tree{
		{release: "24.11", cuda: true}:       upstreamResult(t),
		{release: "24.11", poisonCuda: true}: input,
	} {
		if got, want := w.value(t, result.dir, drv), w.value(t, want.write(t), drv); got != want {
			t.Errorf("on %v, got %s, want %s\n%s", w, got, want, result.files)
		}
	}
}

func TestSampleFindsItsCudaFiles(t *testing.T) {
	t.Parallel()
	// Bazel is for a person to decide, and plays no part in this attribute.
	const paths = "(callWith { buildBazelPackage = lib.id; } ./default.nix).TF_CUDA_PATHS"
	for _, release := range []string{"24.11", "26.05", "26.11"} {
		result := fix(t, sample(t, "libtensorflow-1.14"), "--nixpkgs", release)
		wantReached(t, release, result.dir, paths, "bin/nvcc", "include/cuda.h", "include/cublas_api.h",
			"lib/libcudart_static.a", "include/cudnn.h", "lib/libcudnn.so")
	}
}

func TestSamplesLoseTheirCopyOfTheDriver(t *testing.T) {
	t.Parallel()
	for name, substitute := range map[string]string{
		"libtensorflow-1.14": "autoAddDriverRunpath",
		"tensorflow-1.3":     "addDriverRunpath.driverLink",
	} {
		text := fix(t, sample(t, name)).files["default.nix"]
		if strings.Contains(text, "nvidia_x11") || !strings.Contains(text, substitute) {
			t.Errorf("%s should have %s in the place of nvidia_x11:\n%s", name, substitute, text)
		}
	}
}

func TestSamplesUnderPkgs(t *testing.T) {
	t.Parallel()
	input := tree{}
	for _, name := range sampleNames {
		for path, text := range sample(t, name) {
			input["pkgs/"+name+"/"+path] = text
		}
	}
	found := check(t, input.write(t), "pkgs/")
	result := fix(t, input)
	for _, name := range sampleNames {
		path := "pkgs/" + name + "/default.nix"
		if !slices.ContainsFunc(found.Findings, func(f finding) bool { return f.Path == path }) {
			t.Errorf("%s draws no finding", path)
		}
		for _, join := range []string{"cudatoolkitDevMerged = ", "cudnnMerged = "} {
			if got, want := strings.Contains(result.files[path], join), name != "tensorflow-wheel"; got != want {
				t.Errorf("%s has %q: got %t, want %t", path, join, got, want)
			}
		}
	}
	wantParsed(t, result.files)
	wantDiffGives(t, input, nil, result.files)
	wantSameTree(t, "a second run changes the result", fixIn(t, result.dir).files, result.files)
}

func TestUpstreamResultIsCompleted(t *testing.T) {
	t.Parallel()
	result := fix(t, upstreamResult(t), "--nixpkgs", "26.11", "--cuda", "default")
	const paths = "(callWith { cudaPackages = pkgs.%s; } ./default.nix).src.TF_CUDA_PATHS"
	for _, set := range []string{"cudaPackages", "cudaPackages_13"} {
		wantReached(t, "26.11", result.dir, fmt.Sprintf(paths, set),
			"include/cudnn.h", "include/cublas_api.h", "include/crt/host_config.h")
	}
	wantEvaluates(t, "26.11", result.dir, "(call ./default.nix)")
}

func TestWheelNeedsNoToolkit(t *testing.T) {
	t.Parallel()
	result := fix(t, sample(t, "tensorflow-wheel"), "--nixpkgs", "26.05", "--extend-select", "monolithic-toolkit")
	if text := result.files["default.nix"]; strings.Contains(text, "cudatoolkit") {
		t.Errorf("cudatoolkit is left:\n%s", text)
	}
	// The Python packages that are gone are for a person to decide, and play no part in this attribute.
	const postFixup = `(load ./default.nix (lib.mapAttrs (name: _: pkgs.${name} or null) (builtins.functionArgs (load ./default.nix)) // {
		inherit cudaSupport;
		inherit (pkgs.python3Packages) python;
		buildPythonPackage = lib.id;
	})).postFixup`
	wantReached(t, "26.05", result.dir, postFixup, "libcublas.so", "libcudnn.so")
}
