package engine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"unsafe"

	"tflint/nixparse"
)

var errIrregular = errors.New("not a regular file")

// readFile reads a regular file of a size that the parser takes.
func readFile(path string) (string, error) {
	// Without O_NONBLOCK, opening a FIFO would wait for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return "", errors.Unwrap(err)
	case !info.Mode().IsRegular():
		return "", errIrregular
	case info.Size() > nixparse.MaxSize:
		return "", fmt.Errorf("the file is larger than the limit of %d MiB", nixparse.MaxSize>>20)
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return "", err
	}
	// Nothing else holds data, so the text can share it.
	return unsafe.String(unsafe.SliceData(data), len(data)), nil
}
