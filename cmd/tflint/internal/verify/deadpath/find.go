package deadpath

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/verify/drv"
)

// Path is a path that leads nowhere.
type Path struct {
	// Derivation and Variable say where it stands.
	Derivation string `json:"derivation"`
	Variable   string `json:"variable"`
	// Path is spelled without the store's folder and hash.
	Path string `json:"path"`
	// HeldBy is where the file is instead, if that is known.
	HeldBy *Holder `json:"heldBy,omitempty"`

	// Package is the component or join that it leads into, and File the path within that.
	Package, File string `json:"-"`
}

// Holder is the place of a file in a CUDA component.
type Holder struct {
	Component string `json:"component"`
	// Output is empty if the derivation takes nothing of the component, so that its outputs are not known.
	Output string `json:"output,omitempty"`
	Path   string `json:"path"`
}

// Find returns the dead paths of some derivations, and of the parts that they are made of. It enters
// no part for which skip is true.
func (g *Graph) Find(drvPaths []string, skip func(drvPath string) bool) ([]Path, error) {
	var found []Path
	seen := map[string]bool{}
	for queue := slices.Clone(drvPaths); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		n, err := g.node(queue[0])
		if err == nil && !n.scanned {
			err = g.scan(n)
		}
		if err != nil {
			return nil, err
		}
		for _, p := range n.dead {
			// A stage, such as the one that fetches dependencies, often inherits the package's variables.
			if !slices.ContainsFunc(found, func(q Path) bool { return q.Variable == p.Variable && q.Path == p.Path }) {
				found = append(found, p)
			}
		}
		queue = append(queue, slices.DeleteFunc(slices.Clone(n.parts), skip)...)
	}
	return found, nil
}

// isPartOf reports whether an input is likely to be written with the package that takes it: a join,
// a wrapper, or a stage that bears its name. Other packages answer for their own paths.
func (n *node) isPartOf(whole *node) bool {
	return n.component == nil && (n.isWrapper || n.join != nil || strings.HasPrefix(n.pname+"-", whole.pname+"-"))
}

// scan notes the parts of a derivation, and judges the paths in its own variables.
func (g *Graph) scan(n *node) error {
	taken, err := g.taken(n)
	if err != nil {
		return err
	}
	for input := range n.inputs {
		if g.nodes[input].isPartOf(n) {
			n.parts = append(n.parts, input)
		}
	}
	slices.SortFunc(n.parts, func(a, b string) int { return cmp.Or(cmp.Compare(drv.NameOf(a), drv.NameOf(b)), cmp.Compare(a, b)) })
	n.scanned = true
	for spelling, o := range taken {
		if isCUDA, err := g.isCUDA(o.node); err != nil {
			return err
		} else if !isCUDA {
			delete(taken, spelling)
		}
	}
	if len(taken) == 0 {
		return nil
	}
	read, err := drv.Read(g.store, n.path)
	if err != nil {
		return err
	}
	values := texts(drv.Variables(read))
	for _, variable := range slices.Sorted(maps.Keys(values)) {
		for _, use := range g.usesIn(values[variable]) {
			into, ok := taken[use.root]
			if !ok {
				continue
			}
			if v := g.judge(into, use.file); v.isFault(use.file) {
				n.dead = append(n.dead, Path{n.name, variable, into.label() + "/" + use.file, v.holder, into.pname, use.file})
			}
		}
	}
	return nil
}

// label names an output as its store path does.
func (o output) label() string {
	if o.name == "out" {
		return o.node.name
	}
	return o.node.name + "-" + o.name
}

// use is a path below a store path.
type use struct{ root, file string }

// comment and test match the start of a line up to a path that is in a comment, or is tested for.
var (
	comment = regexp.MustCompile(`^\s*#[^!]|\s#\s`)
	test    = regexp.MustCompile(`(\[|\btest)( +!)? +-[defLrsx] +["']?$`)
)

// usesIn returns the paths that a text needs. Of one with a pattern or a variable in it, that is the folder before.
// A script that tests for a path is taken to do without it, and without what lies below.
func (g *Graph) usesIn(text string) []use {
	var uses, tested []use
	for line := range strings.Lines(text) {
		for _, at := range g.reference.FindAllStringSubmatchIndex(line, -1) {
			if at[4] < 0 || comment.MatchString(line[:at[0]]) {
				continue
			}
			file := line[at[4]:at[5]]
			if open := strings.IndexAny(file, "*?{[$%@"); open >= 0 {
				file = path.Dir(file[:open])
			} else if goesOn.MatchString(line[at[5]:]) {
				file = path.Dir(file)
			}
			if file = path.Clean("." + file); file == "." || strings.HasPrefix(file, "..") {
				continue
			}
			if uses = append(uses, use{line[at[2]:at[3]], file}); test.MatchString(line[:at[0]]) {
				tested = append(tested, uses[len(uses)-1])
			}
		}
	}
	return slices.DeleteFunc(uses, func(u use) bool {
		return slices.ContainsFunc(tested, func(t use) bool { return t.root == u.root && strings.HasPrefix(u.file+"/", t.file+"/") })
	})
}

// goesOn matches the rest of a word whose name the shell or sed completes.
var goesOn = regexp.MustCompile(`^(["']\$|["']?\*|\\[0-9])`)
