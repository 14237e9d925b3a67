package scan

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"

	"tflint/rules/catalog"
)

// A binary in an archive can be read only from start to end, and may be larger than our memory, so debug/elf
// cannot open it. One pass notes where each soname of CUDA stands, and keeps the dynamic section.
// That then says which of those places are DT_NEEDED entries. The others are names that it may load.

const (
	elfMagic  = elf.ELFMAG
	chunkSize = 1 << 20
)

var errDamagedELF = errors.New("the ELF file is damaged or cut short")

type elfFile struct {
	is64     bool
	order    binary.ByteOrder
	segments []elf.ProgHeader
	dynamic  []byte
	// sonames has the names by their offset in the file.
	sonames map[uint64]string
	// symbols are the calls of CUDA's libraries that it names.
	symbols map[string]bool
}

// readELF reads a binary, whose start is in the reader's buffer.
func (r *reader) readELF(rest io.Reader) error {
	file := elfFile{sonames: map[uint64]string{}, symbols: map[string]bool{}}
	var offset uint64 // of the buffer's start
	var isWhole bool
	for isLast := false; !isLast; {
		n, err := r.buffer.ReadFrom(io.LimitReader(rest, chunkSize))
		if err != nil {
			return err
		}
		chunk := r.buffer.Bytes()
		if offset == 0 {
			isWhole = file.readHeaders(chunk)
			if isWhole && string(chunk[elf.EI_ABIVERSION:][:2]) == "AI" {
				r.note.unseenData = "the files within this AppImage are not opened"
			}
		}
		file.keepDynamic(chunk, offset)
		file.findNames(r, chunk, offset)
		if isLast = n < chunkSize; !isLast {
			offset += uint64(len(r.buffer.Next(len(chunk) - 2*longestWord)))
		}
	}
	size := offset + uint64(r.buffer.Len())
	if !isWhole || slices.ContainsFunc(file.segments, func(s elf.ProgHeader) bool { return s.Filesz > 0 && s.Off+s.Filesz > size }) {
		if r.isStrict {
			return errDamagedELF
		}
		r.note.unseenData = errDamagedELF.Error()
	}
	file.report(r)
	return nil
}

// Go and Rust run their strings together, so a soname need not stand between NULs.
var lastSoname = regexp.MustCompile(`^.*(lib[\w+-]+\.so(?:\.\d+)*)`)

// findNames notes the names in a chunk. One that its end cuts short is whole in the next, which overlaps.
func (f *elfFile) findNames(r *reader, chunk []byte, offset uint64) {
	for at := range occurrences(chunk, ".so") {
		start, _ := wordAround(chunk, at, at, isFileName)
		_, end := wordAround(chunk, at, at+len(".so"), func(c byte) bool { return c == '.' || isDigit(c) })
		match := lastSoname.FindSubmatchIndex(chunk[start:end])
		isInSentence := end < len(chunk) && chunk[end] == ' '
		if match == nil || isInSentence || len(f.sonames) > maxEvidence {
			continue
		}
		if name := chunk[start+match[2] : start+match[3]]; r.isEvidence(catalog.ByLibraryFile, name) {
			f.sonames[offset+uint64(start+match[2])] = string(name)
		}
	}
	for at := range occurrences(chunk, "Create") {
		start, end := wordAround(chunk, at, at, isIdentifier)
		if start > 0 && end < len(chunk) && chunk[start-1] == 0 && chunk[end] == 0 && r.isEvidence(catalog.BySymbol, chunk[start:end]) {
			f.symbols[string(chunk[start:end])] = true
		}
	}
}

func (f *elfFile) readHeaders(start []byte) bool {
	const longestHeader = 64
	if len(start) < longestHeader {
		return false
	}
	class, data := elf.Class(start[elf.EI_CLASS]), elf.Data(start[elf.EI_DATA])
	f.is64, f.order = class == elf.ELFCLASS64, binary.LittleEndian
	if data == elf.ELFDATA2MSB {
		f.order = binary.BigEndian
	} else if data != elf.ELFDATA2LSB {
		return false
	}
	var table, size, count uint64
	if header := new(elf.Header64); f.is64 && f.decode(start, 0, header) {
		table, size, count = header.Phoff, uint64(header.Phentsize), uint64(header.Phnum)
	} else if header := new(elf.Header32); class == elf.ELFCLASS32 && f.decode(start, 0, header) {
		table, size, count = uint64(header.Phoff), uint64(header.Phentsize), uint64(header.Phnum)
	} else {
		return false
	}
	for i := range count {
		if p := new(elf.Prog64); f.is64 && f.decode(start, table+i*size, p) {
			f.segments = append(f.segments, elf.ProgHeader{Type: elf.ProgType(p.Type), Off: p.Off, Vaddr: p.Vaddr, Filesz: p.Filesz})
		} else if p := new(elf.Prog32); !f.is64 && f.decode(start, table+i*size, p) {
			f.segments = append(f.segments, elf.ProgHeader{Type: elf.ProgType(p.Type), Off: uint64(p.Off), Vaddr: uint64(p.Vaddr), Filesz: uint64(p.Filesz)})
		} else {
			// A patched binary may have its table far in. Its sonames are found all the same.
			return table > uint64(len(start)) && len(start) >= chunkSize
		}
	}
	return true
}

func (f *elfFile) decode(data []byte, at uint64, into any) bool {
	if at > uint64(len(data)) {
		return false
	}
	_, err := binary.Decode(data[at:], f.order, into)
	return err == nil
}

// keepDynamic keeps the part of the dynamic section that comes next, if it is in this chunk.
func (f *elfFile) keepDynamic(chunk []byte, offset uint64) {
	i := slices.IndexFunc(f.segments, func(s elf.ProgHeader) bool { return s.Type == elf.PT_DYNAMIC })
	if i < 0 {
		return
	}
	from := f.segments[i].Off + uint64(len(f.dynamic))
	until := min(f.segments[i].Off+min(f.segments[i].Filesz, maxText), offset+uint64(len(chunk)))
	if offset <= from && from < until {
		f.dynamic = append(f.dynamic, chunk[from-offset:until-offset]...)
	}
}

// values returns those of the dynamic section's entries with a tag.
func (f *elfFile) values(tag elf.DynTag) (values []uint64) {
	width, word := 4, func(b []byte) uint64 { return uint64(f.order.Uint32(b)) }
	if f.is64 {
		width, word = 8, f.order.Uint64
	}
	for rest := f.dynamic; len(rest) >= 2*width && word(rest) != uint64(elf.DT_NULL); rest = rest[2*width:] {
		if word(rest) == uint64(tag) {
			values = append(values, word(rest[width:]))
		}
	}
	return values
}

// names returns the sonames of CUDA that the dynamic section has under a tag.
func (f *elfFile) names(tag elf.DynTag) (names []string) {
	tables := f.values(elf.DT_STRTAB)
	i := slices.IndexFunc(f.segments, func(s elf.ProgHeader) bool {
		return len(tables) > 0 && s.Type == elf.PT_LOAD && tables[0]-s.Vaddr < s.Filesz
	})
	if i < 0 {
		return nil
	}
	for _, index := range f.values(tag) {
		if name, ok := f.sonames[f.segments[i].Off+tables[0]-f.segments[i].Vaddr+index]; ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (f *elfFile) report(r *reader) {
	// One of NVIDIA's own libraries names itself and its parts.
	var own *catalog.Component
	for _, name := range f.names(elf.DT_SONAME) {
		own = catalog.ComponentOf(catalog.ByNeeded, name)
	}
	needed := f.names(elf.DT_NEEDED)
	named := map[*catalog.Component]bool{}
	for _, name := range f.sonames {
		component := catalog.ComponentOf(catalog.ByNeeded, name)
		named[component] = true
		switch {
		case component == own:
		case slices.Contains(needed, name):
			r.add(catalog.Evidence{Kind: catalog.ByNeeded, Name: name})
		default:
			r.add(catalog.Evidence{Kind: catalog.ByLibraryFile, Name: name})
		}
	}
	for _, symbol := range slices.Sorted(maps.Keys(f.symbols)) {
		if own == nil && !named[catalog.ComponentOf(catalog.BySymbol, symbol)] {
			r.add(catalog.Evidence{Kind: catalog.BySymbol, Name: symbol, Mark: catalog.InOption})
			r.note.unseenData = cmp.Or(r.note.unseenData, "it names "+symbol+" but not its library, so it may put sonames together as it runs")
		}
	}
}
