package catalog

import "slices"

var (
	srcPythonAliases = read(treeJuly26 + pythonAliases)
	srcPythonSet     = read(treeJuly26 + pythonSet)
	srcPythonBase    = read(treeJuly26 + pythonBase)
	srcJAXPlugins    = read(treeJuly26 + "doc/release-notes/rl-2505.section.md")
)

const (
	comparePython = "compare with pythonOlder or pythonAtLeast"
	abandoned     = "its authors have abandoned it: drop it, or package it yourself if this version needs it"
	useWheel      = "nixpkgs has dropped its build from source; use `tensorflow`, which is the wheel"
)

var pythonRows = slices.Concat(
	tensorFlowRows,
	renamedIn(2211, "pytorch", "torch", "", "-bin", "WithCuda", "WithoutCuda"),
	renamedIn(2411, "openai-triton", "triton", "", "-bin", "-cuda", "-no-cuda"),
	renamedIn(2111, "scikit", "scikit-", "learn"),
	renamedIn(2305, "scikit", "scikit-", "image"),
	alike("jaxlibWithCuda", Attribute{
		Scope: Python, Since: 2111, Gone: 2505, Advice: "use `jax` with `jax-cuda12-plugin` beside it", Source: srcJAXPlugins,
	}),
	alike("jaxlibWithoutCuda", Attribute{Scope: Python, Since: 2111, Gone: 2505, Successor: to(Python, "jaxlib"), Source: srcJAXPlugins}),
	alike("functorch", Attribute{Scope: Python, Throws: 2305, Gone: 2605, Advice: "drop it: it is a part of `torch`", Source: read(tree2311 + pythonAliases)}),
	alike("Theano TheanoWithCuda TheanoWithoutCuda", Attribute{Scope: Python, Aliased: 2305, Throws: 2405, Advice: abandoned, Source: read(tree2411 + pythonAliases)}),
	alike("theano theanoWithCuda theanoWithoutCuda", Attribute{
		Scope: Python, Since: 2305, Throws: 2405, Gone: 2605, Advice: abandoned, Source: read(tree2411 + pythonAliases),
	}),
)

// renamedIn returns the rows of a family whose names got a new start. All their aliases throw from 25.11.
func renamedIn(release Release, oldStart, newStart string, endings ...string) []Attribute {
	var rows []Attribute
	for _, ending := range endings {
		rows = append(rows, Attribute{
			Scope: Python, Name: oldStart + ending, Aliased: release, Throws: 2511, Successor: to(Python, newStart+ending), Source: srcPythonAliases,
		})
	}
	return rows
}

// tensorFlowRows are for TensorFlow and what its expressions take.
var tensorFlowRows = []Attribute{
	{Scope: Python, Name: "tensorflow-tensorboard", Aliased: 2205, Throws: 2511, Successor: to(Python, "tensorboard"), Source: srcPythonAliases},
	{Scope: Python, Name: "tensorflow-tensorboard_2", Aliased: 2205, Throws: 2511, Successor: to(Python, "tensorflow-tensorboard"), Source: srcPythonAliases},
	{Scope: Python, Name: "tensorboard", Since: 2205, Source: srcPythonAliases},
	{Scope: Python, Name: "tensorflow-estimator", Aliased: 2305, Throws: 2511, Successor: to(Python, "tensorflow-estimator-bin"), Source: srcPythonAliases},
	{Scope: Python, Name: "tensorflow-estimator-bin", Since: 2305, Source: read(pull + "213275")},
	{Scope: Python, Name: "tensorflow-estimator_2", Aliased: 2205, Throws: 2511, Successor: to(Python, "tensorflow-estimator"), Source: srcPythonAliases},
	{Scope: Python, Name: "tensorflow-bin_2", Aliased: 2205, Throws: 2511, Successor: to(Python, "tensorflow-bin"), Source: srcPythonAliases},
	{Scope: Python, Name: "tensorflow-build_2", Aliased: 2205, Throws: 2511, Successor: to(Python, "tensorflow-build"), Advice: useWheel, Source: srcPythonAliases},
	{Scope: Python, Name: "tensorflow-build", Gone: 2611, Advice: useWheel, Source: srcNotes2611},
	{Scope: Python, Name: "tensorflow_2", Gone: 2205, Successor: to(Python, "tensorflow"), Source: srcPythonSet},
	{Scope: Python, Name: "Keras", Aliased: 2205, Throws: 2511, Successor: to(Python, "keras"), Source: srcPythonAliases},
	// Trees of July 2026 disagree. Where the Python set has no clang, an argument of that name gets the compiler.
	{
		Scope: Python, Name: "libclang", Aliased: 2611, Successor: to(Python, "clang"),
		Advice: "pass `--pkgs`, to see whether your nixpkgs has `python3Packages.clang`", Source: recalled(treeJuly26 + pythonAliases),
	},
	{Scope: Python, Name: "keras-applications", Gone: 2505, Advice: abandoned, Source: read(pull + "373129")},
	{Scope: Python, Name: "keras-preprocessing", Gone: 2505, Advice: abandoned, Source: read(pull + "373129")},
	{Scope: Python, Name: "backports_weakref", Throws: 2311, Gone: 2511, Advice: "drop it: only Python older than 3.4 needs it", Source: read(pull + "245894")},
	{Scope: Python, Name: "isPy27", Gone: 2611, Advice: comparePython, Source: srcPythonBase},
	{Scope: Python, Name: "isPy33", Gone: 2009, Advice: comparePython, Source: read(pull + "86816")},
	{Scope: Python, Name: "isPy34", Gone: 2009, Advice: comparePython, Source: read(pull + "86816")},
	{Scope: Python, Name: "isPy35", Gone: 2305, Advice: comparePython, Source: read(pull + "203385")},
	{Scope: Python, Name: "isPy36", Gone: 2305, Advice: comparePython, Source: read(pull + "203385")},
	// These four were there in January 2026 and gone by July. They are taken to have left with Python 3.10, in February.
	{Scope: Python, Name: "isPy37", Gone: 2605, Advice: comparePython, Source: srcPythonBase},
	{Scope: Python, Name: "isPy38", Gone: 2605, Advice: comparePython, Source: srcPythonBase},
	{Scope: Python, Name: "isPy39", Gone: 2605, Advice: comparePython, Source: srcPythonBase},
	{Scope: Python, Name: "isPy310", Gone: 2605, Advice: comparePython, Source: srcPythonBase},
}
