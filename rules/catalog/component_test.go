package catalog

import (
	"slices"
	"testing"
)

func component(t *testing.T, name string) *Component {
	t.Helper()
	c, ok := ComponentNamed(name)
	if !ok {
		t.Fatalf("%s is no component", name)
	}
	return c
}

func TestOutputHolding(t *testing.T) {
	releases := [...]Release{2305, 2405, 2411, 2605}
	for _, c := range []struct {
		component, file string
		outputs         [len(releases)]string
		path            string
	}{
		{"cudnn", "lib", [...]string{"out", "lib", "lib", "lib"}, "lib"},
		{"cudnn", "/lib64/libcudnn.so.8", [...]string{"out", "lib", "lib", "lib"}, "lib/libcudnn.so.8"},
		{"cudnn", "include/", [...]string{"out", "dev", "dev", "include"}, "include/"},
		{"cudnn", "lib/pkgconfig", [...]string{"out", "dev", "dev", "dev"}, "lib/pkgconfig"},
		{"nccl", "lib", [...]string{"out", "out", "out", "out"}, "lib"},
		{"nccl", "include/nccl.h", [...]string{"dev", "dev", "dev", "dev"}, "include/nccl.h"},
		{"nccl", "lib/libnccl_static.a", [...]string{"dev", "dev", "dev", "static"}, "lib/libnccl_static.a"},
		{"cuda_cudart", "lib/libcudart_static.a", [...]string{"out", "static", "static", "out"}, "lib/libcudart_static.a"},
		{"cuda_cudart", "lib/stubs/libcuda.so", [...]string{"out", "stubs", "stubs", "out"}, "lib/stubs/libcuda.so"},
		{"cuda_cudart", "lib/pkgconfig", [...]string{"out", "dev", "dev", "out"}, "share/pkgconfig"},
		{"cuda_nvcc", "bin/ptxas", [...]string{"out", "bin", "out", "out"}, "bin/ptxas"},
		{"cuda_nvcc", "nvvm/libdevice", [...]string{"out", "bin", "out", "out"}, "nvvm/libdevice"},
		{"cuda_nvml_dev", "lib/stubs", [...]string{"out", "lib", "lib", "stubs"}, "lib/stubs"},
		{"cccl", "lib/cmake", [...]string{"out", "dev", "dev", "out"}, "lib/cmake"},
		{"cuda_cupti", "extras/CUPTI/lib64", [...]string{"out", "lib", "lib", "lib"}, "lib"},
		{"tensorrt", "bin/trtexec", [...]string{"out", "bin", "bin", "bin"}, "bin/trtexec"},
		// Not known.
		{component: "cudnn", file: ""},
		{component: "cudnn", file: "share/doc"},
		{component: "cudnn", file: "bin"},
		{component: "cudnn", file: "libexec"},
		{component: "cuda_cudart", file: "extras/CUPTI/include"},
	} {
		for i, release := range releases {
			want := Location{c.outputs[i], c.path}
			if got, ok := component(t, c.component).OutputHolding(c.file, release); got != want || ok != (c.path != "") {
				t.Errorf("%s has %s on %v at %v, %v, want %v", c.component, c.file, release, got, ok, want)
			}
		}
	}
}

func TestWhatAGetterReaches(t *testing.T) {
	for _, c := range []struct {
		component, getter, file string
		release                 Release
		want                    bool
	}{
		{"cudnn", "", "lib", 2405, true},
		{"cudnn", "", "lib", 2411, false},
		{"cudnn", "getLib", "include", 2405, true}, // the getter returns the fat output
		{"cudnn", "getLib", "include", 2411, false},
		{"cudnn", "getDev", "include", 2505, true},
		{"cudnn", "getDev", "include", 2511, false},
		{"cudnn", "getInclude", "include", 2511, true},
		{"nccl", "", "include", 2405, false},
		{"nccl", "getInclude", "include", 2611, true},
		{"cuda_cudart", "getLib", "lib/stubs", 2411, true},
		{"libcublas", "getLib", "lib/stubs", 2511, false},
		{"cuda_cudart", "getStatic", "lib/libcudart_static.a", 2611, true},
	} {
		subject := component(t, c.component)
		output := subject.Pick(c.release, GetterOutputs(c.getter)...)
		if got := subject.Holds(output, c.file, c.release); got != c.want {
			t.Errorf("%s %s on %v is %s, which holds %s: %v", c.getter, c.component, c.release, output, c.file, got)
		}
	}
}

func TestNameOn(t *testing.T) {
	cccl, cutensor := component(t, "cccl"), component(t, "cutensor")
	got := []string{cccl.NameOn(2605), cccl.NameOn(2611), cutensor.NameOn(2505), cutensor.NameOn(2511)}
	if want := []string{"cuda_cccl", "cccl", "cutensor", "libcutensor"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOwnerOf(t *testing.T) {
	for _, c := range []struct {
		file string
		cuda Version
		want string
	}{
		{file: "bin/nvcc", want: "cuda_nvcc"},
		{file: "/nvvm/libdevice/libdevice.10.bc", want: "cuda_nvcc"},
		{file: "include/cuda.h", want: "cuda_cudart"},
		{file: "include/cuda/std/atomic", want: "cuda_cccl"},
		{file: "lib64/stubs/libcuda.so", want: "cuda_cudart"},
		{file: "targets/x86_64-linux/lib/libcublasLt.so.11", want: "libcublas"},
		{file: "extras/CUPTI/lib64", want: "cuda_cupti"},
		{file: "include/crt/host_config.h", want: "cuda_nvcc"},
		{"include/crt/host_config.h", v(13, 0), "cuda_crt"},
		{"include/cuda_profiler_api.h", v(11, 7), "cuda_nvprof"},
		{"include/cuda_profiler_api.h", v(11, 8), "cuda_profiler_api"},
		{file: ""}, {file: "include"}, {file: "lib64"}, {file: "lib/stubs"}, {file: "bin/nvcc2"}, {file: "lib/libcuda.so"},
	} {
		got := ""
		if owner, ok := OwnerOf(c.file, c.cuda); ok {
			got = owner.Component.Name
		}
		if got != c.want {
			t.Errorf("%s on CUDA %q is in %q, want %q", c.file, c.cuda, got, c.want)
		}
	}
}

func TestMovedPath(t *testing.T) {
	for file, want := range map[string][2]string{
		"lib64":                        {"lib64", "lib"},
		"/lib64/stubs":                 {"lib64", "lib/stubs"},
		"targets":                      {"targets", ""},
		"targets/":                     {"targets/", ""},
		"targets/x86_64-linux":         {"targets/x86_64-linux", ""},
		"targets/x86_64-linux/include": {"targets/x86_64-linux", "include"},
		"extras/CUPTI/lib64/libcupti":  {"extras/CUPTI", "lib/libcupti"},
		"lib":                          {},
		"lib64x":                       {},
		"extras/Debugger":              {},
	} {
		if got, ok := MovedPath(file); [2]string{got.Folder, got.Path} != want || ok != (want[0] != "") {
			t.Errorf("MovedPath(%s) = %q, %q, %v, want %q", file, got.Folder, got.Path, ok, want)
		}
	}
}

func TestListsHoldCRTOnlyWithCUDA13(t *testing.T) {
	crt := component(t, "cuda_crt")
	for _, c := range []struct {
		members []Member
		length  int
		hasCRT  bool
	}{
		{ToolkitComponents(2411), 20, false}, {ToolkitComponents(2511), 21, true},
		{TensorFlowComponents(2411), 13, false}, {TensorFlowComponents(2611), 14, true},
	} {
		hasCRT := slices.ContainsFunc(c.members, func(m Member) bool { return m.Component == crt })
		if len(c.members) != c.length || hasCRT != c.hasCRT {
			t.Errorf("%d members, cuda_crt %v; want %d, %v", len(c.members), hasCRT, c.length, c.hasCRT)
		}
	}
}
