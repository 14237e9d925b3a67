package scan

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"tflint/rules/catalog"
)

// binaryWith makes a library with some data before its string table: 64-bit and little-endian, or neither.
func binaryWith(is64 bool, soname string, needed []string, data string) []byte {
	const address, dataAt = 0x400000, 256
	body := "\x00" + data + "\x00"
	dynamic := []uint64{uint64(elf.DT_STRTAB), address + dataAt}
	for i, name := range append([]string{soname}, needed...) {
		tag := elf.DT_NEEDED
		if i == 0 {
			tag = elf.DT_SONAME
		}
		dynamic, body = append(dynamic, uint64(tag), uint64(len(body))), body+name+"\x00"
	}
	dynamic = append(dynamic, 0, 0)
	dynamicAt := uint64(dataAt + len(body))

	file := slices.Concat(make([]byte, dataAt), []byte(body))
	if is64 {
		header, _ := binary.Encode(file, binary.LittleEndian, elf.Header64{Phoff: 64, Phentsize: 56, Phnum: 2})
		_, _ = binary.Encode(file[header:], binary.LittleEndian, []elf.Prog64{
			{Type: uint32(elf.PT_LOAD), Vaddr: address, Filesz: dynamicAt},
			{Type: uint32(elf.PT_DYNAMIC), Off: dynamicAt, Filesz: uint64(8 * len(dynamic))},
		})
		copy(file, elf.ELFMAG+"\x02\x01")
		file, _ = binary.Append(file, binary.LittleEndian, dynamic)
		return file
	}
	header, _ := binary.Encode(file, binary.BigEndian, elf.Header32{Phoff: 52, Phentsize: 32, Phnum: 2})
	_, _ = binary.Encode(file[header:], binary.BigEndian, []elf.Prog32{
		{Type: uint32(elf.PT_LOAD), Vaddr: address, Filesz: uint32(dynamicAt)},
		{Type: uint32(elf.PT_DYNAMIC), Off: uint32(dynamicAt), Filesz: uint32(4 * len(dynamic))},
	})
	copy(file, elf.ELFMAG+"\x01\x02")
	for _, word := range dynamic {
		file = binary.BigEndian.AppendUint32(file, uint32(word))
	}
	return file
}

func TestNeededAndLoadedLibraries(t *testing.T) {
	// The padding moves the names and the dynamic section over the end of the first chunk.
	for padding := chunkSize - 420; padding < chunkSize-250; padding += 17 {
		data := strings.Repeat("\x00", padding) + "/opt/lib/libnvrtc.so.12\x00libnppc.so is missing\x00gostringlibcurand.so.10next\x00cublasCreate_v2"
		file := binaryWith(padding%2 == 0, "libown.so", []string{"libc.so.6", "libcublas.so.12", "libcuda.so.1"}, data)
		scan := scanOf(t, saved(t, "app", file))
		wantScan(t, scan, "app:0 libcublas.so.12\napp:0 libcurand.so.10\napp:0 libnvrtc.so.12\n")
		for _, e := range scan.Evidence {
			if isNeeded := e.Name == "libcublas.so.12"; isNeeded != (e.Kind == catalog.ByNeeded) {
				t.Errorf("with %d bytes before it, %s is of the kind %s", padding, e.Name, e.Kind)
			}
		}
	}
}

func TestBinariesInAWheel(t *testing.T) {
	cut := binaryWith(true, "libcut.so", nil, "")
	files := []txtar.File{
		{Name: "pkg/core.so", Data: binaryWith(true, "core.so", []string{"libcusparse.so.12"}, "cudnnCreate")},
		{Name: "pkg/.libs/libcusparse.so.12", Data: binaryWith(true, "libcusparse.so.12", []string{"libnvJitLink.so.12"}, "cusparseCreate")},
		{Name: "pkg/cut.so", Data: cut[:len(cut)-1]},
	}
	wantScan(t, scanOf(t, saved(t, "demo.whl", zipOf(t, files))), `pkg/.libs/libcusparse.so.12:0 libnvJitLink.so.12
pkg/core.so:0 cudnnCreate option
pkg/core.so:0 libcusparse.so.12 vendored
unseen pkg/core.so:0 it names cudnnCreate but not its library, so it may put sonames together as it runs
unseen pkg/cut.so:0 the ELF file is damaged or cut short
`)
}

func TestDamagedBinaries(t *testing.T) {
	whole := binaryWith(true, "libown.so", []string{"libcublas.so.12"}, "")
	for _, file := range [][]byte{whole[:4], whole[:100], whole[:len(whole)-1], append([]byte(elf.ELFMAG), bytes.Repeat([]byte{0xff}, 300)...)} {
		wantRefusal(t, saved(t, "app", file), "damaged")
	}
}
