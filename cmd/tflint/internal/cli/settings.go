package cli

import (
	"cmp"
	"sync"

	"tflint/cmd/tflint/internal/abspath"
	"tflint/cmd/tflint/internal/config"
	"tflint/cmd/tflint/internal/engine"
	"tflint/cmd/tflint/internal/nixpkgs"
	"tflint/cmd/tflint/internal/target"
	"tflint/rules"
	"tflint/rules/catalog"
)

// resolver settles each file's target and rules: flags win over its configuration, and that
// wins over what the project pins. It is safe for concurrent use.
type resolver struct {
	flags config.Options
	// facts, unless nil, are those of the nixpkgs that --pkgs names.
	facts   *catalog.Facts
	configs *config.Finder
	targets *target.Finder

	mu     sync.Mutex
	byDir  map[string]*folder
	shared map[folderKey]*folder
}

// folderKey is all that a folder's settings depend on. A tree has few distinct ones.
type folderKey struct {
	config *config.File
	found  target.Found
}

// folder holds the settings of the files in a folder.
type folder struct {
	folderKey
	settings engine.Settings
	// err is a fault in the flags, the configuration or the pin. The settings are usable still,
	// for a file that is read as a mere caller.
	err error
}

func (r *resolver) settings(path string) engine.Settings {
	f := r.folderOf(path)
	return engine.Settings{Target: f.settings.Target, Rules: f.config.RulesFor(path, f.settings.Rules)}
}

func (r *resolver) folderOf(path string) *folder {
	dir := r.targets.Walker.NearestMarked(abspath.Parent(path))
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byDir[dir] == nil {
		r.byDir[dir] = r.resolve(dir)
	}
	return r.byDir[dir]
}

func (r *resolver) resolve(dir string) *folder {
	key := folderKey{config: r.configs.Find(dir)}
	switch {
	case r.facts != nil:
		key.found = target.Found{Release: r.facts.Release, Source: "from --pkgs"}
	case r.flags.Nixpkgs != 0:
		key.found = target.Found{Release: r.flags.Nixpkgs, Source: "from --nixpkgs"}
	case key.config.Nixpkgs != 0:
		key.found = target.Found{Release: key.config.Nixpkgs, Source: "from " + key.config.Name}
	default:
		var err error
		if key.found, err = r.targets.Find(dir); err != nil {
			key.found = target.Found{Release: catalog.Newest, Assumed: true}
			f := r.build(key)
			f.err = cmp.Or(key.config.Err, err)
			return f
		}
	}
	if r.shared[key] == nil {
		r.shared[key] = r.build(key)
	}
	return r.shared[key]
}

func (r *resolver) build(key folderKey) *folder {
	f := &folder{folderKey: key, err: key.config.Err}
	f.settings.Rules = config.Rules(key.config.Options, r.flags)
	f.settings.Target = rules.Target{Release: key.found.Release, Assumed: key.found.Assumed, Facts: cmp.Or(r.facts, catalog.BuiltIn(key.found.Release))}
	goal := &f.settings.Target
	if key.found.Checkout != "" {
		goal.Checkout = nixpkgs.NewCheckout(key.found.Checkout, key.found.Release)
	}
	if cuda := cmp.Or(r.flags.CUDA, key.config.CUDA); cuda != nil && f.err == nil {
		if goal.Checkout != nil {
			goal.Facts = goal.Checkout.Facts()
		}
		f.err = cuda.Check(goal.Facts)
		goal.MovePins, goal.CUDA = true, cuda.Version
	}
	return f
}
