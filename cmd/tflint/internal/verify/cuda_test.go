package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tflint/cmd/tflint/internal/nix"
	"tflint/cmd/tflint/internal/verify/drv"
	"tflint/cmd/tflint/internal/verify/scratch"
	"tflint/rules"
)

// components has CUDA packages with the names and outputs of several releases, and a join as nixpkgs writes it.
const components = `
-- cuda.nix --
DRV let
  split = name: outputs: drv name { outputs = [ "out" ] ++ outputs; src = "x"; };
in rec {
  inherit drv;
  cudnn = split "cuda12.9-cudnn-9.1" [ "dev" "include" "lib" "static" ];
  cublas = split "cuda12.9-libcublas-12.9" [ "dev" "include" "lib" "static" "stubs" ];
  cudart = split "cuda12.9-cuda_cudart-12.9" [ ];
  nvcc = split "cuda12.9-cuda_nvcc-12.9" [ ];
  cudart2411 = split "cuda_cudart-12.4" [ "dev" "lib" "static" "stubs" ];
  cudnn2405 = drv "cudnn-8.9" { outputs = [ "out" "dev" "lib" "static" ]; link = drv "lndir-1.0" { }; };
  cudnn2305 = split "cudatoolkit-11-cudnn-8.6" [ ];
  gcc = split "gcc-13" [ ];
  join = name: paths: script: drv name { inherit paths; buildCommand = "for i in $paths; do lndir $i $out; done\n${script}"; };
}
`

func wantDeadPaths(t *testing.T, result Result, want string) {
	t.Helper()
	var got strings.Builder
	for _, p := range result.DeadPaths {
		fmt.Fprintf(&got, "\n%s %s.%s %s", p.Status, p.Derivation, p.Variable, p.Path.Path)
		if p.HeldBy != nil {
			fmt.Fprintf(&got, " -> %s.%s/%s", p.HeldBy.Component, p.HeldBy.Output, p.HeldBy.Path)
		}
	}
	if got.String() != want {
		t.Errorf("dead paths of %s:%s\nwant:%s", result.Attr, &got, want)
	}
}

func TestWhichPathsAreDead(t *testing.T) {
	p := newProject(t, rules.Migration, components+`
-- default.nix --
with import ./cuda.nix; {
  alive = drv "alive" {
    outputs_ = [ "${cudnn.include}/include/cudnn.h" "${cudnn.lib}/lib/" "${cudnn.static}/lib" "${cublas.stubs}/lib/stubs" cudnn ];
    older = [ "${cudnn2405}/include" "${cudnn2305}/lib64" "${cudart2411.lib}/lib/stubs" "${cudart2411.stubs}/lib/libcuda.so" ];
    harmless = [ "${cublas}/bin" "${nvcc}/lib" "${cudnn}/LICENSE" "${cudnn}/$folder" "${cudnn}/include\"$suffix\"" ];
    script = "# ${cudnn}/include\nif [ -d ${cudnn}/lib ]; then cp ${cudnn}/lib/libcudnn.so .; fi # not ${cublas}/lib";
    joins = [
      "${join "whole" [ (join "inner" [ cudnn.include ] "") cudnn.lib ] ""}/include/cudnn.h"
      "${join "linked" [ cudnn.lib ] "ln -s $out/lib $out/lib64"}/lib64"
      "${join "mixed" [ cudnn.lib gcc ] ""}/include"
    ];
    foreign = drv "other-1" { src = "x"; x = "${cudnn}/lib"; };
  };
  dead = drv "dead" {
    A = "-L${cudnn}/lib -I${cudnn.dev}/include/cudnn*.h -L${cudnn}/lib";
    B = "${cudart}/bin/nvcc:${cudart}/lib64:${cudnn.lib}/lib/libcudnn_static.a";
    C = "${join "libs" [ cudnn.lib cublas.lib ] ""}/include ${join "gcc-too" [ cudart gcc ] ""}/include/cublas_v2.h";
    D = "${drv "env" { pathsToLink = "/"; pkgs = builtins.toJSON [ { paths = [ cudnn ]; } ]; }}/lib/libcudnn.so";
    patch = drv "fix-1.patch" { src = builtins.toFile "fix-1.patch" ""; at = "${join "kit" [ cudart ] ""}/lib64"; };
    stage = drv "dead-build-1" { src = "x"; __structuredAttrs = true; env.E = "true\n${cudart2411}/include\n"; };
    wrapper = drv "run" { text = "export LD_LIBRARY_PATH=${cublas}/lib"; };
  };
}
`)
	report := p.want(Options{Paths: true}, "alive identical", "dead identical")
	wantDeadPaths(t, report.Results[0], "")
	wantDeadPaths(t, report.Results[1], `
left dead.A cuda12.9-cudnn-9.1/lib -> cudnn.lib/lib
left dead.A cuda12.9-cudnn-9.1-dev/include -> cudnn.include/include
left dead.B cuda12.9-cuda_cudart-12.9/bin/nvcc -> cuda_nvcc./bin/nvcc
left dead.B cuda12.9-cuda_cudart-12.9/lib64 -> cuda_cudart.out/lib
left dead.B cuda12.9-cudnn-9.1-lib/lib/libcudnn_static.a -> cudnn.static/lib/libcudnn_static.a
left dead.C libs/include -> cudnn.include/include
left dead.C gcc-too/include/cublas_v2.h -> libcublas./include/cublas_v2.h
left dead.D env/lib/libcudnn.so -> cudnn.lib/lib/libcudnn.so
left dead-build-1.env.E cuda_cudart-12.4/include -> cuda_cudart.dev/include
left fix-1.patch.at kit/lib64 -> kit.out/lib
left run.text cuda12.9-libcublas-12.9/lib -> libcublas.lib/lib`)
	wantFailures(t, report, "the fixes leave 11 dead paths (--paths)")
	wantSaid(t, report, "dead path: cuda12.9-cudnn-9.1/lib in A of dead lib is in the output lib of cudnn")
	report.opts.Paths = false
	wantFailures(t, report)
}

func TestWhatTheFixesDoToDeadPaths(t *testing.T) {
	p := newProject(t, rules.Migration, components+`
-- default.nix --
with import ./cuda.nix; rec {
  brought = drv "app" { deep = drv "library" { src = "x"; X = "${cublas}/lib:${cudnn.«lib|dev»}/lib"; }; };
  mended = drv "mended" { X = "${cudnn«|.lib»}/lib"; };
  moved = drv "moved" { X = "${«cudnn|join "merged" [ cudnn ] ""»}/lib"; };
  repaired = import ./repaired.nix;
  taker = drv "taker" { inherit (brought) deep; };
}
-- repaired.nix --
with import ./cuda.nix; drv "repaired" { X = "${«throw ""|cudnn»}/lib"; }
`)
	report := p.want(Options{}, "brought changed", "mended changed", "moved changed", "repaired repaired", "taker changed")
	wantDeadPaths(t, report.Results[0], `
left library.X cuda12.9-libcublas-12.9/lib -> libcublas.lib/lib
brought library.X cuda12.9-cudnn-9.1-dev/lib -> cudnn.lib/lib`)
	wantDeadPaths(t, report.Results[1], "\nmended mended.X cuda12.9-cudnn-9.1/lib -> cudnn.lib/lib")
	wantDeadPaths(t, report.Results[2], "\nleft moved.X merged/lib -> cudnn.lib/lib")
	wantFailures(t, report, "the fixes bring 2 dead paths")
	wantSaid(t, report, "taker through library, shown above 2 dead paths, shown above")

	report.Results, report.opts.Paths = report.Results[1:2], true
	wantFailures(t, report, "until the fixes are written, the files give 1 dead path (--paths)")
	report.opts.Writes = true
	wantFailures(t, report)
}

func TestRealFilesAreBelieved(t *testing.T) {
	p := newProject(t, rules.Migration, components+`
-- default.nix --
with import ./cuda.nix; drv "a" {
  outputs_ = [ cudnn cudnn.lib ];
  X = "${cudnn}/include/cudnn.h ${cudnn}/lib/libcudnn.so ${cudnn.lib}/lib/libcudnn.so.8 ${cudnn.lib}/share/doc";
}
`)
	dir := t.TempDir()
	t.Cleanup(func() { p.must(scratch.Remove(dir)) })
	store := nix.Store{Dir: "/nix/store", RealDir: filepath.Join(dir, "nix/store")}
	read, err := drv.Read(store, p.want(Options{Store: dir}, "default.nix identical").Results[0].DrvAfter)
	p.must(err)
	out, lib, _ := strings.Cut(read.Env["outputs_"], " ")
	for _, file := range []string{lib + "/lib/libcudnn.so", out + "/share/doc"} {
		p.must(os.MkdirAll(filepath.Dir(store.Locate(file)), 0o755))
		p.must(os.WriteFile(store.Locate(file), nil, 0o644))
	}
	p.must(os.Symlink(lib+"/lib", store.Locate(out+"/lib")))
	wantDeadPaths(t, p.want(Options{Store: dir}, "default.nix identical").Results[0], `
left a.X cuda12.9-cudnn-9.1/include/cudnn.h -> cudnn.include/include/cudnn.h
left a.X cuda12.9-cudnn-9.1-lib/lib/libcudnn.so.8
left a.X cuda12.9-cudnn-9.1-lib/share/doc -> cudnn.out/share/doc`)
}
