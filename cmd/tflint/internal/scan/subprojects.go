package scan

import (
	"bytes"
	"path"
	"regexp"
	"strings"
)

var (
	submodulePath = regexp.MustCompile(`(?m)^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*[^"\s])`)
	wrapFolder    = regexp.MustCompile(`(?m)^directory[ \t]*=[ \t]*(\S+)`)
)

func findSubmodules(s *source) {
	for _, match := range submodulePath.FindAllSubmatchIndex(s.text, -1) {
		if folder := string(s.text[match[2]:match[3]]); !isLeftOut(strings.Split(folder, "/")[0]) {
			s.expects(match[0], folder, "the submodule "+folder+" is empty")
		}
	}
}

// findInWrap reads the file that tells Meson where to fetch a subproject.
func findInWrap(s *source) {
	if !bytes.Contains(s.text, []byte("[wrap-")) {
		return
	}
	folder := strings.TrimSuffix(path.Base(s.note.file), ".wrap")
	if match := wrapFolder.FindSubmatch(s.text); match != nil {
		folder = string(match[1])
	}
	s.expects(0, folder, "Meson fetches the subproject "+folder)
}
