package catalog

import (
	"slices"
	"strings"
)

// generalRows are for names that CUDA code depends on, but that other code uses just as well.
// So none of them is a CUDA name: see [IsCUDAName].
var generalRows = slices.Concat(
	toolRows,
	removedInterpreters(),
	alike("gcc48 gcc49 gcc49Stdenv gcc6 gcc6Stdenv", Attribute{Throws: 2411, Gone: 2605, Advice: newerGCC, Source: srcAliases24}),
	alike("gcc7 gcc7Stdenv gcc8 gcc8Stdenv", Attribute{Throws: 2505, Gone: 2605, Advice: newerGCC, Source: read(anyTree + aliases + ", entries of 2024-11-20")}),
	alike("gcc9 gcc9Stdenv gcc10 gcc10Stdenv gcc11 gcc11Stdenv gcc12 gcc12Stdenv", Attribute{Throws: 2511, Advice: newerGCC, Source: srcAliases26}),
	alike("gcc gccStdenv gcc13 gcc13Stdenv", Attribute{Source: read(treeJuly26 + allPackages)}),
	// Each is dated by the first release after gcc's own.
	alike("gcc14 gcc14Stdenv", Attribute{Since: 2405, Source: read(treeJuly26 + allPackages)}),
	alike("gcc15 gcc15Stdenv", Attribute{Since: 2505, Source: read(treeJuly26 + allPackages)}),
	alike("gcc16 gcc16Stdenv", Attribute{Since: 2605, Source: read(treeJuly26 + allPackages)}),
	alike("bazel_0 bazel_0_29 bazel_1", Attribute{Throws: 2205, Gone: 2411, Advice: newerBazel, Source: srcAliases23}),
	alike("bazel_5 bazel_6", Attribute{Throws: 2511, Advice: newerBazel, Source: srcAliases26}),
	alike("python pythonFull pythonPackages", Attribute{Aliased: 2205, Throws: 2511, Advice: "it was Python 2; " + usePython3, Source: srcAliases26}),
	alike("python2 python2Full python2Packages python27 python27Full python27Packages", Attribute{Throws: 2605, Advice: usePython3, Source: srcAliases26}),
	alike("python3Full python311Full python312Full python313Full python314Full", Attribute{
		Throws: 2511, Advice: "drop `Full` from the name, and take tkinter from the package set if you need it", Source: srcAliases26,
	}),
)

var (
	srcAliases23 = read(tree2311 + aliases)
	srcAliases24 = read(tree2411 + aliases)
	srcAliases26 = read(treeJuly26 + aliases)
	srcFHS       = read(anyTree + aliases + ", entries of 2023-04-11, 2024-12-16 and 2025-06-01")
)

const (
	newerBazel = "use bazel_7 or newer, if the project builds with it, and refresh the hash of its dependencies"
	newerGCC   = "use the default `gcc` or `stdenv`, or for CUDA code `cudaPackages.backendStdenv`"
	usePython3 = "use `python3` and `python3Packages`, if the project runs on that version"
)

var toolRows = []Attribute{
	{Name: "abseil-cpp_202301", Throws: 2511, Advice: "use abseil-cpp, if the project builds with a newer Abseil", Source: srcAliases26},
	{Name: "bazel_3", Throws: 2305, Gone: 2605, Advice: newerBazel, Source: srcAliases23},
	{Name: "bazel_4", Throws: 2405, Gone: 2605, Advice: newerBazel, Source: srcAliases24},

	{Name: "buildFHSUserEnv", Aliased: 2305, Warns: 2505, Throws: 2511, Gone: 2611, Successor: to(TopLevel, "buildFHSEnv"), Source: srcFHS},
	{Name: "buildFHSUserEnvBubblewrap", Aliased: 2305, Warns: 2505, Throws: 2511, Gone: 2611, Successor: to(TopLevel, "buildFHSEnvBubblewrap"), Source: srcFHS},
	{Name: "buildFHSUserEnvChroot", Aliased: 2305, Warns: 2505, Throws: 2511, Gone: 2611, Successor: to(TopLevel, "buildFHSEnvChroot"), Source: srcFHS},
	{Name: "buildFHSEnvChroot", Since: 2305, Throws: 2605, Successor: to(TopLevel, "buildFHSEnv"), Source: srcAliases26},

	{Name: "libtensorflow", Gone: 2611, Advice: noLibTensorFlow, Source: srcNotes2611},
	{Name: "libtensorflow-bin", Aliased: 2211, Throws: 2511, Successor: to(TopLevel, "libtensorflow"), Advice: noLibTensorFlow, Source: srcAliases26},
	{Name: "openai-triton-llvm", Since: 2405, Aliased: 2411, Throws: 2511, Successor: to(TopLevel, "triton-llvm"), Source: srcAliases26},

	{
		Scope: CUDAPackages, Name: "overrideScope'", Since: 2205, Warns: 2405, Gone: 2505,
		Successor: to(CUDAPackages, "overrideScope"), Source: read(tree2411 + "lib/customisation.nix"),
	},
	{
		Scope: CUDAPackages, Name: "cudaPackages", Since: SetHoldsItselfBegins, Gone: 2511,
		Advice: "it was the set itself, so drop this `.cudaPackages`", Source: srcCUDASet2026,
	},
	{
		Scope: CUDAPackages, Name: "nvidia_driver", Since: 2205, Gone: 2511,
		Advice: "drop it: addDriverRunpath finds the driver of the running system", Source: srcRedists,
	},
}

const noLibTensorFlow = "nixpkgs has dropped its build of TensorFlow from source, and the C library with it; " +
	"use `python3Packages.tensorflow`, or package the library yourself"

// alike returns a copy of a row for each of some names, which are separated by spaces.
func alike(names string, row Attribute) []Attribute {
	var rows []Attribute
	for row.Name = range strings.FieldsSeq(names) {
		rows = append(rows, row)
	}
	return rows
}

// removedInterpreters gives the names of each Python 3 the release from which it is no longer on offer.
func removedInterpreters() []Attribute {
	var rows []Attribute
	for _, python := range everyPython {
		at := slices.IndexFunc(pythonOffers, func(o Offer) bool { return o.Oldest().Compare(python) > 0 })
		if at < 0 {
			break
		}
		name, row := python.Interpreter(), Attribute{Gone: pythonOffers[at].Releases.From, Advice: usePython3, Source: pythonOffers[at].Source}
		rows = append(rows, alike(name+" "+name+"Packages", row)...)
		// The full interpreters all left at once.
		row.Gone = min(row.Gone, 2511)
		rows = append(rows, alike(name+"Full", row)...)
	}
	return rows
}
