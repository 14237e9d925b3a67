package engine

import (
	"strconv"
	"strings"
)

// repeat joins n copies of a pattern, in which <i> counts from 0 and <j> from 1.
func repeat(n int, pattern string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(numbered(pattern, i))
	}
	return out.String()
}

func numbered(pattern string, i int) string {
	return strings.ReplaceAll(strings.ReplaceAll(pattern, "<i>", strconv.Itoa(i)), "<j>", strconv.Itoa(i+1))
}

// expand repeats each part of a template that stands «in guillemets». Elsewhere <i> is n.
func expand(template string, n int) string {
	before, rest, ok := strings.Cut(template, "«")
	if !ok {
		return numbered(template, n)
	}
	pattern, rest, _ := strings.Cut(rest, "»")
	return numbered(before, n) + repeat(n, pattern) + expand(rest, n)
}

// shape is the template of a tree. A file with <i> in its name is there n times.
type shape map[string]string

func (s shape) tree(n int) tree {
	files := tree{}
	for name, template := range s {
		if !strings.Contains(name, "<i>") {
			files[name] = expand(template, n)
			continue
		}
		for i := range n {
			files[numbered(name, i)] = numbered(template, i)
		}
	}
	return files
}

func oneFile(template string) shape { return shape{"default.nix": template} }

const (
	libPackage  = "{ stdenv, zlib }:\nstdenv.mkDerivation {\n  name = \"p<i>\";\n  meta.license = stdenv.lib.licenses.mit;\n}\n"
	cudaPackage = "{ stdenv, cudnn }:\nstdenv.mkDerivation {\n  name = \"p<i>\";\n  HEADERS = \"${cudnn}/include\";\n}\n"
)

// shapes invite work that grows faster than the input. Each has findings.
var shapes = map[string]shape{
	"lib-list":        oneFile("{ stdenv }: [\n«  stdenv.lib.a<i>\n»]"),
	"lib-bindings":    oneFile("{ stdenv }: {\n«  a<i> = stdenv.lib.id <i>;\n»}"),
	"lib-line":        oneFile("{ stdenv }: [ «stdenv.lib.a<i> »]"),
	"lib-lambdas":     oneFile("{\n«  a<i> = { stdenv }: stdenv.lib.id;\n»}"),
	"lib-called":      oneFile("{ callPackage }: {\n«  a<i> = callPackage ({ stdenv }: stdenv.lib.id) { };\n»}"),
	"lib-applied":     oneFile("{ stdenv }:\nlet\n«  f<i> = { stdenv }: stdenv.lib.id;\n»in [\n«  (f<i> { inherit stdenv; })\n»]"),
	"lib-calls":       oneFile("{ stdenv }:\nlet f = { stdenv }: stdenv.lib.id; in [\n«  (f { inherit stdenv; })\n»]"),
	"lib-with":        oneFile("{ stdenv }: with stdenv; [\n«  lib.a<i>\n»]"),
	"lib-chain":       oneFile("{ stdenv }: [ ]\n«  ++ stdenv.lib.optional true <i>\n»"),
	"lib-inherits":    oneFile("{ stdenv }:\nlet\n«  inherit (stdenv.lib) a<i>;\n»in [ «a<i> »]"),
	"lib-redefined":   oneFile("{ stdenv }: [\n«  (let inherit (stdenv) lib; in lib.a<i>)\n»]"),
	"lib-shadowed":    oneFile("{ stdenv }: [\n«  (lib: [ \"${lib}\" stdenv.lib.a<i> ])\n»]"),
	"lib-taken":       oneFile("{ stdenv }: let lib = 1; in [\n«  stdenv.lib.a<i>\n»]"),
	"let-bindings":    oneFile("{ stdenv }:\nlet\n«  a<j> = stdenv.lib.id a<i>;\n»  a0 = 0;\nin a<i>"),
	"formals":         oneFile("{ stdenv\n«, a<i>\n»}: [\n«  (stdenv.lib.id a<i>)\n»]"),
	"formal-defaults": oneFile("{ stdenv\n«, a<i> ? stdenv.lib.id\n»}: 1"),

	"stdenv-aliases":      aliases("stdenv", "a<i>.lib"),
	"stdenv-aliases-used": aliases("stdenv", "«a<i>.lib »"),
	"lib-aliases":         aliases("stdenv.lib", "a<i>.id"),
	"lib-aliases-used":    aliases("stdenv.lib", "«a<i>.id »"),
	"cudnn-aliases":       aliases("cudnn", `"${a<i>}/include"`),
	"cudnn-aliases-used":  aliases("cudnn", `«"${a<i>}/include" »`),
	"pkgs-aliases":        aliases("pkgs", "a<i>.stdenv.lib a<i>.cudnn"),
	"pkgs-aliases-used":   aliases("pkgs", "«a<i>.stdenv.lib a<i>.cudnn »"),

	"output-paths":   oneFile("{ cudaPackages }: {\n«  a<i> = \"${cudaPackages.cudnn}/include\";\n»}"),
	"output-roots":   oneFile("{ cudaPackages }: {\n«  a<i>.CUDNN_INSTALL_PATH = cudaPackages.cudnn;\n»}"),
	"output-string":  oneFile("{ cudaPackages }: ''\n«  cp ${cudaPackages.cudnn}/lib/libcudnn.so <i>\n»''"),
	"output-and-lib": oneFile("{ stdenv, cudaPackages }: [\n«  stdenv.lib \"${cudaPackages.cudnn}/include\"\n»]"),
	"output-line":    oneFile("{ cudaPackages }: \"«-I${cudaPackages.cudnn}/include »\""),
	"output-sum":     oneFile("{ cudaPackages }: \"\"\n«  + cudaPackages.cudnn + \"/include \"\n»"),
	"renamed":        oneFile("{ cudaPackages }: [\n«  cudaPackages.cudaVersion\n»]"),
	"renamed-uses":   oneFile("{ addOpenGLRunpath }: [\n«  addOpenGLRunpath.driverLink\n»]"),
	"cuda-lambdas":   oneFile("{ callPackage }: {\n«  a<i> = callPackage ({ cudnn }: [ cudnn ]) { };\n»}"),
	"joins": oneFile("{ symlinkJoin, cudatoolkit }: {\n" +
		"«  a<i> = symlinkJoin { name = \"cuda<i>\"; paths = [ cudatoolkit.out cudatoolkit.lib ]; };\n»}"),
	"join-uses": oneFile("{ symlinkJoin, cudatoolkit }:\n" +
		"let cuda = symlinkJoin { name = \"cuda\"; paths = [ cudatoolkit.out cudatoolkit.lib ]; }; in [\n«  \"${cuda}/lib\"\n»]"),
	"derivations": oneFile("{ stdenv, cudatoolkit, cudnn }: {\n" +
		"«  a<i> = stdenv.mkDerivation { name = \"p\"; buildInputs = [ cudatoolkit cudnn ]; };\n»}"),
	"host-compilers": oneFile("{ pkgs }: {\n" +
		"«  a<i> = pkgs.mkShell { packages = [ pkgs.cudaPackages.cuda_nvcc pkgs.gcc9 ]; };\n»}"),

	"nested-lib":       oneFile("{ stdenv }:\n«{ a = stdenv.lib.id; b =\n»1«; }»"),
	"nested-lets":      oneFile("{ stdenv }:\n«let a<i> = stdenv.lib.id; in\n»1"),
	"nested-paths":     oneFile("{ cudaPackages }:\n«{ a = \"${cudaPackages.cudnn}/include\"; b =\n»1«; }»"),
	"nested-renamed":   oneFile("{ cudaPackages }:\n«[ cudaPackages.cudaVersion\n»«]»"),
	"nested-argument":  oneFile("{ cudnn ? null }:\n«[ cudnn\n»«]»"),
	"nested-inputs":    oneFile("{ cudnn }:\n«{ a = [ cudnn ]; b =\n»1«; }»"),
	"nested-branches":  oneFile("{ cudnn, on }:\n«if on then [ cudnn ] else\n»[ ]"),
	"nested-optionals": oneFile("{ lib, stdenv, cudnn, on }: stdenv.mkDerivation { name = \"p\"; buildInputs =\n«[ cudnn ] ++ lib.optionals on (\n»[ ]«)»; }"),

	"inputs-list":  oneFile("{ stdenv, cudnn }: stdenv.mkDerivation { name = \"p\"; strictDeps = true; nativeBuildInputs = [\n«  cudnn\n»]; }"),
	"inputs-chain": oneFile("{ stdenv, cudnn }:\nlet\n  a0 = [ ];\n«  a<j> = a<i> ++ [ cudnn ];\n»in stdenv.mkDerivation { name = \"p\"; buildInputs = a<i>; }"),
	"inputs-misplaced": oneFile("{ stdenv, cudaPackages }: {\n" +
		"«  a<i> = stdenv.mkDerivation { name = \"p\"; strictDeps = true; nativeBuildInputs = [ cudaPackages.libcublas ]; };\n»}"),
	"drivers": oneFile("{ pkgs }: {\n«  a<i> = pkgs.mkShell { LD_LIBRARY_PATH = \"${pkgs.linuxPackages.nvidia_x11}/lib\"; };\n»}"),
	"variables": oneFile("{ stdenv, cudaPackages }: {\n" +
		"«  a<i> = stdenv.mkDerivation { name = \"p\"; CUDA_PATH = cudaPackages.cudatoolkit; buildPhase = \"ls $CUDA_PATH/lib64\"; };\n»}"),
	"overrides": oneFile("{ pkgs }: {\n«  a<i> = pkgs.python3Packages.torch.override { cudatoolkit = pkgs.cudatoolkit; };\n»}"),
	"python-packages": oneFile("{ buildPythonPackage, cudaPackages }: {\n" +
		"«  a<i> = buildPythonPackage { name = \"p\"; buildInputs = [ cudaPackages.cudnn ]; };\n»}"),
	"incomplete-joins": oneFile("{ symlinkJoin, cudaPackages }: {\n" +
		"«  a<i> = symlinkJoin { name = \"cuda\"; paths = [ cudaPackages.cuda_nvcc cudaPackages.libcublas ]; };\n»}"),
	"toolkit-inputs": oneFile("{ stdenv, cudaPackages }: {\n" +
		"«  a<i> = stdenv.mkDerivation { name = \"p\"; buildInputs = [ cudaPackages.cudatoolkit ]; CUDA_PATH = \"${cudaPackages.cudatoolkit}/lib64\"; };\n»}"),
	"rooted-joins": oneFile("{ stdenv, symlinkJoin, cudaPackages }: {\n" +
		"«  a<i> = stdenv.mkDerivation { name = \"p\"; CUDA_HOME = symlinkJoin { name = \"cuda\"; paths = [ cudaPackages.libcublas ]; }; };\n»}"),
	"joins-by-variable": oneFile("{ stdenv, symlinkJoin, cudaPackages }: {\n«  a<i> = stdenv.mkDerivation { name = \"p\"; " +
		"CUDA = symlinkJoin { name = \"cuda\"; paths = [ cudaPackages.libcublas ]; }; buildPhase = \"ls $CUDA/include\"; };\n»}"),
	"nccl-roots": oneFile("{ stdenv, cudaPackages }: {\n" +
		"«  a<i> = stdenv.mkDerivation { name = \"p\"; TF_NCCL_VERSION = 2; TF_CUDA_PATHS = \"${cudaPackages.nccl},${cudaPackages.cudnn}\"; };\n»}"),
	"capabilities": oneFile("{\n«  a<i> = (import <nixpkgs> { config.cudaCapabilities = [ \"3.0\" ]; }).cudaPackages.cuda_cudart;\n»}"),
	"hooks": oneFile("{ pkgs }: {\n" +
		"«  a<i> = pkgs.stdenv.mkDerivation { name = \"p\"; nativeBuildInputs = [ pkgs.addOpenGLRunpath ]; postFixup = \"addOpenGLRunpath $out\"; };\n»}"),
	"removed": oneFile("{ pkgs }: {\n«  a<i> = pkgs.mkShell { packages = [ pkgs.cudaPackages_10.cudatoolkit pkgs.cudnn_cudatoolkit_10 ]; };\n»}"),
	"bazel-packages": oneFile("{ buildBazelPackage, cudaPackages }: {\n" +
		"«  a<i> = buildBazelPackage { name = \"p\"; bazelTarget = \"//p\"; buildInputs = [ cudaPackages.cudnn ]; };\n»}"),
	"tensorflows": oneFile("{ buildPythonPackage, cudaPackages }: {\n" +
		"«  a<i> = buildPythonPackage { pname = \"tensorflow\"; version = \"2.13.0\"; pyproject = true; buildInputs = [ cudaPackages.cudnn ]; };\n»}"),
	"driver-inputs": oneFile("{ pkgs }: {\n«  a<i> = pkgs.stdenv.mkDerivation { name = \"p\"; buildInputs = [ pkgs.linuxPackages.nvidia_x11 pkgs.cudaPackages.cudatoolkit ]; " +
		"NIX_LDFLAGS = \"-L${pkgs.linuxPackages.nvidia_x11}/lib -lcuda\"; };\n»}"),
	"toolkit-script": oneFile("{ stdenv, cudaPackages }: stdenv.mkDerivation { name = \"p\"; buildPhase = ''\n«  ls ${cudaPackages.cudatoolkit}/lib64\n»''; }"),
	"nested-drivers": oneFile("{ pkgs }:\n«{ LD_LIBRARY_PATH = \"${pkgs.linuxPackages.nvidia_x11}/lib\"; b =\n»1«; }»"),
	"driver-script":  oneFile("{ pkgs }: pkgs.mkShell { shellHook = ''\n«  export LD_LIBRARY_PATH=${pkgs.linuxPackages.nvidia_x11}/lib\n»''; }"),
	"join-members":   oneFile("{ symlinkJoin, cudaPackages }: symlinkJoin { name = \"cuda\"; paths = [\n«  cudaPackages.libcublas\n»]; }"),
	"variable-reads": oneFile("{ stdenv, cudaPackages }: stdenv.mkDerivation { name = \"p\"; CUDA_PATH = cudaPackages.cudatoolkit; buildPhase = ''\n" +
		"«  ls $CUDA_PATH/lib64\n»''; }"),
	"compiler-list": oneFile("{ pkgs }: pkgs.mkShell { packages = [\n«  pkgs.cudaPackages.cuda_nvcc pkgs.gcc9\n»]; }"),

	"chain-lib": {
		"p<i>.nix":    "{ stdenv }: [ stdenv.lib.id (import ./p<j>.nix { inherit stdenv; }) ]\n",
		"default.nix": "{ stdenv }: import ./p0.nix { inherit stdenv; }\n",
	},
	"chain-cuda": {
		"p<i>.nix":    "{ cudnn }: [ cudnn (import ./p<j>.nix { inherit cudnn; }) ]\n",
		"default.nix": "{ cudnn }: import ./p0.nix { inherit cudnn; }\n",
	},

	"suppressions":        oneFile("{ stdenv }: [ stdenv.lib\n«  stdenv.lib # tflint-nix: ignore stdenv-lib\n»]"),
	"suppressions-unused": oneFile("[\n«  # tflint-nix: ignore stdenv-lib\n  <i>\n»]"),
	"suppressions-piled":  oneFile("{ stdenv }: [ stdenv.lib\n«  # tflint-nix: ignore stdenv-lib\n»  stdenv.lib\n]"),

	"files-filled": {
		"p<i>/default.nix": libPackage,
		"all.nix":          "{ callPackage }: {\n«  p<i> = callPackage ./p<i> { };\n»}",
	},
	"files-imported": {
		"p<i>/default.nix": libPackage,
		"all.nix":          "{ stdenv, zlib }: {\n«  # A package.\n  p<i> = import ./p<i> { inherit stdenv zlib; };\n»}",
	},
	"files-cuda": {
		"p<i>/default.nix": cudaPackage,
		"all.nix":          "{ callPackage }: {\n«  p<i> = callPackage ./p<i> { };\n»}",
	},
	"files-cuda-imported": {
		"p<i>/default.nix": cudaPackage,
		"all.nix":          "{ pkgs }: {\n«  p<i> = import ./p<i> { inherit (pkgs) stdenv cudnn; };\n»}",
	},
	"files-overridden": {
		"p<i>/default.nix": cudaPackage,
		"all.nix":          "final: prev: {\n«  p<i> = final.callPackage ./p<i> { };\n»}",
		"gpu<i>.nix":       "{ pkgs }: { gpu = pkgs.p<i>.override { inherit (pkgs.cudaPackages_12_8) cudnn; }; }\n",
	},
	"files-overridden-unnamed": {
		"p<i>/default.nix": cudaPackage,
		"gpu<i>.nix": "{ pkgs }:\nlet\n  gpu = { inherit (pkgs.cudaPackages_12_8) cudnn; };\n  pin = p: p.override gpu;\nin\n" +
			"pin (pkgs.callPackage ./p<i> { })\n",
	},
	"files-overridden-by-import": {
		"pkgs/p<i>.nix":  cudaPackage,
		"default.nix":    "{ pkgs }: {\n«  p<i> = pkgs.callPackage ./pkgs/p<i>.nix { };\n»}",
		"gpu/gpu<i>.nix": "{ pkgs }: (import ../. { inherit pkgs; }).p<i>.override { inherit (pkgs.cudaPackages_12_8) cudnn; }\n",
	},
	"files-overridden-by-overlays": {
		"pkgs/p<i>.nix": cudaPackage,
		"default.nix": "import <nixpkgs> { overlays = [\n  (final: prev: {\n«    p<i> = final.callPackage ./pkgs/p<i>.nix { };\n»  })\n" +
			"«  (import ./gpu/gpu<i>.nix)\n»]; }",
		"gpu/gpu<i>.nix": "final: prev: { p<i> = prev.p<i>.override { inherit (final.cudaPackages_12_8) cudnn; }; }\n",
	},
	"files-cuda-handed-on": {
		"p<i>/default.nix": cudaPackage,
		"all.nix":          "{ stdenv, cudnn }: {\n«  p<i> = import ./p<i> { inherit stdenv cudnn; };\n»}",
	},
	"files-cuda-handed-twice": {
		"p<i>/default.nix": "{ cudnn }: [ cudnn ]\n",
		"z.nix":            "{ cudnn }: {\n«  p<i> = import ./p<i> { inherit cudnn; };\n»}",
		"default.nix":      "{ pkgs }: import ./z.nix { inherit (pkgs.cudaPackages) cudnn; }\n",
	},
	"files-own-cudnn": {
		"p<i>/default.nix": "{ stdenv, cudnn }: [ stdenv.lib \"${cudnn}/include\" ]\n",
		"all.nix": "{ pkgs }:\nlet cudnn = pkgs.stdenv.mkDerivation { name = \"cudnn\"; }; in {\n" +
			"«  p<i> = pkgs.callPackage ./p<i> { inherit cudnn; };\n»}",
	},
	"files-from-a-root": {
		"p<i>/default.nix": libPackage,
		"all.nix":          "{ stdenv, zlib, root ? ./. }: {\n«  p<i> = import (root + \"/p<i>\") { inherit stdenv zlib; };\n»}",
	},
	"files-calling": {
		"p<i>.nix":   "{ stdenv }: import ./common.nix { inherit stdenv; }\n",
		"common.nix": "{ stdenv }: stdenv.lib.id\n",
	},
	"files-cuda-calling": {
		"p<i>.nix":   "{ cudnn }: import ./common.nix { inherit cudnn; }\n",
		"common.nix": "{ cudnn }: [ cudnn ]\n",
	},
}

func aliases(first, uses string) shape {
	return oneFile("{ stdenv, cudnn, pkgs }:\nlet\n  a0 = " + first + ";\n«  a<j> = a<i>;\n»in [ " + uses + " ]")
}
