package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"syscall"
	"unsafe"

	"tflint/nixparse"
)

var errIrregular = errors.New("not a regular file")

// readBuffer holds the text of one file after another. The zero value is ready for use.
type readBuffer struct{ bytes []byte }

// read returns a file's text, which lasts only until the next call.
func (b *readBuffer) read(path string) (string, error) {
	text, err := readFile(path, b.bytes)
	if len(text) > len(b.bytes) && len(text) <= hugeSource {
		b.bytes = make([]byte, min(2*len(text), hugeSource))
	}
	return text, err
}

// readFile reads a regular file of a size that the parser takes. It goes straight to the system,
// and the text is not copied: it takes the place of what the buffer held, if it fits. In
// BenchmarkRead that halves the time of os.ReadFile, and reading is a sixth of a check of nixpkgs.
func readFile(path string, buffer []byte) (string, error) {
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
	data := slices.Grow(buffer[:0], int(info.Size))[:info.Size]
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
