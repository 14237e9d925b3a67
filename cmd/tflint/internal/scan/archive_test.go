package scan

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/tools/txtar"
)

func tarOf(t *testing.T, files []txtar.File) []byte {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, file := range files {
		must(t, w.WriteHeader(&tar.Header{Name: "./" + file.Name, Size: int64(len(file.Data))}))
		_, err := w.Write(file.Data)
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

func zipOf(t *testing.T, files []txtar.File) []byte {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, file := range files {
		member, err := w.Create(file.Name)
		must(t, err)
		_, err = member.Write(file.Data)
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

var oneKernel = []txtar.File{{Name: "a.cu"}}

func decoded(t *testing.T, text string) []byte {
	t.Helper()
	data, err := base64.StdEncoding.DecodeString(text)
	must(t, err)
	return data
}

// compressions returns a tar of oneKernel in each of them.
func compressions(t *testing.T) map[string][]byte {
	t.Helper()
	// We have no writer for these two.
	packed := map[string][]byte{
		"bzip2": decoded(t, "QlpoOTFBWSZTWVELQykAACXbgMiAQAFFAAAEaAAeAABIIABUUaMmEaPQSUnk1NNNPRqbighxLBB2Q6VgvLfM6S06OsLQzWKqfJAC3tQu5IpwoSCiFoZS"),
		"xz":    decoded(t, "/Td6WFoAAATm1rRGAgAhAQwAAACPmEGc4AX/AD9dADCLiGeQM1oYY823jRluAVgOgXraS988fceZ2vfpdFh3isyfuh08SDHAYnEDPk1hg9rCOF1z8mxST6CB18UXgAAAyjGYRgzzmjYAAVuADAAAAMMjLF6xxGf7AgAAAAAEWVo="),
	}
	for name, open := range map[string]func(io.Writer) (io.WriteCloser, error){
		"gzip": func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriterLevel(w, gzip.BestSpeed) },
		"zstd": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	} {
		var out bytes.Buffer
		w, err := open(&out)
		must(t, err)
		_, err = w.Write(tarOf(t, oneKernel))
		must(t, errors.Join(err, w.Close()))
		packed[name] = out.Bytes()
	}
	return packed
}

func TestCompressionsAreKnownByContent(t *testing.T) {
	for name, data := range compressions(t) {
		t.Run(name, func(t *testing.T) {
			wantScan(t, scanOf(t, saved(t, "source", data)), "a.cu:0 a.cu\n")
			wantRefusal(t, saved(t, "source", data[:len(data)/2]), "damaged")
			wantRefusal(t, saved(t, "source", data[:len(data)-2]), "damaged")
			data[len(data)-3] ^= 0xff
			wantRefusal(t, saved(t, "source", data), "damaged")
		})
	}
}

func TestDamagedArchives(t *testing.T) {
	files := []txtar.File{{Name: "a.c", Data: bytes.Repeat([]byte("int a;\n"), 100)}, {Name: "b.cu"}}
	whole := tarOf(t, files)
	for _, length := range []int{600, 3 * 512, 3*512 + 100} { // in a file, between two, in a header
		wantRefusal(t, saved(t, "a.tar", whole[:length]), "damaged")
	}
	wantRefusal(t, saved(t, "a.tar.gz", []byte("<html>Not found</html>")), "damaged")
	wantRefusal(t, saved(t, "a.tar.gz", nil), "damaged")
	wantRefusal(t, saved(t, "a.tar", make([]byte, 2*maxText)), "past its end")
	whole = zipOf(t, files)
	wantRefusal(t, saved(t, "a.zip", whole[:len(whole)-30]), "damaged")
	whole[40] ^= 0xff
	wantRefusal(t, saved(t, "a.zip", whole), "damaged: a.c")
}

func TestAnArchivesOnlyFolderGivesNoMark(t *testing.T) {
	files := []txtar.File{{Name: "gpu-tests/a.cu"}, {Name: "gpu-tests/examples/b.cu"}}
	wantScan(t, scanOf(t, saved(t, "a.tar", tarOf(t, files))), "gpu-tests/a.cu:0 a.cu\ngpu-tests/examples/b.cu:0 b.cu example\n")
}

func TestLimitsOfAnArchive(t *testing.T) {
	var out bytes.Buffer
	must(t, tar.NewWriter(&out).WriteHeader(&tar.Header{Name: "huge", Size: maxUnpacked + 1}))
	wantRefusal(t, saved(t, "a.tar", out.Bytes()), "over 8 GiB")

	out.Reset()
	w := zip.NewWriter(&out)
	for range 3 {
		_, err := w.CreateRaw(&zip.FileHeader{Name: "large", UncompressedSize64: maxUnpacked / 2})
		must(t, err)
	}
	must(t, w.Close())
	wantRefusal(t, saved(t, "a.zip", out.Bytes()), "over 8 GiB")

	// The list of entries is read for as long as it goes on, whatever its end says.
	one := zipOf(t, oneKernel)
	list, end := bytes.Index(one, []byte("PK\x01\x02")), bytes.Index(one, []byte("PK\x05\x06"))
	many := slices.Concat(one[:list], bytes.Repeat(one[list:end], 2*maxEntries), one[end:])
	wantRefusal(t, saved(t, "a.zip", many), "over 250000 entries")

	// The first is oneKernel with a dictionary of 192 MiB, and the second the start of a frame with a window of 256 MiB.
	wantRefusal(t, saved(t, "a.tar.xz", decoded(t, "/Td6WFoAAATm1rRGAgAhAR8AAAD+YO3e4AX/AD1dADCLiGeQM1oYY823j6/d2G6NNMfwNyvY8iEGYtXX4cim31ld0jFOeyfECWYAd8wAV81G7RJuo7udGsj06GYAAAAAyjGYRgzzmjYAAVmADAAAAMiC5BOxxGf7AgAAAAAEWVo=")), "over 128 MiB of memory")
	wantRefusal(t, saved(t, "a.tar.zst", []byte("\x28\xb5\x2f\xfd\x00\x90\x01\x00\x00")), "over 128 MiB of memory")

	full := tally{entries: maxEntries - 1}
	if last, next := full.add(0), full.add(0); last != nil || !errors.Is(next, errTooManyEntries) {
		t.Errorf("the last entry within the limit gives %v, and the next %v", last, next)
	}
}
