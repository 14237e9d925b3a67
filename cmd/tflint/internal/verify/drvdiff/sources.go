package drvdiff

import (
	"io/fs"
	"os"
	"path/filepath"

	"tflint/cmd/tflint/internal/verify/drv"
)

// compareSources compares two files or folders in the store. It gives no cause where they differ only
// as the edits do: the package hashes its own expression.
func (d *Differ) compareSources(before, after string) []*Cause {
	paths := pair{before, after}
	if causes, ok := d.compared[paths]; ok {
		return causes
	}
	cause := &Cause{Name: drv.NameOf(after)}
	d.compareFiles(d.store.Locate(before), d.store.Locate(after), "", cause)
	d.counterparts[pair{drv.HashOf(before), drv.HashOf(after)}] = true
	d.compared[paths] = nil
	if !cause.isEmpty() {
		d.compared[paths] = []*Cause{cause}
	}
	return d.compared[paths]
}

// Copies notes that two store paths are copies of the project, before and after the edits. A flake's
// paths can then reach a variable with no input to show for it.
func (d *Differ) Copies(before, after string) {
	d.counterparts[pair{drv.HashOf(before), drv.HashOf(after)}] = true
}

// compareFiles notes in cause how the entry name differs between two folders.
func (d *Differ) compareFiles(before, after, name string, cause *Cause) {
	old, fresh := readEntry(filepath.Join(before, name)), readEntry(filepath.Join(after, name))
	if old.kind == folder && fresh.kind == folder {
		for _, child := range keysOfBoth(old.children, fresh.children) {
			d.compareFiles(before, after, filepath.Join(name, child), cause)
		}
		return
	}
	if old.kind != fresh.kind {
		old.content, fresh.content = old.kind, fresh.kind
	} else if d.editSet[Edit{old.content, fresh.content}] || d.alike(old.content, fresh.content) {
		return
	}
	if name == "" {
		name = "(contents)"
	}
	cause.Variables = append(cause.Variables, d.variable(name, &old.content, &fresh.content))
}

// entry is what Nix records of a file.
type entry struct {
	kind     string
	content  string
	children map[string]bool
}

const folder = "a folder"

func readEntry(path string) entry {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return entry{kind: "absent"}
	case info.IsDir():
		children := map[string]bool{}
		list, _ := os.ReadDir(path) // all that is in a store is readable
		for _, child := range list {
			children[child.Name()] = true
		}
		return entry{kind: folder, children: children}
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		return entry{kind: "a link", content: target}
	}
	content, _ := os.ReadFile(path)
	if info.Mode()&0o100 != 0 {
		return entry{kind: "an executable file", content: string(content)}
	}
	return entry{kind: "a file", content: string(content)}
}
