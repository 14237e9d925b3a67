package scan

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

var (
	errTooManyEntries = fmt.Errorf("the archive has over %d entries, which is the limit; unpack it and name the folder", maxEntries)
	errTooLarge       = fmt.Errorf("the archive unpacks to over %d GiB, which is the limit; unpack it and name the folder", maxUnpacked>>30)
	errLargeWindow    = fmt.Errorf("the archive needs over %d MiB of memory to unpack, which is the limit; unpack it and name the folder", maxWindow>>20)
	errUnknownFormat  = errors.New("it is no tar or zip archive, wheel, ELF file or source file; a tar may be compressed with gzip, bzip2, xz or zstd")
)

func damaged(cause error) error {
	if errors.Is(cause, errTooManyEntries) || errors.Is(cause, errTooLarge) || errors.Is(cause, errTooMuchEvidence) || errors.Is(cause, context.Canceled) {
		return cause
	}
	if errors.Is(cause, xz.ErrMemlimit) || errors.Is(cause, zstd.ErrWindowSizeExceeded) {
		return errLargeWindow
	}
	return fmt.Errorf("the archive is damaged: %w", cause)
}

// readFile goes by a file's first bytes, since a name in the Nix store or a download folder may say anything.
func (t *tree) readFile(ctx context.Context, file *os.File, info fs.FileInfo) error {
	packed := bufio.NewReaderSize(file, 64<<10)
	switch {
	case startsWith(packed, "PK\x03\x04"), startsWith(packed, "PK\x05\x06"):
		return t.readZip(ctx, file, info.Size())
	case startsWith(packed, elfMagic):
		r := newReader(t)
		r.isStrict = true
		return r.read(info.Name(), packed)
	}
	stream, err := decompress(packed)
	if err != nil {
		return damaged(err)
	}
	defer stream.Close()
	plain := bufio.NewReaderSize(stream, 64<<10)
	const tarMagicAt = 257
	start, err := plain.Peek(tarMagicAt + len("ustar"))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return damaged(err)
	case bytes.HasSuffix(start, []byte("ustar")), isArchive(info.Name()):
		if err := t.readTar(ctx, plain); err != nil {
			return damaged(err)
		}
		return nil
	case languageOf(info.Name()) != nil, t.isExtra:
		r := newReader(t)
		r.readsAnyText = true
		return r.read(info.Name(), plain)
	default:
		return errUnknownFormat
	}
}

func startsWith(r *bufio.Reader, magic string) bool {
	start, _ := r.Peek(len(magic)) // the next read meets the error again
	return string(start) == magic
}

func decompress(r *bufio.Reader) (io.ReadCloser, error) {
	switch {
	case startsWith(r, "\x1f\x8b"):
		return gzip.NewReader(r)
	case startsWith(r, "BZh"):
		return io.NopCloser(bzip2.NewReader(r)), nil
	case startsWith(r, "\xfd7zXZ\x00"):
		stream, err := xz.NewReader(r, maxWindow)
		return io.NopCloser(stream), err
	case startsWith(r, "\x28\xb5\x2f\xfd"), startsWith(r, "\x50\x2a\x4d\x18"): // pzstd begins with the second
		stream, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		return stream.IOReadCloser(), nil
	default:
		return io.NopCloser(r), nil
	}
}

func isArchive(name string) bool {
	switch path.Ext(name) {
	case ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst", ".zip", ".whl":
		return true
	default:
		return path.Ext(strings.TrimSuffix(name, path.Ext(name))) == ".tar"
	}
}

// isPackage knows the other files that may hold code or binaries, none of which can be opened.
func isPackage(name string) bool {
	switch extension := strings.ToLower(path.Ext(name)); extension {
	case ".deb", ".rpm", ".7z", ".rar", ".run", ".appimage", ".snap", ".squashfs", ".conda", ".egg", ".crate":
		return true
	case ".gz", ".bz2", ".xz", ".zst":
		return strings.Contains(name, ".so.") || languageOf(name[:len(name)-len(extension)]) != nil
	default:
		return false
	}
}

// A tally holds an archive to the limits by what its entries declare, so that it is refused before they are unpacked.
type tally struct {
	entries int
	size    uint64
}

func (t *tally) add(size uint64) error {
	if t.entries++; t.entries > maxEntries {
		return errTooManyEntries
	}
	if t.size += size; size > maxUnpacked || t.size > maxUnpacked {
		return errTooLarge
	}
	return nil
}

// memberName cleans the name of an archive's entry. It reports false for one in a folder that is left out.
func memberName(raw string) (string, bool) {
	name := strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(raw, `\`, "/")), "/")
	for folder := range foldersAbove(name) {
		if isLeftOut(folder) {
			return "", false
		}
	}
	return name, true
}

func (t *tree) readTar(ctx context.Context, stream io.Reader) error {
	t.isArchive = true
	// The library takes a tar that is cut between two entries for a whole one.
	archive := tar.NewReader(io.MultiReader(stream, failingReader{io.ErrUnexpectedEOF}))
	r := newReader(t)
	var total tally
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// A compression's checksum comes last, after some padding.
			if _, err = io.CopyN(io.Discard, stream, maxText); err == io.EOF { //nolint:errorlint // a wrapped one is damage
				return nil
			}
			return cmp.Or(err, errors.New("it goes on past its end"))
		}
		if err != nil {
			return err
		}
		if err := total.add(uint64(header.Size)); err != nil {
			return err
		}
		if name, isRead := memberName(header.Name); isRead && header.Typeflag != tar.TypeDir && header.Typeflag != tar.TypeXGlobalHeader {
			if err := r.read(name, archive); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return ctx.Err()
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

func (t *tree) readZip(ctx context.Context, file io.ReaderAt, size int64) error {
	t.isArchive = true
	directory := &zipDirectory{ReaderAt: file, isBeingRead: true}
	archive, err := zip.NewReader(directory, size)
	if err != nil {
		return damaged(err)
	}
	directory.isBeingRead = false
	var total tally
	for _, member := range archive.File {
		if err := total.add(member.UncompressedSize64); err != nil {
			return err
		}
	}
	err = t.readAll(ctx, func(yield func(entry, error) bool) {
		for _, member := range archive.File {
			if name, isRead := memberName(member.Name); isRead && !member.Mode().IsDir() && !yield(entry{name, member.Open}, nil) {
				return
			}
		}
	})
	if err != nil {
		return damaged(err)
	}
	return nil
}

// A zipDirectory stops the library at the limit of entries, since that loads the whole list before it returns any.
type zipDirectory struct {
	io.ReaderAt
	isBeingRead bool
	entries     int
}

func (d *zipDirectory) ReadAt(p []byte, offset int64) (int, error) {
	n, err := d.ReaderAt.ReadAt(p, offset)
	if d.isBeingRead {
		// The search for the list's end reads its last entries once more.
		const readTwice = 2000
		if d.entries += bytes.Count(p[:n], []byte("PK\x01\x02")); d.entries > maxEntries+readTwice {
			return 0, errTooManyEntries
		}
	}
	return n, err
}
