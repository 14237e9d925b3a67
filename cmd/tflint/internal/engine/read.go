package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"
	"unsafe"

	"tflint/nixparse"
)

var errIrregular = errors.New("not a regular file")

// readBuffer holds the text of one file after another. The zero value is ready for use.
type readBuffer struct{ bytes []byte }

// spareBuffers holds those that have grown, for the next goroutine.
var spareBuffers = sync.Pool{New: func() any { return new(readBuffer) }}

// read returns a file's text, which lasts only until the next call.
func (b *readBuffer) read(path string) (string, error) { return readFile(path, b.room) }

// room returns the buffer, or for a vast file memory of its own.
func (b *readBuffer) room(size int) []byte {
	if size > vastSource {
		return newRoom(size)
	}
	if size > len(b.bytes) {
		b.bytes = newRoom(max(size, min(2*len(b.bytes), vastSource)))
	}
	return b.bytes[:size]
}

func newRoom(size int) []byte { return make([]byte, size) }

// readFile reads a regular file of a size that the parser takes. It goes straight to the system,
// and the text is not copied: it stays in the room that it was read into. In
// BenchmarkRead that halves the time of os.ReadFile, and reading is a sixth of a check of nixpkgs.
func readFile(path string, room func(size int) []byte) (string, error) {
	// Without O_NONBLOCK, opening a FIFO would wait for a writer.
	fd, err := uninterrupted(func() (int, error) {
		return syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	})
	if err != nil {
		return "", err
	}
	defer syscall.Close(fd)
	var info syscall.Stat_t
	switch err := syscall.Fstat(fd, &info); {
	case err != nil:
		return "", err
	case info.Mode&syscall.S_IFMT != syscall.S_IFREG:
		return "", errIrregular
	case info.Size > nixparse.MaxSize:
		return "", fmt.Errorf("the file is larger than the limit of %d MiB", nixparse.MaxSize>>20)
	}
	data := room(int(info.Size))
	for done := 0; done < len(data); {
		n, err := uninterrupted(func() (int, error) { return syscall.Read(fd, data[done:]) })
		if n <= 0 {
			return "", cmp.Or(err, io.ErrUnexpectedEOF)
		}
		done += n
	}
	return unsafe.String(unsafe.SliceData(data), len(data)), nil
}

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
