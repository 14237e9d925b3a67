package rules

import (
	"fmt"

	"tflint/rewrite"
	"tflint/rules/catalog"
	"tflint/rules/internal/derivation"
)

var cudaInputs = &Rule{
	Name:         "cuda-inputs",
	Summary:      "Inputs that nixpkgs' CUDA reviewers would have you change",
	Class:        Migration,
	OffByDefault: true,
	Explanation: "Finds three things that evaluate, and may fail only in the build or on a GPU:\n\n" +
		"- `cuda_nvcc` as an input of a derivation or shell with the default stdenv, whose gcc may differ from nvcc's;\n" +
		"- a CUDA library that is only among the `nativeBuildInputs`, where `strictDeps` hides it from the\n" +
		"  compiler. Python packages have `strictDeps` by default;\n" +
		"- a wheel of TensorFlow or JAX that is given CUDA, and no way to the `libdevice` that XLA compiles with.\n\n" +
		"The fix takes `cudaPackages.backendStdenv`, under the condition that nvcc is under, and moves the\n" +
		"libraries to `buildInputs`. The way to `libdevice` differs from wheel to wheel, and is left to you.",
	Example: Example{
		Release: catalog.Newest,
		Before:  "{ stdenv, cudaPackages }:\nstdenv.mkDerivation {\n  name = \"demo\";\n  nativeBuildInputs = [ cudaPackages.cuda_nvcc ];\n}\n",
		After:   "{ cudaPackages }:\ncudaPackages.backendStdenv.mkDerivation {\n  name = \"demo\";\n  nativeBuildInputs = [ cudaPackages.cuda_nvcc ];\n}\n",
	},
	check: checkCUDAInputs,
}

// checkCUDAInputs rewrites
//
//	stdenv.mkDerivation { nativeBuildInputs = [ cuda_nvcc ]; }  =>  cudaPackages.backendStdenv.mkDerivation { … }
//	mkShell { packages = [ cuda_nvcc ]; }                       =>  mkShell.override { stdenv = cudaPackages.backendStdenv; } { … }
//	strictDeps = true; nativeBuildInputs = [ libcublas ];       =>  strictDeps = true; buildInputs = [ libcublas ];
//
// A stdenv that a caller passes is taken to be chosen with care, and a library that is in both lists to be needed in both.
func checkCUDAInputs(p *pass) {
	if p.facts.Release < catalog.BackendStdenvBegins {
		return
	}
	for _, d := range p.code.DefaultStdenvs() {
		finding := Finding{
			about:    p.code.AboutPackage(d.Build.NVCC[0].Expr),
			Severity: Warning,
			Message:  "this has nvcc, but the default stdenv, whose gcc may not be the one that nvcc uses",
			Help:     "build with `cudaPackages.backendStdenv` where CUDA is on",
			plan:     func(fix *rewrite.Fix) error { return p.emit().UseBackendStdenv(fix, d) },
		}
		if name, _ := derivation.BuilderOf(p.file, d.Call); derivation.IsPythonBuilder(name) && p.facts.Release < catalog.PythonStdenvDeprecated {
			finding.plan = decline(fmt.Sprintf("`%s.override` takes `stdenv` only from %s on; set it as an attribute", name, catalog.PythonStdenvDeprecated))
		}
		p.report(d.Call.Func.Span(), finding)
	}
	for _, group := range p.code.MisplacedLibraries() {
		checkNativeLibraries(p, group)
	}
	for _, name := range p.code.WheelsWithoutLibdevice() {
		p.report(name.Parent().Span(), Finding{
			Severity: Warning,
			Message:  "this wheel is given CUDA, but no way to `libdevice`, without which XLA cannot compile for the GPU",
			Help:     "link `${cudaPackages.cuda_nvcc}/nvvm` to where the wheel looks for CUDA, as nixpkgs' own wheels do",
		})
	}
}

func checkNativeLibraries(p *pass, group derivation.NativeLibraries) {
	// The libraries move together, but for those that a comment keeps or that are the project's own.
	moving := group
	moving.Libraries = nil
	for _, library := range group.Libraries {
		if !p.suppressed(library.Expr) && p.code.IsNixpkgs(p.code.AboutPackage(library.Expr)) {
			moving.Libraries = append(moving.Libraries, library)
		}
	}
	for _, library := range group.Libraries {
		p.report(library.Span(), Finding{
			about:    p.code.AboutPackage(library.Expr),
			Severity: Warning,
			Message:  fmt.Sprintf("`%s` is a library, and under `strictDeps` the compiler does not see native inputs", library.Family),
			Help:     "move it to `buildInputs`",
			plan: func(fix *rewrite.Fix) error {
				return p.need().Shared(fix, moving.Libraries[0].Expr, "move", func(fix *rewrite.Fix) error { return p.emit().MoveToBuildInputs(fix, moving) })
			},
		})
	}
}
