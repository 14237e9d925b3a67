package rules

import (
	"errors"

	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
)

var cudatoolkitJoined = &Rule{
	Name:    "cudatoolkit-joined",
	Summary: "A join of cudatoolkit's outputs, in the place of redist components",
	Class:   Migration,
	Explanation: "Finds a `symlinkJoin` or `buildEnv` that holds `cudatoolkit` or its outputs, whatever it is called.\n" +
		"It dates from the one big toolkit. Today's `cudatoolkit` is itself a join, and lacks the static\n" +
		"libraries that many builds look for.\n\n" +
		"The fix writes a `cudaComponents` list and a `cudatoolkitDevMerged` join of their outputs, spelled\n" +
		"for the target, and the join's uses follow. A TensorFlow or JAX build gets the components that\n" +
		"nixpkgs uses for it, and any whose files the expression names. Any other gets those that its\n" +
		"sources need, if these are wholly in view and the join serves only that build. Otherwise it gets all that\n" +
		"`cudatoolkit` holds, a list that can be trimmed. Other members stay, in their order, and so do other\n" +
		"attributes; an exported one keeps its name. A `buildEnv` must ignore collisions. Components need\n" +
		"nixpkgs 22.05 and CUDA 11.4. A join that only serves a run path becomes a `cudatoolkitLibMerged` of\n" +
		"the shared libraries alone.",
	Example: Example{Release: catalog.SplitLayoutBegins, Before: joinExampleBefore, After: joinExampleAfter},
	check:   checkToolkitJoins,
}

const joinExampleBefore = `{ lib, symlinkJoin, cudaPackages }:
let
  cudatoolkit_joined = symlinkJoin {
    name = "cudatoolkit-unsplit";
    paths = with cudaPackages; [ cudatoolkit.out cudatoolkit.lib ];
  };
in
{
  TF_CUDA_PATHS = "${cudatoolkit_joined}";
}
`

const joinExampleAfter = `{ lib, symlinkJoin, cudaPackages }:
let
  cudaComponents = with cudaPackages; [
    (cuda_nvcc.__spliced.buildHost or cuda_nvcc)
    (cuda_nvprune.__spliced.buildHost or cuda_nvprune)
    cuda_cccl # block_load.cuh
    cuda_cudart # cuda.h
    cuda_cupti # cupti.h
    cuda_nvcc # nvvm/libdevice
    cuda_nvml_dev # nvml.h
    cuda_nvtx # nvToolsExt.h
    libcublas # cublas_api.h
    libcufft # cufft.h
    libcurand # curand.h
    libcusolver # cusolver_common.h
    libcusparse # cusparse.h
  ];

  cudatoolkitDevMerged = symlinkJoin {
    name = "cuda-${cudaPackages.cudaMajorMinorVersion}-dev-merged";
    paths = lib.concatMap (p: [
      (lib.getBin p)
      (lib.getDev p)
      (lib.getLib p)
      (lib.getOutput "static" p)
    ]) cudaComponents;
  };
in
{
  TF_CUDA_PATHS = "${cudatoolkitDevMerged}";
}
`

// checkToolkitJoins rewrites
//
//	symlinkJoin { paths = [ cudatoolkit.out cudatoolkit.lib … ]; … }
//
// into a list of components and a join of their outputs.
//
// The fix is declined where
//   - other code uses the list that holds the toolkit, since that code would get the components too;
//   - a function picks the toolkit's outputs, or the join refers to itself, since neither carries over;
//   - the join holds two toolkits, or one that is overridden, since no one package set stands for it;
//   - the toolkit is pinned to a CUDA without components, since a version never changes unasked.
func checkToolkitJoins(p *pass) {
	for _, join := range p.code.ToolkitJoins() {
		span := join.Call.Func.Span()
		if join.Binding != nil {
			span = join.Binding.Decl.Span()
		}
		finding := Finding{
			about:    join.About,
			Severity: Warning,
			Message:  "this joins the outputs of the monolithic `cudatoolkit`",
			Help:     "join the redist components of `cudaPackages`; the fix lists those that the sources need, or all if they are not in view",
			plan:     func(fix *rewrite.Fix) error { return p.emit().ComponentJoin(fix, join, componentsOfJoin(p, fix, join)) },
		}
		if p.code.IsForTensorFlow(join) {
			// TensorFlow's configuration looks for static libraries, which the redist toolkit leaves out.
			finding.Severity = errorIf(p.facts.Release >= catalog.RedistToolkitBegins)
			finding.Help = "join the redist components of `cudaPackages` that TensorFlow needs"
		}
		p.report(span, finding)
	}
}

// componentsOfJoin returns the shortest list that is known to be enough.
func componentsOfJoin(p *pass, fix *rewrite.Fix, join *derivation.ToolkitJoin) []catalog.Member {
	if members := p.code.TensorFlowComponentsFor(join); members != nil {
		return members
	}
	inference, err := p.code.Infer(p.project.scanSource, join.Call, p.emit().PossibleCUDA(join.Toolkit), true)
	// A run path needs a library.
	if err == nil && len(p.code.Libraries(inference.Members)) > 0 {
		noteInference(p, fix, inference)
		return inference.Members
	}
	p.edit(fix).Note("cudaComponents lists all that cudatoolkit holds, and can be trimmed")
	if err != nil && !errors.Is(err, ErrNoSource) && !errors.Is(err, derivation.ErrHandedOn) && !errors.Is(err, derivation.ErrUnused) {
		p.edit(fix).Note("cudaComponents is not taken from the sources: " + err.Error())
	}
	return p.code.AllComponentsFor(join)
}

// noteInference tells the user what an inferred list does not rest on.
func noteInference(p *pass, fix *rewrite.Fix, inference derivation.Inference) {
	if inference.HasUnreadPatches {
		p.edit(fix).Note("the components are those that the sources need; patches that are fetched were not read")
	}
}
