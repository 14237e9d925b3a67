package walk

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"tflint/cmd/tflint/internal/abspath"
)

// Marks is a set of the names in a folder that say something about the tree around it.
type Marks uint16

// The marks, each for the name given in markNames.
const (
	Git Marks = 1 << iota
	FlakeLock
	DevenvLock
	Npins
	NixFolder
	Config
	flake
	gitignore
	version
	libFolder
)

var markNames = map[string]Marks{
	".git":             Git,
	"flake.lock":       FlakeLock,
	"devenv.lock":      DevenvLock,
	"npins":            Npins,
	"nix":              NixFolder,
	".tflint-nix.toml": Config,
	"flake.nix":        flake,
	".gitignore":       gitignore,
	".version":         version,
	"lib":              libFolder,
}

// Marks gives the marks in dir. It costs no system call for a folder that was walked.
func (w *Walker) Marks(dir string) Marks {
	if list, ok := w.listings.lookup(dir); ok && list.err == nil {
		return list.marks
	}
	return w.marks.get(dir, func() (marks Marks) {
		for name, mark := range markNames {
			if Exists(join(dir, name)) {
				marks |= mark
			}
		}
		return marks
	})
}

// NearestMarked returns dir, or a folder above it such that those in between have no marks. All
// that is found by searching upward is the same for both, so a cache needs only the latter.
func (w *Walker) NearestMarked(dir string) string {
	if list, ok := w.listings.lookup(dir); ok && list.err == nil {
		return list.nearestMarked
	}
	return dir
}

// listing is what matters in one folder. Its paths are absolute.
type listing struct {
	files, folders []string
	hidden, links  []string
	marks          Marks
	nearestMarked  string
	err            error
}

// list reads a folder. It sets links apart, which may lead out of the tree or into the Nix
// store (one that stays inside leads to a file with a name of its own). It passes over FIFOs and
// devices, which would block a reader.
func (w *Walker) list(dir string) *listing {
	return w.listings.get(dir, func() *listing {
		entries, err := os.ReadDir(dir)
		list := &listing{nearestMarked: dir, err: err}
		for _, entry := range entries {
			name := entry.Name()
			list.marks |= markNames[name]
			switch kind := entry.Type(); {
			case kind.IsDir() && name[0] != '.':
				list.folders = append(list.folders, join(dir, name))
			case kind.IsDir() && name != ".git":
				list.hidden = append(list.hidden, join(dir, name))
			case kind&os.ModeSymlink != 0:
				list.links = append(list.links, join(dir, name))
			case kind.IsRegular() && strings.HasSuffix(name, ".nix"):
				list.files = append(list.files, join(dir, name))
			}
		}
		slices.SortFunc(list.folders, compareAsFolders)
		if list.marks == 0 {
			list.nearestMarked = w.NearestMarked(abspath.Parent(dir))
		}
		return list
	})
}

// maxSmallFile is far above any real ignore file or lock file.
const maxSmallFile = 64 << 20

// ReadSmall reads a file that describes a tree, such as a lock file. Unlike os.ReadFile,
// it refuses a FIFO, a device or a huge file that goes by that name.
func ReadSmall(path string) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	switch info, err := f.Stat(); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &os.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	case info.Size() > maxSmallFile:
		return nil, &os.PathError{Op: "read", Path: path, Err: syscall.EFBIG}
	}
	return io.ReadAll(f)
}

// memo caches a value for each path. Goroutines that race may each compute the value,
// but all get the same one.
type memo[V any] struct {
	mu     sync.Mutex
	values map[string]V
}

func (m *memo[V]) lookup(key string) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.values[key]
	return value, ok
}

func (m *memo[V]) get(key string, compute func() V) V {
	if value, ok := m.lookup(key); ok {
		return value
	}
	value := compute()
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, ok := m.values[key]; ok {
		return first
	}
	if m.values == nil {
		m.values = map[string]V{}
	}
	m.values[key] = value
	return value
}
