package catalog

import "strings"

const pythonModules = "pkgs/development/python-modules/"

var (
	srcRecipes2311 = read(tree2311 + pythonModules)
	srcRecipes2411 = read(tree2411 + pythonModules)
	srcRecipes2611 = read(treeJuly26 + pythonModules)
)

var recipeRows = []recipeRow{
	{strings.Fields("tensorflow tensorflow_2 tensorflowWithCuda tensorflowWithoutCuda"), Range{2205, 2411}, tensorFlowSource, read(tree2311 + pythonSet)},
	{strings.Fields("tensorflow tensorflow_2 tensorflowWithCuda tensorflowWithoutCuda"), Range{2411, 0}, tensorFlowWheel, read(pull + "345658")},
	{strings.Fields("tensorflow-build tensorflow-build_2"), Range{2205, 0}, tensorFlowSource, srcPythonSet},
	{strings.Fields("tensorflow-bin tensorflow-bin_2"), Range{2205, 0}, tensorFlowWheel, srcPythonSet},
	{strings.Fields("jax"), Range{2205, 0}, jaxRecipe, srcPythonSet},
	{strings.Fields("jaxlib jaxlibWithCuda jaxlibWithoutCuda"), Range{2205, 2505}, jaxlibSource, read(tree2311 + pythonSet)},
	{strings.Fields("jaxlib"), Range{2505, 0}, jaxlibWheel, read(pull + "363130")},
	{strings.Fields("jaxlib-build"), Range{2205, 0}, jaxlibSource, srcPythonSet},
	{strings.Fields("jaxlib-bin"), Range{2205, 0}, jaxlibWheel, srcPythonSet},
	{strings.Fields("pytorch pytorchWithCuda pytorchWithoutCuda"), Range{2205, 0}, torchSource, read(tree2311 + pythonAliases)},
	{strings.Fields("torch torchWithCuda torchWithoutCuda"), Range{2211, 0}, torchSource, srcPythonSet},
	{strings.Fields("torch-bin pytorch-bin"), Range{2211, 0}, torchWheel, srcPythonSet},
}

const (
	tensorFlowRecipes = tensorFlowSource | tensorFlowWheel
	jaxRecipes        = jaxRecipe | jaxlibSource | jaxlibWheel
	torchRecipes      = torchSource | torchWheel
	everyRecipe       = tensorFlowRecipes | jaxRecipes | torchRecipes
)

const (
	jaxPlugin  = "jaxlib has no CUDA of its own; override `jax` with `cudaSupport = true`, which adds the plugin"
	prebuilt   = "the package is made from a prebuilt wheel, which this cannot change; remove it"
	globalGPUs = "set `cudaCapabilities` in the `config` of nixpkgs"
)

// The first row that matches decides. An argument whose removal has no known date is refused from the
// first release in which it was seen to be gone.
var argumentRows = []argumentRow{
	{everyRecipe, false, Range{2205, 0}, strings.Fields("cudatoolkit cudnn nccl"), "", srcOverhaul},
	{everyRecipe, false, Range{2311, 0}, strings.Fields("cudatoolkit_11 nvidia_x11"), "", srcRecipes2311},
	{everyRecipe, false, Range{2411, 0}, strings.Fields("addOpenGLRunpath"), "", srcRecipes2411},

	{jaxlibWheel, false, Range{2505, 0}, strings.Fields("cudaPackages cudaSupport"), jaxPlugin, read(tree2505 + pythonModules + "jaxlib/bin.nix")},
	{jaxRecipe, false, Range{2311, 0}, strings.Fields("cudaPackages"), "", srcRecipes2311},
	{jaxRecipe, false, Range{2311, 2505}, strings.Fields("cudaSupport"), "pass it to `jaxlib`", srcRecipes2411},
	{torchWheel, false, Range{2311, 0}, strings.Fields("cudaSupport gpuTargets magma"), prebuilt, srcRecipes2311},
	{everyRecipe &^ (jaxRecipe | torchWheel), true, Range{2205, 0}, strings.Fields("cudaPackages cudaSupport"), "", srcOverhaul},
	{torchWheel, true, Range{2311, 0}, strings.Fields("cudaPackages"), "", srcRecipes2311},

	// What only a build from source has.
	{
		tensorFlowWheel, false, Range{2311, 0},
		strings.Fields(`cudaCapabilities avx2Support fmaSupport mklSupport sse42Support tensorboardSupport xlaSupport
			abseil-cpp bazel bazel_5 buildBazelPackage flatbuffers-core flatbuffers-python grpc mkl mpi protobuf-core protobuf-python`),
		prebuilt, srcRecipes2311,
	},
	{jaxlibWheel, false, Range{2311, 0}, strings.Fields("mklSupport bazel_6 bazel_7 buildBazelPackage"), prebuilt, srcRecipes2311},

	{jaxRecipes | torchSource, false, Range{2311, 0}, strings.Fields("cudaCapabilities"), globalGPUs, srcRecipes2311},
	{torchSource, false, Range{2311, 0}, strings.Fields("cudaArchList"), "pass `gpuTargets`, or " + globalGPUs, srcRecipes2311},
	{torchRecipes, false, Range{2311, 0}, strings.Fields("cudaArchList oneDNN openMPISupport openmpi tensorflow-tensorboard"), "", srcRecipes2311},
	{torchRecipes, false, Range{2411, 0}, strings.Fields("openai-triton"), "pass it as `triton`", srcRecipes2411},
	{
		tensorFlowRecipes, false, Range{2311, 0},
		strings.Fields(`backports_weakref bazel_0_29 bazel_3 openmpi
			tensorflow-estimator tensorflow-estimator_2 tensorflow-tensorboard tensorflow-tensorboard_2`),
		"", srcRecipes2311,
	},
	{tensorFlowSource, false, Range{2311, 0}, strings.Fields("flatbuffers keras-applications protobuf"), "", srcRecipes2311},
	{tensorFlowSource, false, Range{2611, 0}, strings.Fields("bazel_5"), "", srcRecipes2611},
	{jaxlibSource, false, Range{2611, 0}, strings.Fields("bazel_6"), "", srcRecipes2611},
	{tensorFlowRecipes, false, Range{2611, 0}, strings.Fields("jax keras-applications keras-preprocessing"), "", srcRecipes2611},
	{tensorFlowWheel, false, Range{2611, 0}, strings.Fields("astor scipy tensorflow-estimator-bin wheel"), "", srcRecipes2611},
}
