package walk

import (
	"strings"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/engine"
)

// link is a symbolic link through which Nix code may be reached.
type link struct {
	engine.Link
	toFolder bool
	ignored  bool
}

// follow resolves the links of a folder. It drops those that lead nowhere, into the Nix store, or to a file that is not Nix code.
func (r ignores) follow(paths []string) []link {
	var links []link
	for _, path := range paths {
		target, isDir, err := resolve(path)
		if err != nil || abspath.Holds("/nix/store", target) && !abspath.Holds("/nix/store", path) {
			continue
		}
		if isDir || strings.HasSuffix(path, ".nix") || strings.HasSuffix(target, ".nix") {
			links = append(links, link{engine.Link{Path: path, Target: target}, isDir, r.innermost.ignores(path, false)})
		}
	}
	return links
}

func engineLinks(links []link) []engine.Link {
	plain := make([]engine.Link, len(links))
	for i, link := range links {
		plain[i] = link.Link
	}
	return plain
}
