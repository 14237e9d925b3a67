package nixpkgs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"tflint/nixparse"
	"tflint/rules/catalog"
)

// This file finds the plain successors of names. Evaluation cannot show that a name is another one's
// alias, so that is read in the alias files.

// aliases holds the successors that each alias file gives.
type aliases struct{ topLevel, python, cuda map[string]string }

func readAliases(root string) *aliases {
	return &aliases{
		topLevel: successorsIn(filepath.Join(root, "pkgs/top-level/aliases.nix")),
		python:   successorsIn(filepath.Join(root, "pkgs/top-level/python-aliases.nix")),
		cuda:     successorsIn(filepath.Join(root, "pkgs/development/cuda-modules/aliases.nix")),
	}
}

var (
	pythonSet = regexp.MustCompile(`^python\d*Packages$`)
	cudaSet   = regexp.MustCompile(`^cudaPackages\w*$`)
)

// successor returns the path, within the set of a question, that its name stands for, or "".
func (a *aliases) successor(q catalog.Question) string {
	switch {
	case q.Argument != "", q.Topic != "":
		return ""
	case q.Set == "":
		return a.topLevel[q.Name]
	case pythonSet.MatchString(q.Set):
		return a.python[q.Name]
	case cudaSet.MatchString(q.Set):
		return a.cuda[q.Name]
	}
	return ""
}

// parse reads a file of nixpkgs. It gives nil for one that a release lacks, or that does not parse.
func parse(path string) *nixparse.File {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	file, err := nixparse.Parse(string(text))
	if err != nil {
		return nil
	}
	return file
}

// successorsIn reads an alias file.
func successorsIn(path string) map[string]string {
	file := parse(path)
	if file == nil {
		return nil
	}
	successors := map[string]string{}
	nixparse.Walk(file.Root, func(n nixparse.Node) bool {
		assign, ok := n.(*nixparse.Assign)
		if !ok {
			return true
		}
		_, isInSet := assign.Parent().(*nixparse.Set)
		if name := assign.Path[0].Name; isInSet && len(assign.Path) == 1 && !isMeantToStay(file, assign) {
			if successor := standsFor(file, assign.Value); successor != name {
				successors[name] = successor
			}
		}
		// The file's table may be bound in a let. What an entry holds is no entry.
		return !isInSet
	})
	return successors
}

// isMeantToStay reports whether an alias is there for convenience, or follows the newest version, so that its use is no legacy.
func isMeantToStay(file *nixparse.File, alias *nixparse.Assign) bool {
	comment, _, _ := strings.Cut(file.Source[alias.Span().End:], "\n")
	return strings.Contains(comment, "preserve") || strings.HasSuffix(alias.Path[0].Name, "_latest")
}

var attributePath = regexp.MustCompile(`^(?:self\.|final\.)?(` + pathPattern + `)$`)

// standsFor returns the attribute path that an alias plainly stands for, or "".
func standsFor(file *nixparse.File, e nixparse.Expr) string {
	switch e := e.(type) {
	case *nixparse.Paren:
		return standsFor(file, e.Expr)
	case *nixparse.Var, *nixparse.Select:
		if match := attributePath.FindStringSubmatch(file.Text(e)); match != nil && !notAttributes[match[1]] {
			return match[1]
		}
	case *nixparse.Apply:
		function := file.Text(e.Func)
		if strings.HasPrefix(strings.TrimPrefix(function, "lib."), "warn") && len(e.Args) == 2 {
			return standsFor(file, e.Args[1])
		}
		if message, ok := e.Args[0].(*nixparse.String); ok && function == "throw" {
			text, _ := message.Constant()
			return successorIn(text)
		}
	case *nixparse.Set:
		// The CUDA sets write `{ path = "new"; package = final.new; }`.
		for _, binding := range e.Bindings {
			if assign, ok := binding.(*nixparse.Assign); ok && assign.Path[0].Name == "package" {
				return standsFor(file, assign.Value)
			}
		}
	}
	return ""
}

var notAttributes = map[string]bool{"null": true, "true": true, "false": true, "self": true, "super": true}

const pathPattern = `[A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*)*`

// renamed matches a message that says nothing but the new name. A mere "replaced by" must quote
// it, since it may as well name a program or a project.
var renamed = regexp.MustCompile(`^\S+ (?:has been|was) (?:renamed to(?:/replaced by)? ['"` + "`" + `]?|replaced by ['"` + "`" + `])(` +
	pathPattern + `)['"` + "`" + `]?\.?$`)

// successorIn returns the new name that an error gives, or "".
func successorIn(message string) string {
	if match := renamed.FindStringSubmatch(strings.TrimSpace(message)); match != nil {
		return match[1]
	}
	return ""
}
