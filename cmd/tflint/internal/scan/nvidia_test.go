package scan

import (
	"debug/elf"
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"tflint/rules/catalog"
)

var nvidia = flag.String("nvidia", "", "a conda environment with NVIDIA's packages for CUDA 12.9")

const condaTarget = "targets/x86_64-linux/"

// The component of each conda package, by how its name begins. This shares nothing with the catalog's rows.
var condaPackages = map[string]string{
	"cuda-nvcc": "cuda_nvcc", "cuda-nvvm": "cuda_nvcc", "cuda-crt": "cuda_nvcc", "libnvptxcompiler": "cuda_nvcc",
	"cuda-cudart": "cuda_cudart", "cuda-driver": "cuda_cudart", "cuda-cccl": "cccl", "cuda-cupti": "cuda_cupti",
	"cuda-nvml": "cuda_nvml_dev", "cuda-nvrtc": "cuda_nvrtc", "cuda-nvtx": "cuda_nvtx", "cuda-profiler": "cuda_profiler_api",
	"libcublas": "libcublas", "libcufft": "libcufft", "libcurand": "libcurand", "libcusolver": "libcusolver",
	"libcusparse": "libcusparse", "libnpp": "libnpp", "libnvjitlink": "libnvjitlink", "libcudnn": "cudnn", "nccl": "nccl",
}

// nvidiaFiles returns the component of each file in the environment.
func nvidiaFiles(t *testing.T) map[string]string {
	t.Helper()
	if *nvidia == "" {
		t.Skip("pass -nvidia DIR; docs/figures.md says what it holds")
	}
	records, err := filepath.Glob(filepath.Join(*nvidia, "conda-meta", "*.json"))
	must(t, err)
	owners := map[string]string{}
	for _, path := range records {
		var record struct {
			Name  string
			Files []string
		}
		text, err := os.ReadFile(path)
		must(t, err)
		must(t, json.Unmarshal(text, &record))
		for start, component := range condaPackages {
			for _, file := range record.Files {
				if strings.HasPrefix(record.Name, start) {
					owners[file] = component
				}
			}
		}
	}
	if lacking := without(slices.Collect(maps.Values(condaPackages)), slices.Compact(slices.Sorted(maps.Values(owners)))); len(lacking) > 0 {
		t.Fatalf("%s lacks %v", *nvidia, lacking)
	}
	return owners
}

// rootOf makes a toolkit of some components alone.
func rootOf(t *testing.T, owners map[string]string, components []string) string {
	t.Helper()
	root := t.TempDir()
	for file, component := range owners {
		if !slices.Contains(components, component) {
			continue
		}
		from, to := filepath.Join(*nvidia, file), filepath.Join(root, file)
		must(t, os.MkdirAll(filepath.Dir(to), 0o755))
		if target, err := os.Readlink(from); err == nil {
			must(t, os.Symlink(target, to))
		} else if filepath.Base(file) == "nvcc" { // it looks for the rest beside its real self
			program, err := os.ReadFile(from)
			must(t, err)
			must(t, os.WriteFile(to, program, 0o755))
		} else {
			must(t, os.Symlink(from, to))
		}
	}
	return root
}

func TestNVIDIAFilesBuildWithTheListAndNoLess(t *testing.T) {
	owners := nvidiaFiles(t)
	archive, err := txtar.ParseFile("testdata/programs.txtar")
	must(t, err)
	dir := unpacked(t, archive)
	makefiles, err := filepath.Glob(filepath.Join(dir, "*", "Makefile"))
	must(t, err)
	for _, makefile := range makefiles {
		program := filepath.Dir(makefile)
		t.Run(filepath.Base(program), func(t *testing.T) {
			build := func(components []string) ([]byte, error) {
				root := rootOf(t, owners, components)
				return exec.CommandContext(t.Context(), "make", "-C", program, "-f", "../common.mk", "-f", "Makefile", "ROOT="+root).CombinedOutput()
			}
			list := componentsOf(scanOf(t, program), cuda12)
			t.Log(list)
			if output, err := build(list); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			for _, component := range list {
				if _, err := build(without(list, []string{component})); err == nil {
					t.Errorf("it builds without %s", component)
				}
			}
		})
	}
}

func TestNVIDIAHeadersNeedNoMoreThanTheRowsSay(t *testing.T) {
	owners := nvidiaFiles(t)
	checked := 0
	for file := range owners {
		header, isHeader := strings.CutPrefix(strings.TrimPrefix(file, condaTarget), "include/")
		if !isHeader || strings.Contains(header, "/") || filepath.Ext(header) != ".h" {
			continue
		}
		checked++
		// -MG lets it go on past the headers of OpenGL and the like.
		rule, _ := exec.CommandContext(t.Context(), "g++", "-xc++", "-M", "-MG", "-w", "-I"+filepath.Join(*nvidia, condaTarget, "include"),
			"-I"+filepath.Join(*nvidia, "include"), filepath.Join(*nvidia, file)).Output() // a header's #error leaves the list whole
		var want []string
		for included := range strings.FieldsSeq(string(rule)) {
			if relative, err := filepath.Rel(*nvidia, included); err == nil && owners[relative] != "" {
				want = append(want, owners[relative])
			}
		}
		got := componentsOf(&catalog.Scan{Evidence: []catalog.Evidence{{Kind: catalog.ByInclude, Name: header}}}, cuda12)
		if missed := without(want, got); len(missed) > 0 || len(want) == 0 {
			t.Errorf("%s gives %v, and the preprocessor also reads %v", header, got, slices.Compact(missed))
		}
		if extra := without(got, want, basics); len(extra) > 0 {
			t.Errorf("%s gives %v, of which the preprocessor reads nothing", header, extra)
		}
	}
	if t.Logf("%d headers", checked); checked == 0 {
		t.Error("no header was found")
	}
}

func TestNVIDIALibrariesNeedWhatTheStandardLibraryReads(t *testing.T) {
	owners := nvidiaFiles(t)
	for _, name := range []string{"libcusolver.so", "libcusolverMg.so", "libcusparse.so", "libcurand.so"} {
		file := condaTarget + "lib/" + name
		library, err := elf.Open(filepath.Join(*nvidia, file))
		must(t, err)
		want, err := library.ImportedLibraries()
		must(t, err)
		must(t, library.Close())
		want = slices.DeleteFunc(want, func(soname string) bool { return owners[condaTarget+"lib/"+soname] == "" })
		var got []string
		for _, e := range scanOf(t, filepath.Join(*nvidia, file)).Evidence {
			if e.Kind == catalog.ByNeeded {
				got = append(got, e.Name)
			}
		}
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%s needs %v, want %v", name, got, want)
		}
	}
}
