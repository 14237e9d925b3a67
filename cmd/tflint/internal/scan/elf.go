package scan

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"tflint/rules/catalog"
)

// A binary in an archive can be read only from start to end, and may be larger than our memory, so debug/elf
// cannot open it. One pass notes where each soname of CUDA stands, and keeps the dynamic section.
// That then says which of those places are DT_NEEDED entries. The others are names that it may load.

const elfMagic = elf.ELFMAG

var errDamagedELF = errors.New("the ELF file is damaged or cut short")

type elfFile struct {
	is64     bool
	order    binary.ByteOrder
	segments []elf.ProgHeader
	dynamic  []byte
	// sonames has the names by their offset in the file.
	sonames map[uint64]string
}

// readELF reads a binary, whose start is in the reader's buffer.
func (r *reader) readELF(rest io.Reader) error {
	const chunkSize, longestName = 1 << 20, 256
	file := elfFile{sonames: map[uint64]string{}}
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
		}
		file.keepDynamic(chunk, offset)
		for at, name := range sharedLibraries(chunk) {
			isString := at+len(name) < len(chunk) && chunk[at+len(name)] == 0
			if isString && (at > 0 || offset == 0) && r.isEvidence(catalog.ByLibraryFile, name) && len(file.sonames) < maxEvidence {
				file.sonames[offset+uint64(at)] = string(name)
			}
		}
		if isLast = n < chunkSize; !isLast {
			offset += uint64(len(r.buffer.Next(len(chunk) - longestName)))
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
			return table > uint64(len(start)) && len(start) >= 1<<20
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
	for _, table := range f.values(elf.DT_STRTAB) {
		i := slices.IndexFunc(f.segments, func(s elf.ProgHeader) bool { return s.Type == elf.PT_LOAD && table-s.Vaddr < s.Filesz })
		for _, index := range f.values(tag) {
			if i >= 0 && f.sonames[f.segments[i].Off+table-f.segments[i].Vaddr+index] != "" {
				names = append(names, f.sonames[f.segments[i].Off+table-f.segments[i].Vaddr+index])
			}
		}
	}
	return names
}

func (f *elfFile) report(r *reader) {
	needed, own := f.names(elf.DT_NEEDED), f.names(elf.DT_SONAME)
	for _, name := range f.sonames {
		isOwn := slices.ContainsFunc(own, func(soname string) bool { return bytes.Equal(libraryStem([]byte(soname)), libraryStem([]byte(name))) })
		switch {
		case slices.Contains(needed, name):
			r.add(catalog.Evidence{Kind: catalog.ByNeeded, Name: name})
		case !isOwn:
			r.add(catalog.Evidence{Kind: catalog.ByLibraryFile, Name: name})
		}
	}
}

func libraryStem(soname []byte) []byte {
	stem, _, _ := bytes.Cut(soname, []byte(".so"))
	return stem
}
