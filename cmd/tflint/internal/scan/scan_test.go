package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"tflint/rules/catalog"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func unpacked(t *testing.T, archive *txtar.Archive) string {
	t.Helper()
	files, err := txtar.FS(archive)
	must(t, err)
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files))
	return dir
}

func saved(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, data, 0o644))
	return path
}

func scanOf(t *testing.T, path string) *catalog.Scan {
	t.Helper()
	scan, err := Path(t.Context(), path, Options{})
	must(t, err)
	return scan
}

// wantScan compares a scan with lines as the files of testdata have them.
func wantScan(t *testing.T, scan *catalog.Scan, want string) {
	t.Helper()
	var got strings.Builder
	for _, e := range scan.Evidence {
		fmt.Fprintln(&got, strings.TrimSpace(fmt.Sprintf("%s:%d %s %s", e.File, e.Line, e.Name, e.Mark)))
	}
	for _, u := range scan.Unseen {
		fmt.Fprintf(&got, "unseen %s:%d %s\n", u.File, u.Line, u.Why)
	}
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}

func wantRefusal(t *testing.T, path, cause string) {
	t.Helper()
	if _, err := Path(t.Context(), path, Options{}); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want one with the path and %q", err, cause)
	}
}

// Each of these files lists what a scan must find, and then holds the sources.
var samples = []string{"c", "cmake", "flags", "rust", "wheel", "places", "other", "mentions"}

func sample(t *testing.T, name string) *txtar.Archive {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	must(t, err)
	return archive
}

func TestEvidence(t *testing.T) {
	for _, name := range samples {
		t.Run(name, func(t *testing.T) {
			archive := sample(t, name)
			want := string(archive.Comment)
			wantScan(t, scanOf(t, unpacked(t, archive)), want)
			wantScan(t, scanOf(t, saved(t, "a.tar", tarOf(t, archive.Files))), want)
			wantScan(t, scanOf(t, saved(t, "a.whl", zipOf(t, archive.Files))), want)

			for i, file := range archive.Files {
				archive.Files[i].Data = slices.Concat([]byte("\ufeff"), bytes.ReplaceAll(bytes.TrimSuffix(file.Data, []byte("\n")), []byte("\n"), []byte("\r\n")))
			}
			wantScan(t, scanOf(t, saved(t, "windows.tar", tarOf(t, archive.Files))), want)
		})
	}
}

func TestMangledSourcesAreRead(t *testing.T) {
	var files []txtar.File
	for _, name := range samples {
		files = append(files, sample(t, name).Files...)
	}
	files = append(files, txtar.File{Name: "a.so", Data: binaryWith(true, "libown.so", []string{"libcublas.so.12"}, "cudnnCreate")})
	random := rand.New(rand.NewPCG(1, 2))
	junks := []string{"", `"`, `\`, "(", "[", "#[", "/*", "\xff", "\n", `"""`}
	r := newReader(newTree())
	for range 40 {
		for _, file := range files {
			end := random.IntN(len(file.Data) + 1)
			start, junk := random.IntN(end+1), []byte(junks[random.IntN(len(junks))])
			must(t, r.read(file.Name, bytes.NewReader(slices.Concat(file.Data[:end], junk))))
			must(t, r.read(file.Name, bytes.NewReader(slices.Concat(file.Data[:start], junk, file.Data[end:]))))
		}
	}
}

func TestLinksAndFilters(t *testing.T) {
	dir := unpacked(t, txtar.Parse([]byte("-- in/a.c --\n#include <nvml.h>\n-- in/old/b.cu --\n-- in/c.cu --\n-- out/d.c --\n#include <nvrtc.h>\n")))
	for link, target := range map[string]string{"d.c": "../out/d.c", "far": "../out", "result": "../out", "loop": ".", "gone.h": "nothing"} {
		must(t, os.Symlink(target, filepath.Join(dir, "in", link)))
	}
	must(t, os.Symlink("in", filepath.Join(dir, "link")))
	scan, err := Path(t.Context(), filepath.Join(dir, "link"), Options{Keep: func(file string, _ bool) bool { return file != "old" && file != "c.cu" }})
	must(t, err)
	wantScan(t, scan, "a.c:1 nvml.h\nd.c:1 nvrtc.h\nunseen far:0 the link far leads to a folder outside\nunseen gone.h:0 the link gone.h leads nowhere\n")
}

func TestOneFile(t *testing.T) {
	wantScan(t, scanOf(t, saved(t, "a.cu", []byte("#include <nvml.h>"))), "a.cu:0 a.cu\na.cu:1 nvml.h\n")
	wantRefusal(t, saved(t, "notes.pdf", []byte("%PDF")), "no tar or zip archive")
	wantRefusal(t, filepath.Join(t.TempDir(), "absent"), "no such file")
	wantRefusal(t, os.DevNull, "neither a file nor a folder")
}

func TestNothingReadIsNotComplete(t *testing.T) {
	wantScan(t, scanOf(t, filepath.Dir(saved(t, "main.jl", nil))), "unseen .:0 there is no source file or binary of a kind that is read\n")
}

func TestLimitsOfAText(t *testing.T) {
	long := append([]byte("#include <nvml.h>\n"), make([]byte, maxText)...)
	wantScan(t, scanOf(t, saved(t, "a.c", long)), "a.c:1 nvml.h\nunseen a.c:0 only the first 16 MiB of this file are read\n")
	wantRefusal(t, saved(t, "Makefile", bytes.Repeat([]byte("-lcublas "), maxEvidence+1)), "over 100000 places")
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	archive := sample(t, "c")
	for _, path := range []string{unpacked(t, archive), saved(t, "a.tar", tarOf(t, archive.Files)), saved(t, "a.zip", zipOf(t, archive.Files))} {
		if _, err := Path(ctx, path, Options{}); !errors.Is(err, context.Canceled) || strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: got the error %v", path, err)
		}
	}
}
