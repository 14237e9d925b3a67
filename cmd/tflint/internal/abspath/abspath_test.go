package abspath

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestJoinAgreesWithFilepath(t *testing.T) {
	for _, dir := range []string{"/", "/a", "/a/b"} {
		for relative := range strings.FieldsSeq("c ./c ./ ./. ../ ../. ../.. ../c ./../c ../../../c .././../c c/../../d .//c ..c/d ./.c/") {
			if got, want := Join(dir, relative), filepath.Join(dir, relative); got != want {
				t.Errorf("%s from %s is %s, want %s", relative, dir, got, want)
			}
		}
	}
}
