// Package scan reads a package's sources, or its binaries, for evidence of the CUDA components that it needs.
// It runs nothing and writes nothing.
//
// A folder or an archive yields entries. A reader picks the names out of each, and keeps those that the
// catalog knows. What depends on the tree as a whole, such as whether a header is its own, is settled last.
package scan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"tflint/rules/catalog"
)

// The limits, which docs/components.md states.
const (
	maxEntries  = 250_000
	maxUnpacked = 8 << 30
	maxText     = 16 << 20
	maxEvidence = 100_000
	// maxWindow is for xz and zstd, which keep so much of what they have unpacked.
	maxWindow = 128 << 20
	// Each worker may hold a text of the largest size.
	maxWorkers = 4
)

// Options narrow what is read.
type Options struct {
	// Keep, if set, says whether a file or folder below a source folder belongs to the sources.
	// It gets a relative path with slashes.
	Keep func(file string, isDir bool) bool
	// IsExtra is set for what a build reads besides its sources. That may be any file, and need hold no code.
	IsExtra bool
}

// An entry is a file of a folder or an archive.
type entry struct {
	name string
	open func() (io.ReadCloser, error)
}

// Path reads a folder, a tar or zip archive, a wheel, an ELF file or one source file.
// Its error begins with the path.
func Path(ctx context.Context, root string, options Options) (*catalog.Scan, error) {
	t := newTree()
	t.isExtra = options.IsExtra
	err := t.readPath(ctx, root, options)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == root {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", root, err)
	}
	return t.settle(), nil
}

func (t *tree) readPath(ctx context.Context, root string, options Options) error {
	info, err := os.Stat(root)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return t.readAll(ctx, t.folderEntries(root, options))
	case !info.Mode().IsRegular():
		return errors.New("it is neither a file nor a folder")
	}
	file, err := os.Open(root)
	if err != nil {
		return err
	}
	defer file.Close()
	return t.readFile(ctx, file, info)
}

// readAll reads entries that can be opened in any order, several at a time.
func (t *tree) readAll(ctx context.Context, entries iter.Seq2[entry, error]) error {
	group, ctx := errgroup.WithContext(ctx)
	queue := make(chan entry, 256)
	group.Go(func() error {
		defer close(queue)
		for e, err := range entries {
			if err != nil {
				return err
			}
			select {
			case queue <- e:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		group.Go(func() error {
			r := newReader(t)
			for e := range queue {
				content, err := e.open()
				if err == nil {
					err = errors.Join(r.read(e.name, content), content.Close(), ctx.Err())
				}
				if err != nil {
					return fmt.Errorf("%s: %w", e.name, causeOf(err))
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// causeOf drops the path from an error, for a message that has it already.
func causeOf(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// isLeftOut reports whether a folder holds what no build of the package reads: history, CI, or the leavings of tools.
func isLeftOut(folder string) bool {
	switch name := path.Base(folder); name {
	case ".", "..", ".libs", ".cargo": // wheels keep libraries in the one, and Cargo its flags in the other
		return false
	case "CMakeFiles", "__pycache__":
		return true
	default:
		return strings.HasPrefix(name, ".")
	}
}
