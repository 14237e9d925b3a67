package write

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// tempPattern is hidden and does not end in .nix, so what a kill leaves behind disturbs nothing.
const tempPattern = ".tflint-nix-*.tmp"

var (
	errChanged = errors.New("changed since it was read")
	errInStore = errors.New("lies in the Nix store, which must not be changed")
)

// stagedFile is a file with its replacements ready beside it.
type stagedFile struct {
	path string
	// seen is the file's state when its text was compared.
	seen fs.FileInfo
	// next and backup are temporary files with the new and the old text, or "". The backup is
	// made in advance, so that to roll back takes no disk space.
	next, backup string
}

func (f *stagedFile) stage(before, after string, withBackup bool) (err error) {
	// Root can write there, and a link that the user names may lead there.
	if strings.HasPrefix(f.path, cmp.Or(os.Getenv("NIX_STORE_DIR"), "/nix/store")+"/") {
		return errInStore
	}
	if f.seen, err = compare(f.path, before); err != nil {
		return err
	}
	if err := f.writeTemp(&f.next, after); err != nil || !withBackup {
		return err
	}
	return f.writeTemp(&f.backup, before)
}

// compare makes sure that path is still a plain file with the given text.
func compare(path, text string) (fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ELOOP) {
		return nil, errChanged
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() != int64(len(text)) {
		return nil, errChanged
	}
	now := make([]byte, len(text))
	if _, err := io.ReadFull(file, now); err != nil {
		return nil, err
	}
	if string(now) != text {
		return nil, errChanged
	}
	return info, nil
}

// writeTemp records the temporary file in name as soon as it exists, for discard to find.
func (f *stagedFile) writeTemp(name *string, text string) error {
	temp, err := os.CreateTemp(filepath.Dir(f.path), tempPattern)
	if err != nil {
		return fmt.Errorf("cannot write in its folder: %w", cause(err))
	}
	*name = temp.Name()
	_, err = temp.WriteString(text)
	if err == nil {
		keepOwner(temp, f.seen)
		err = temp.Chmod(f.seen.Mode())
	}
	return cmp.Or(err, temp.Close())
}

// keepOwner does what it may: only root can give a file away, but a member can keep the group.
func keepOwner(temp *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && temp.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = temp.Chown(-1, int(stat.Gid))
	}
}

// checkUntouched catches a change made while the unit was being staged.
func (f *stagedFile) checkUntouched() error {
	now, err := os.Lstat(f.path)
	if err != nil || !os.SameFile(now, f.seen) || now.Size() != f.seen.Size() ||
		now.Mode() != f.seen.Mode() || !now.ModTime().Equal(f.seen.ModTime()) {
		return errChanged
	}
	return nil
}

// replaceWith renames one of the temporary files over the file.
func (f *stagedFile) replaceWith(temp *string) error {
	err := os.Rename(*temp, f.path)
	if err == nil {
		*temp = ""
	}
	return err
}

func (f *stagedFile) discard() {
	for _, temp := range [...]string{f.next, f.backup} {
		if temp != "" {
			_ = os.Remove(temp) // we made it a moment ago; if this fails, nothing else would work
		}
	}
}
