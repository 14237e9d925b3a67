package verify

import (
	"errors"
	"slices"
	"time"
)

// Options say what to evaluate, and how. File, Pkgs and Flakes exclude one another; with none
// of them, the entry point is looked for. Relative paths start at the working directory.
type Options struct {
	// Root is the project's folder. The scratch copy holds it and every changed file.
	Root string
	// Nixpkgs is Root, if the project is a nixpkgs.
	Nixpkgs string
	// Named are the paths as the user gave them, and Files the Nix files that they stand for, resolved.
	Named, Files []string

	// File is an entry point: a derivation, a set of them, or a function that gives either.
	File string
	// Attrs are attribute paths in File. With none, every top-level package is evaluated.
	Attrs []string
	// Pkgs is a nixpkgs whose callPackage calls each changed file.
	Pkgs string
	// Flakes are outputs of one local flake, each spelled FOLDER#ATTR.
	Flakes []string
	// Args hold Nix expressions, and ArgStrs strings, for File or Pkgs.
	Args, ArgStrs []Arg

	// Strict fails a run that leaves a fixed file unproven, and Paths one that finds any dead path.
	Strict, Paths bool
	// Writes says that a pass writes the fixes, so that the dead paths which they mend do not count.
	Writes bool

	// Store is a Nix store. Without one, Nix's own is used if it works, else a throwaway one.
	Store string
	// Timeout bounds the whole run; zero means no bound.
	Timeout time.Duration
	// AllowIFD lets evaluation build what it imports.
	AllowIFD bool

	// Progress, if not nil, is told of the evaluations done so far, by one goroutine at a time.
	Progress func(done, total int)
}

// Arg is a named argument of the entry point.
type Arg struct{ Name, Value string }

func (o Options) argumentNames() []string {
	var names []string
	for _, arg := range slices.Concat(o.Args, o.ArgStrs) {
		names = append(names, arg.Name)
	}
	return names
}

// Validate reports options that contradict one another. Run calls it too.
func (o Options) Validate() error {
	flake := len(o.Flakes) > 0
	switch {
	case o.Pkgs != "" && (o.File != "" || flake), o.File != "" && flake:
		return errors.New("give only one of --file, --pkgs and --flake")
	case len(o.Attrs) > 0 && o.Pkgs != "":
		return errors.New("-A does not go with --pkgs, which evaluates the changed files")
	case len(o.Attrs) > 0 && flake:
		return errors.New("-A does not go with --flake: name the attribute as in --flake .#ATTR")
	case len(o.Args)+len(o.ArgStrs) > 0 && flake:
		return errors.New("a flake takes no --arg or --argstr")
	case o.Timeout < 0:
		return errors.New("--timeout must not be negative")
	}
	return nil
}
