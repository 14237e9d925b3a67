package catalog

import (
	"slices"
	"strings"
	"testing"
)

func TestNeeds(t *testing.T) {
	for _, c := range []struct {
		release Release
		cuda    Version
		kind    EvidenceKind
		name    string
		want    string
	}{
		{2605, Version{}, ByCUDASource, "a.cu", "native:cuda_nvcc cuda_cudart"},
		{2611, v(13, 0), ByCUDASource, "a.cu", "native:cuda_nvcc cuda_crt cuda_cudart"},
		{2611, v(12, 9), ByInclude, "cuda.h", "cuda_cudart"},
		{2611, v(12, 9), ByInclude, "cusolverDn.h", "both:cuda_nvcc cccl cuda_cudart libcublas libcusolver"},
		{2505, v(12, 8), ByInclude, "thrust/sort.h", "both:cuda_nvcc cuda_cccl cuda_cudart"},
		{2611, v(13, 0), ByInclude, "ATen/cuda/CUDAContext.h", "cccl cuda_crt cuda_cudart libcublas libcusolver libcusparse"},
		{2611, v(13, 0), ByInclude, "c10/cuda/CUDAGuard.h", "cuda_crt cuda_cudart"},
		{2311, v(11, 7), ByInclude, "cuda_profiler_api.h", "both:cuda_nvcc cuda_cudart cuda_nvprof"},
		{2311, v(11, 8), ByLinkFlag, "-lnvJitLink", ""},
		{2611, v(12, 9), ByLinkFlag, "-lcusolver", "libcusolver"},
		{2611, v(13, 0), ByLinkFlag, "-lcublas_static", "cuda_culibos libcublas+libcublas_static.a"},
		{2505, v(12, 8), ByLinkFlag, "-lcublas_static", "cuda_cudart libcublas"},
		{2611, v(12, 9), ByLinkFlag, "-lOpenCL", ""},
		{2611, v(12, 9), ByBuildName, "CUDA::OpenCL", ""},
		{2611, v(12, 9), ByBuildName, "CUDA_CUBLAS_LIBRARY_DIR", ""},
		{2611, v(12, 9), ByNeeded, "libcuda.so.1", ""},
		{2611, v(12, 9), ByRequirement, "nvidia-cusparselt-cu12", "libcusparse_lt"},
		{2411, v(12, 4), ByRequirement, "nvidia-cusparselt-cu12", ""},
		{2611, v(12, 9), ByPath, "bin/cuobjdump", "native:cuda_cuobjdump"},
	} {
		var got []string
		for _, need := range BuiltIn(c.release).Needs([]Evidence{{Kind: c.kind, Name: c.name}}, c.cuda) {
			place := map[[2]bool]string{{true, false}: "native:", {true, true}: "both:"}[[2]bool{need.Native, need.Host}]
			got = append(got, strings.TrimSuffix(place+need.Name+"+"+need.Archive, "+"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s on %v with CUDA %v needs %v, want %s", c.name, c.release, c.cuda, got, c.want)
		}
	}
}

func TestANeedShowsItsBestEvidenceFirst(t *testing.T) {
	inTest := Evidence{Kind: ByInclude, Name: "cublas_v2.h", File: "a.c", Mark: InTest}
	linked := Evidence{Kind: ByLinkFlag, Name: "-lcublas", File: "Makefile"}
	needs := BuiltIn(Newest).Needs([]Evidence{inTest, linked}, v(13, 0))
	if blas := needs[len(needs)-1]; !slices.Equal(blas.Evidence, []Evidence{linked, inTest}) || blas.Mark != "" || blas.Reason != "libcublas.so" {
		t.Errorf("got %+v", blas)
	}
	if cccl := needs[0]; cccl.Mark != InTest || cccl.Evidence[0].Through != "nv/target" || !cccl.Verified {
		t.Errorf("got %+v", cccl)
	}
}

func TestAnOptionToLinkStaticallyCallsForTheLibraryAlone(t *testing.T) {
	needs := BuiltIn(Newest).Needs([]Evidence{{Kind: ByBuildName, Name: "CUDA::cublas_static", Mark: InOption}}, v(13, 0))
	if len(needs) != 1 || needs[0].Name != "libcublas" || needs[0].Archive != "" {
		t.Errorf("got %+v", needs)
	}
}

func TestARecalledRowLeavesANeedUnverified(t *testing.T) {
	if needs := BuiltIn(Newest).Needs([]Evidence{{Kind: ByCrate, Name: "rcudnn"}}, Version{}); len(needs) != 1 || needs[0].Verified {
		t.Errorf("got %+v", needs)
	}
}

func TestEveryLeadEndsInAComponent(t *testing.T) {
	for _, row := range leadRows() {
		for file := range strings.FieldsSeq(row.files) {
			if _, ok := OwnerOf(file, Version{}); !ok {
				t.Errorf("%s has no owner", file)
			}
		}
		for name := range strings.FieldsSeq(row.names) {
			if name = strings.Replace(name, "*", "x", 1); !IsEvidence(row.kind, name) {
				t.Errorf("the %s %s leads nowhere", row.kind, name)
			}
		}
	}
}
