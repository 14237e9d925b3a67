// Package deadpath finds, in derivations, the paths into CUDA components that lead nowhere.
//
// Such a path evaluates cleanly and fails in the build, or at run time. A derivation shows each one,
// however the Nix code put it together, and also which outputs the component really has.
package deadpath

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tflint/cmd/tflint/internal/nix"
	"tflint/cmd/tflint/internal/verify/drv"
	"tflint/rules/catalog"
)

// Graph is the derivations of one store. It remembers what it has read.
type Graph struct {
	store nix.Store
	nodes map[string]*node
	// reference matches a store path or a placeholder, and then the path below it.
	reference *regexp.Regexp
}

// New returns the graph of a store.
func New(store nix.Store) *Graph {
	const hash = `[0-9a-df-np-sv-z]`
	root := regexp.QuoteMeta(store.Dir) + `/` + hash + `{32}-[\w.+?=-]+|/` + hash + `{52}`
	return &Graph{store: store, nodes: map[string]*node{}, reference: regexp.MustCompile(`(` + root + `)(/[\w./+@*?{\[$%-]*)?`)}
}

// node is what is kept of a derivation.
type node struct {
	path string
	// name has the version, and pname lacks it.
	name, pname string
	outputs     drv.Outputs
	inputs      map[string][]string

	// component is set for a CUDA component, and join for a tree of links to other outputs.
	component *component
	join      *join
	// isWrapper is set for one that builds no sources, but writes a script or fills in the file that it is named for.
	isWrapper bool

	// These are worked out when first asked for: its own dead paths, and the inputs that are parts of it.
	dead        []Path
	parts       []string
	scanned     bool
	cudaPackage *string
}

// output is one output of a derivation. Its node is nil if it is no derivation's.
type output struct {
	*node
	name     string
	spelling string
}

func (g *Graph) node(drvPath string) (*node, error) {
	if n, ok := g.nodes[drvPath]; ok {
		return n, nil
	}
	read, err := drv.Read(g.store, drvPath)
	if err != nil {
		return nil, err
	}
	values := texts(drv.Variables(read))
	n := &node{path: drvPath, name: strings.TrimSuffix(drv.NameOf(drvPath), ".drv"), outputs: read.Outputs, inputs: read.InputDerivations}
	isFetched := n.outputs["out"] != nil && drv.FixedHash(n.outputs["out"]) != ""
	n.pname = packageName(n.name)
	n.isWrapper = values["src"]+values["srcs"] == "" || drv.NameOf(values["src"]) == n.name
	if n.join = g.joinOf(values); n.join == nil && !isFetched {
		n.component = componentOf(n)
	}
	g.nodes[n.path] = n
	return n, nil
}

// texts decodes the structured attributes that are strings.
func texts(values map[string]string) map[string]string {
	if values["__structuredAttrs"] != "" {
		for name, value := range values {
			var text string
			if json.Unmarshal([]byte(value), &text) == nil {
				values[name] = text
			}
		}
	}
	return values
}

// taken returns the outputs that a derivation takes, by their spelling.
func (g *Graph) taken(n *node) (map[string]output, error) {
	taken := map[string]output{}
	for path, names := range n.inputs {
		input, err := g.node(path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			spelling := drv.Spelling(path, input.outputs, name)
			taken[spelling] = output{input, name, spelling}
		}
	}
	return taken, nil
}

// CUDAPackage returns the name of a CUDA package that a derivation takes, at any depth, or "".
func (g *Graph) CUDAPackage(drvPath string) (string, error) {
	n, err := g.node(drvPath)
	if err != nil {
		return "", err
	}
	if _, isComponent := catalog.ComponentNamed(n.pname); isComponent || n.pname == "cudatoolkit" {
		return n.name, nil
	}
	if n.cudaPackage == nil {
		var name string
		for _, input := range slices.Sorted(maps.Keys(n.inputs)) {
			if name, err = g.CUDAPackage(input); err != nil {
				return "", err
			} else if name != "" {
				break
			}
		}
		n.cudaPackage = &name
	}
	return *n.cudaPackage, nil
}
