package catalog

import "testing"

func TestParseVersioned(t *testing.T) {
	for name, want := range map[string]Versioned{
		"cudaPackages_12":            {Family: "cudaPackages", CUDA: series(12)},
		"cudatoolkit_10_1":           {Family: "cudatoolkit", CUDA: v(10, 1)},
		"cudatoolkit8":               {Family: "cudatoolkit", CUDA: series(8)},
		"cudatoolkit10":              {Family: "cudatoolkit", CUDA: series(10)},
		"cudatoolkit75":              {Family: "cudatoolkit", CUDA: v(7, 5)},
		"cudnn_cudatoolkit_10_1":     {Family: "cudnn", CUDA: v(10, 1)},
		"cudnn6_cudatoolkit_8":       {"cudnn", series(8), series(6)},
		"cudnn51_cudatoolkit80":      {"cudnn", v(8, 0), v(5, 1)},
		"cudnn_7_6_cudatoolkit_10_0": {"cudnn", v(10, 0), v(7, 6)},
		"cudnn_8_6":                  {Family: "cudnn", Own: v(8, 6)},
		"cudnn_8_3_2":                {Family: "cudnn", Own: v(8, 3)},
		"nccl_cudatoolkit_10":        {Family: "nccl", CUDA: series(10)},
		"cutensor_cudatoolkit_11":    {Family: "cutensor", CUDA: series(11)},
		"tensorrt_8_5":               {Family: "tensorrt", Own: v(8, 5)},
	} {
		if got, ok := ParseVersioned(name); got != want || !ok {
			t.Errorf("ParseVersioned(%s) = %v, %v, want %v", name, got, ok, want)
		}
	}
	for _, name := range []string{
		"", "cudnn", "cudatoolkit", "libtorch_cudatoolkit_10_2", "nccl-tests", "nccl2", "cudnn7", "cudatoolkit_joined_2",
		"cudatoolkit_0", "cudatoolkit__1", "cudnn_8_x_1", "cudnn_8_6_0_1", "cudnnFor_cudatoolkit_10", "cudaPackages_12_",
	} {
		if got, ok := ParseVersioned(name); ok {
			t.Errorf("ParseVersioned(%s) = %v", name, got)
		}
	}
}

func TestStatusOf(t *testing.T) {
	for _, c := range []struct {
		scope Scope
		name  string
		want  map[Release]Status
	}{
		{TopLevel, "hello", map[Release]Status{2411: Unknown}},
		{TopLevel, "cudnn", map[Release]Status{2111: Present, 2205: Throws, 2411: Missing}},
		{TopLevel, "addOpenGLRunpath", map[Release]Status{2405: Present, 2411: Aliased, 2505: Throws, 2611: Missing}},
		{TopLevel, "cudaPackages_11_8", map[Release]Status{2009: Missing, 2405: Present, 2411: Warns, 2511: Throws}},
		{TopLevel, "cudaPackages_10", map[Release]Status{2411: Warns, 2505: Throws, 2611: Missing}},
		{TopLevel, "cudaPackages_12", map[Release]Status{2211: Missing, 2411: Present, 2611: Present}},
		{TopLevel, "cudaPackages_12_7", map[Release]Status{2505: Missing, 2611: Missing}},
		{TopLevel, "cudatoolkit_10_1", map[Release]Status{2009: Present, 2205: Throws, 2411: Missing}},
		{TopLevel, "cudatoolkit_11", map[Release]Status{2505: Present, 2511: Missing}},
		{TopLevel, "cudnn_cudatoolkit_10_1", map[Release]Status{2009: Present, 2411: Missing}},
		{TopLevel, "cudnn_8_6", map[Release]Status{2009: Missing, 2411: Missing}},
		{CUDAPackages, "cudatoolkit_10", map[Release]Status{2009: Present, 2205: Missing}},
		{CUDAPackages, "cudnn_8_6", map[Release]Status{2205: Missing, 2411: Present, 2505: Present, 2511: Missing}},
		{CUDAPackages, "cudnn_8_6_0", map[Release]Status{2211: Present, 2411: Missing}},
		{CUDAPackages, "cudnn_8", map[Release]Status{2411: Missing}},
		{CUDAPackages, "tensorrt_10_3", map[Release]Status{2405: Missing, 2411: Present, 2511: Missing}},
		{CUDAPackages, "cudaVersion", map[Release]Status{2411: Present, 2505: Warns, 2605: Missing}},
		{CUDAPackages, "cuda_crt", map[Release]Status{2505: Missing, 2511: Present}},
		{CUDAPackages, "cuda_nvcc", map[Release]Status{2111: Missing, 2205: Present}},
		{CUDAPackages, "cccl", map[Release]Status{2605: Missing, 2611: Present}},
		{Python, "tensorrt_8_5", map[Release]Status{2411: Unknown}},
		{Python, "isPy38", map[Release]Status{2511: Present, 2611: Missing}},
		{Python, "keras-applications", map[Release]Status{2411: Present, 2505: Missing}},
		{Python, "backports_weakref", map[Release]Status{2305: Present, 2311: Throws, 2511: Missing}},
		{Lib, "getInclude", map[Release]Status{2405: Missing, 2411: Present}},
	} {
		for release, want := range c.want {
			if got := StatusOf(c.scope, c.name, release); got != want {
				t.Errorf("%s on %v has status %d, want %d", c.name, release, got, want)
			}
		}
	}
}

func TestReplacement(t *testing.T) {
	for _, c := range []struct {
		scope   Scope
		name    string
		release Release
		want    Replacement
	}{
		{TopLevel, "cutensor", 2411, Replacement{to(CUDAPackages, "cutensor"), 2205, true}},
		{TopLevel, "cutensor", 2511, Replacement{to(CUDAPackages, "libcutensor"), 2511, true}},
		{TopLevel, "cudaPackagesGoogle", 2411, Replacement{to(TopLevel, "cudaPackages"), 2205, false}},
		{Python, "tensorflow-estimator_2", 2211, Replacement{to(Python, "tensorflow-estimator"), 0, true}},
		{Python, "tensorflow-estimator_2", 2411, Replacement{to(Python, "tensorflow-estimator-bin"), 2305, true}},
		{Python, "tensorflow-tensorboard_2", 2611, Replacement{to(Python, "tensorboard"), 2205, true}},
		{Toolkit, "cc", 2405, Replacement{to(CUDAPackages, "backendStdenv.cc"), 2305, true}},
		{Toolkit, "majorVersion", 2411, Replacement{to(CUDAPackages, "cudaMajorMinorVersion"), 2205, true}},
		{CuDNN, "majorVersion", 2411, Replacement{Successor{CuDNN, "version", "versions.major"}, 0, true}},
		{Python, "tensorflow_2", 2009, Replacement{}}, // there, tensorflow was version 1
		{Python, "isPy38", 2611, Replacement{}},
	} {
		row, _ := Lookup(c.scope, c.name)
		if got, _ := row.Replacement(c.release); got != c.want {
			t.Errorf("%s on %v becomes %+v, want %+v", c.name, c.release, got, c.want)
		}
	}
}

func TestOnlyInCUDAScope(t *testing.T) {
	for name, want := range map[string]bool{
		"backendStdenv": true, "buildRedist": true, "cuda_nvcc": true, "cuda_ctadvisor": true, "libcublas": true, "cudaOlder": true,
		"cudnn": false, "tensorrt": false, "cudatoolkit": false, "autoAddDriverRunpath": false, "flags": false, "cudaSupport": false,
	} {
		if got := OnlyInCUDAScope(name); got != want {
			t.Errorf("OnlyInCUDAScope(%s) = %v", name, got)
		}
	}
}

var strangers = [...]string{"stdenv", "fetchFromGitHub", "sha256", "cudnnSupport", "cudatoolkit_joined2", "libtorch_cudatoolkit_10_2"}

func knowsAStranger() bool {
	for _, name := range strangers {
		if StatusOf(CUDAPackages, name, Newest) != Unknown || OnlyInCUDAScope(name) {
			return true
		}
	}
	return false
}

func TestAMissAllocatesNothing(t *testing.T) {
	var known bool
	if allocations := testing.AllocsPerRun(10, func() { known = knowsAStranger() }); allocations != 0 || known {
		t.Errorf("%v allocations; a name was known: %v", allocations, known)
	}
}

func BenchmarkMiss(b *testing.B) {
	for i := 0; b.Loop(); i++ {
		StatusOf(CUDAPackages, strangers[i%len(strangers)], Newest)
	}
}
