package deadpath

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/verify/drv"
	"tflint/rules/catalog"
)

// presence is whether an output has a file.
type presence uint8

const (
	unknown presence = iota
	absent
	present
)

type verdict struct {
	presence presence
	// holder is where the file is, if that is known.
	holder *Holder
}

// isFault reports whether a path is dead. A search path lists the bin or lib of every package, which
// does no harm where a component has no such folder in any output.
func (v verdict) isFault(file string) bool {
	return v.presence == absent && (v.holder != nil || !isShared(file))
}

// mayRepackage matches the name of a package that may hold files of CUDA without being a component.
var mayRepackage = regexp.MustCompile(`(?i)cu|nv|nccl|tensor|torch|thrust|sdk|toolkit`)

// judge says whether an output has a file: by looking, if the output is in the store, else by the catalog.
func (g *Graph) judge(o output, file string) verdict {
	var v verdict
	switch {
	case o.node == nil:
		return v
	case o.component != nil:
		v = o.component.judge(o.name, file)
	case o.join != nil:
		v = g.judgeJoin(o.join, file)
		if moved, ok := catalog.MovedPath(file); ok && g.judgeJoin(o.join, moved.Path).presence == present {
			v.holder = &Holder{o.pname, o.name, moved.Path}
		}
	case !mayRepackage.MatchString(o.pname):
		// Another member of a join, such as the compiler, has none of NVIDIA's files.
		if _, isOwned := ownerOf(file, catalog.Version{}); isOwned {
			v.presence = absent
		}
	}
	if seen := g.look(o.spelling, file); seen != unknown {
		v.presence = seen
	}
	if v.presence == absent && o.component != nil {
		v.holder = g.realHolder(o.node, file, v.holder)
	}
	return v
}

// realHolder returns the output that has a file in the store. Else it returns the likely one, unless
// that is seen to lack it.
func (g *Graph) realHolder(n *node, file string, likely *Holder) *Holder {
	for _, name := range slices.Sorted(maps.Keys(n.outputs)) {
		spelling := drv.Spelling(n.path, n.outputs, name)
		if g.look(spelling, file) == present {
			return &Holder{n.pname, name, file}
		}
		if likely != nil && likely.Output == name && g.look(spelling, likely.Path) == absent {
			likely = nil
		}
	}
	if likely != nil && likely.Output != "" {
		likely.Component = n.pname // the name that this nixpkgs has for it
	}
	return likely
}

// look tells whether an output that is in the store has a file. The store may lie elsewhere than its links
// say, so they are followed here.
func (g *Graph) look(root, file string) presence {
	const maxLinks = 40
	if _, err := os.Lstat(g.store.Locate(root)); err != nil {
		return unknown
	}
	at, rest := filepath.Dir(root), strings.Split(filepath.Base(root)+"/"+file, "/")
	for links := 0; len(rest) > 0 && links < maxLinks; {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(g.store.Locate(next))
		if err != nil {
			at = next
			continue
		}
		if links++; filepath.IsAbs(target) {
			at = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	if _, err := os.Stat(g.store.Locate(at)); err != nil || len(rest) > 0 {
		return absent
	}
	return present
}
