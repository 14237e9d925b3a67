package corpus_test

import (
	"strings"
	"testing"
)

// The model judges the product, so it is itself held to the facts that the verdicts rest on.

func TestModelLayouts(t *testing.T) {
	t.Parallel()
	for _, row := range []struct{ release, expr, has, lacks string }{
		{"legacy", "cudnn", "include/cudnn.h lib/libcudnn.so", ""},
		{"24.11", "cudnn", "LICENSE", "include lib"},
		{"24.11", "lib.getDev cudnn", "include/cudnn.h", "lib"},
		{"24.11", "lib.getLib cudnn", "lib/libcudnn.so", "lib/libcudnn_static.a"},
		{"24.11", "lib.getLib cudnn.out", "", "lib"},
		{"24.11", `lib.getOutput "include" cudnn`, "", "include"},
		{"24.11", "lib.getLib cuda_cudart", "lib/stubs/libcuda.so", "lib/libcuda.so"},
		{"24.11", "cuda_cudart.stubs", "lib/libcuda.so lib/stubs/libcuda.so", ""},
		{"24.11", "nccl", "lib/libnccl.so", "include"},
		{"24.11", "nccl.dev", "include/nccl.h lib/libnccl_static.a lib/pkgconfig/nccl.pc", ""},
		{"24.11", "cudatoolkit", "bin/nvcc include/cublas_api.h", "lib/libcudart_static.a lib64 include/cudnn.h"},
		{"26.11", "lib.getDev cudnn", "", "include"},
		{"26.11", "lib.getInclude cudnn", "include/cudnn.h", ""},
		{"26.11", "lib.getInclude nccl", "include/nccl.h", ""},
		{"26.11", "cuda_cudart", "include/cuda.h lib/libcudart_static.a lib/stubs/libcuda.so", "lib/libcuda.so"},
		{"26.11", "pkgs.cudaPackages_12.cuda_nvcc", "bin/nvcc include/crt/host_config.h", ""},
		{"26.11", "cuda_nvcc", "bin/nvcc", "include/crt"},
	} {
		w, dir, expr := world{release: row.release}, t.TempDir(), "with pkgs.cudaPackages; "+row.expr
		for want, files := range map[bool]string{true: row.has, false: row.lacks} {
			for file := range strings.FieldsSeq(files) {
				if w.reaches(t, dir, expr, file) != want {
					t.Errorf("on %s, %s has %s: want %t", row.release, row.expr, file, want)
				}
			}
		}
	}
}

func TestModelRefuses(t *testing.T) {
	t.Parallel()
	for _, row := range []struct{ lastGood, release, expr, cause string }{
		{"legacy", "24.11", "stdenv.lib.id 1", "missing"},
		{"legacy", "24.11", "callPackage ({ cudnn }: cudnn) { }", "without required argument"},
		{"legacy", "24.11", "cudatoolkit.cc", "evaluation warning"},
		{"24.11", "25.05", "cudaPackages.cudaVersion", "evaluation warning"},
		{"24.11", "25.11", "cudaPackages.cudaVersion", "missing"},
		{"24.11", "25.05", "addOpenGLRunpath", "removed"},
		{"24.11", "25.11", "cudaPackages_11_8.cudnn", "removed"},
		{"25.05", "25.11", `python3Packages.buildPythonPackage { name = "x"; }`, "format"},
		{"26.05", "26.11", "cudaPackages.cuda_cccl", "evaluation warning"},
		{"26.11", "26.05", "cudaPackages.cccl", "missing"},
		{"legacy", "24.11", `buildBazelPackage { name = "x"; fetchAttrs = { }; buildAttrs = { }; }`, "needs bazel"},
		{"26.11", "26.05", "cudaPackages.cuda_crt", "not available"},
		{"", "24.11", "cudaPackages.cudnn_8_6", "missing"},
	} {
		dir, expr := t.TempDir(), "with pkgs; "+row.expr
		if row.lastGood != "" {
			world{release: row.lastGood, fatalWarnings: true}.value(t, dir, expr)
		}
		_, err := world{release: row.release, fatalWarnings: true}.eval(t, dir, expr)
		if err == nil || !strings.Contains(err.Error(), row.cause) {
			t.Errorf("on %s, %s: got %v, want an error with %q", row.release, row.expr, err, row.cause)
		}
	}
}

func TestModelPoison(t *testing.T) {
	t.Parallel()
	w := world{release: "legacy", poisonCuda: true}
	for _, name := range []string{"cudatoolkit", "cudnn", "nvidia_x11", "cudaPackages_12_6.cuda_nvcc"} {
		if _, err := w.eval(t, t.TempDir(), "pkgs."+name+" != null"); err == nil || !strings.Contains(err.Error(), "was forced") {
			t.Errorf("forcing %s: got %v", name, err)
		}
	}
}
