package nixpkgs

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"tflint/cmd/tflint/internal/walk"
	"tflint/nixparse"
	"tflint/rules/catalog"
)

// This file reads, without Nix, what a checkout of nixpkgs plainly defines. A checkout has the number
// of its release for half a year before that is made, so the rows may tell of changes that it lacks.

// Checkout is the nixpkgs that the checked files are a part of. It reads nothing until it is asked, and is safe for concurrent use.
type Checkout struct {
	root             string
	facts            func() *catalog.Facts
	topLevel, python func() definitions
}

// NewCheckout returns the checkout of a release at root.
func NewCheckout(root string, release catalog.Release) *Checkout {
	list := func(name string) func() definitions {
		return sync.OnceValue(func() definitions { return definitionsIn(filepath.Join(root, "pkgs/top-level", name)) })
	}
	c := &Checkout{root: root, topLevel: list("all-packages.nix"), python: list("python-packages.nix")}
	c.facts = sync.OnceValue(func() *catalog.Facts {
		facts := catalog.BuiltIn(release)
		facts.Definitions = c
		if offer, ok := c.topLevel().offer("cudaPackages", cudaSetVersion); ok {
			facts.CUDA = offer
		}
		if offer, ok := c.topLevel().offer("python3", pythonVersion); ok {
			facts.Python = offer
		}
		return facts
	})
	return c
}

// Facts returns the rows of the release, overruled by the checkout's names and by its versions of CUDA
// and Python. What cannot be read stays as the rows have it.
func (c *Checkout) Facts() *catalog.Facts { return c.facts() }

// Defines implements [catalog.Definitions].
func (c *Checkout) Defines(scope catalog.Scope, name string) bool {
	switch scope {
	case catalog.TopLevel:
		return c.topLevel().has(name) || walk.Exists(filepath.Join(c.root, "pkgs/by-name", strings.ToLower(name[:min(2, len(name))]), name))
	case catalog.Python:
		return c.python().has(name)
	case catalog.CUDAPackages:
		path := filepath.Join(c.root, "pkgs/development/cuda-modules/packages", name)
		return walk.Exists(path+".nix") || walk.Exists(path)
	default:
		return false
	}
}

// definitions holds the names of a list of packages, each with the name that it stands for, if any.
type definitions map[string]string

func (d definitions) has(name string) bool { _, ok := d[name]; return ok }

// definitionsIn reads a file's largest set, which is its list of packages. It leaves out the names that throw.
func definitionsIn(path string) definitions {
	file := parse(path)
	if file == nil {
		return nil
	}
	var bindings []nixparse.Binding
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		set, isSet := n.(*nixparse.Set)
		if isSet && len(set.Bindings) > len(bindings) {
			bindings = set.Bindings
		}
		return !isSet
	})
	defined := make(definitions, len(bindings))
	for _, binding := range bindings {
		same := ""
		if assign, ok := binding.(*nixparse.Assign); ok {
			value := assign.Value
			if call, ok := value.(*nixparse.Apply); ok && file.Text(call.Func) == "throw" {
				continue
			} else if ok && strings.HasSuffix(file.Text(call.Func), "ecurseIntoAttrs") {
				value = call.Args[0]
			}
			if variable, ok := value.(*nixparse.Var); ok {
				same = variable.Name
			}
		}
		for _, attr := range binding.Declares() {
			defined[attr.Name] = same
		}
	}
	return defined
}

// The names that offer a version, with its two parts.
var (
	cudaSetVersion = regexp.MustCompile(`^cudaPackages_(\d+)_(\d+)$`)
	pythonVersion  = regexp.MustCompile(`^python(3)(\d+)$`)
)

// offer lists the versions of the names that match. It reports false unless the default's name plainly leads to one.
func (d definitions) offer(defaultName string, versioned *regexp.Regexp) (catalog.Offer, bool) {
	versionOf := func(name string) (version catalog.Version) {
		if match := versioned.FindStringSubmatch(name); match != nil {
			version, _ = catalog.ParseVersion(match[1] + "." + match[2])
		}
		return version
	}
	var offer catalog.Offer
	for name := range d {
		if strings.HasPrefix(name, defaultName) {
			add(&offer, versionOf(name), false)
		}
	}
	// The bound ends a cycle.
	for name, steps := defaultName, len(d); d.has(name) && steps > 0; name, steps = d[name], steps-1 {
		if offer.Default = versionOf(name); !offer.Default.IsZero() {
			return offer, true
		}
	}
	return offer, false
}
